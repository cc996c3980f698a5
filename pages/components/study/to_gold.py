"""Making a study's labels the gold of its dataset."""

from functools import partial

import streamlit as st

from disq_workflows.access import User
from disq_workflows.records import Study
from disq_workflows.studies.to_gold import make_gold, study_gold
from pages.components.choice import link_to
from pages.components.session import attempt, guard
from pages.components.text import aside, findings, notice


def gold_view(user: User, study: Study) -> None:
    with guard():
        gold = study_gold(user, study)
        findings(*gold.sentences)
        aside(
            "Gold is the right answer in a cell of a matrix, and every run on the dataset is "
            "scored on it. Correct says that a relation holds, and the others that it does not."
        )
        if gold.stored and gold.is_current:
            notice(f"These labels are gold of {gold.dataset}.", "success")
        elif gold.stored:
            notice("The labels have changed since they were made gold.", "warning")
        with st.container(horizontal=True, vertical_alignment="center"):
            if not gold.is_current:
                label = "Update the gold" if gold.stored else "Make them gold"
                st.button(label, type="primary", on_click=attempt, args=(make_gold, user, study))
            if gold.stored:
                withdraw = partial(make_gold, user, study, withdraw=True)
                st.button("Take this gold back", on_click=attempt, args=(withdraw,))
                link_to(
                    "compare",
                    "Score the models on it",
                    dataset=str(gold.dataset_id),
                    by="link_precision",
                )
