"""What a newcomer sees before there is any run."""

import streamlit as st

from disq_workflows.access import User
from disq_workflows.runs.own_pairs import try_sample
from pages.components.matrices.own_pair import open_pair, type_pair


def welcome(user: User) -> None:
    with st.container(width=720):
        st.title("Does a model see how two sentences connect?")
        st.markdown(
            "DISQ Studio finds the **events** (clauses) in two sentences, and asks a model "
            "questions about each one that only the other sentence can answer: why it is so, what "
            "it leads to, what came before. The answers form a **matrix**, flagged where the model "
            "confirms itself, contradicts itself, or would have answered anything."
        )
        with st.container(horizontal=True):
            if st.button("Try the sample", type="primary"):
                open_pair(try_sample(user))
            if st.button("Type a pair"):
                type_pair(user)
            if st.button("Import your own"):
                st.switch_page("pages/data.py", query_params={"view": "import"})
        st.caption(
            "The sample is three short model-written articles. Two real models answer on this "
            "machine; the first time, they are downloaded (about 500 MB and 330 MB)."
        )
