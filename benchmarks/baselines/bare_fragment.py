"""The floor for `keys.py`: a Streamlit fragment with one button, and nothing else."""

import streamlit as st


@st.fragment
def counter() -> None:
    if st.button("Next", shortcut="1"):
        st.session_state["count"] = st.session_state.get("count", 0) + 1
    st.html(f'<p class="question">Question {st.session_state.get("count", 0)}?</p>')


counter()
