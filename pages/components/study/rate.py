"""A rater's task, with its instructions."""

from html import escape

import streamlit as st

from db.workflows.studies.rating import Invitation
from pages.components.study.form import rater_form
from pages.components.text import tag


def rate(study: Invitation) -> None:
    rater_form(study.id, study.person_id)
    examples = "".join(
        f'<div class="disq-card">{tag("b", example["label"])}{tag("p", example["text"])}'
        f"<p>{escape(example['question'])} {tag('mark', example['answer'])}</p>"
        f"{tag('p', example['why'], 'disq-muted')}</div>"
        for example in study.examples
    )
    st.html(
        '<details class="disq-guide" open><summary>Instructions</summary>'
        + tag("p", study.instructions, "disq-text")
        + (tag("p", "Model-written examples", "disq-muted") if examples else "")
        + f'<div class="examples">{examples}</div>'
        + "</details>"
    )
