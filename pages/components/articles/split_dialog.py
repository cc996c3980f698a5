"""The dialog that corrects where an article's sentences end."""

import streamlit as st

from disq_core.corpus.article import Article
from disq_workflows import datasets
from disq_workflows.access import User
from disq_workflows.records import Dataset
from pages.components.session import dialog, finish, guard
from pages.components.text import aside, notice, paragraph, shorten


def split_button(user: User, dataset: Dataset, article: Article) -> None:
    if st.button("Fix the sentence split", icon=":material/content_cut:", type="tertiary"):
        newest = datasets.newest_version(user, dataset)
        _edit_split(
            user, newest, datasets.find_article(datasets.dataset_material(user, newest), article.id)
        )


@dialog("Fix the sentence split", width="large")
def _edit_split(user: User, dataset: Dataset, article: Article) -> None:
    """`dataset` is the newest version. Where more than text moves, saving takes a second press."""
    aside(
        "One sentence a line: move, add or remove line breaks. Saving makes a new version from "
        f"{dataset.title}, the newest, in which anchors and answers follow their text. Runs stay "
        "with their version, and open studies keep the old split."
    )
    with st.form("split", border=False):
        text = st.text_area(
            "Sentences", "\n\n".join(article.sentences), height=320, label_visibility="collapsed"
        )
        asked = st.container()
        if not st.form_submit_button("Save", type="primary"):
            return
        with asked, guard():
            plan, chosen = datasets.plan_split(user, dataset, article.id, text), {}
            titles = {n: f"{n}: {shorten(s, 110)}" for n, s in enumerate(plan.new.sentences, 1)}
            for question, parts in plan.undecided():
                paragraph(f"The answer to “{question.text}” is cut in parts.")
                chosen[question.id] = st.multiselect(
                    "Which of them answers it?",
                    parts,
                    format_func=titles.__getitem__,
                    key=f"answer-{question.id}-{hash(text)}",
                    select_all=False,
                )
            changes = plan.changes(chosen)
            accepted = st.session_state.get("split-told") == (text, changes)
            st.session_state["split-told"] = (text, changes)
            if changes:
                notice("\n".join([*changes, "Save again to accept this."]), "warning")
            if all(chosen.values()) and (not changes or accepted):
                new = datasets.fix_split(user, dataset, article.id, text, chosen)
                view = {"source": f"dataset-{new.id}", "article": article.id}
                finish(f"Saved as {new.title}.", **view, question=None, map=None)
