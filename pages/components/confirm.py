"""A second step before something that cannot be undone."""

from collections.abc import Callable

import streamlit as st

from pages.components.session import announce, guard
from pages.components.text import paragraph


@st.dialog("This cannot be undone")
def confirm(question: str, verb: str, action: Callable[[], None], done: str) -> None:
    paragraph(question)
    with st.container(horizontal=True):
        if st.button(verb, type="primary"):
            with guard():
                action()
                announce(done)
                st.rerun()
        if st.button("Keep it"):
            st.rerun()
