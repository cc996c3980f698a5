"""A rater's own studies. They can reach no other page."""

import streamlit as st

from disq_workflows.studies.rating import my_studies
from pages.components.choice import pick
from pages.components.session import require_user, signed_in_as, visiting
from pages.components.study.form import rate
from pages.components.text import notice, tag

user = require_user()
studies = {study.id: study for study in my_studies(user)}
with st.container(horizontal_alignment="center"), st.container(width=820):
    if signed_in_as("owner"):
        visiting(f"You are rating as {user.name}.")
    if not studies:
        notice("You have no tasks at present.")
    elif len(studies) == 1:
        (study,) = studies.values()
        st.html(tag("h1", study.name, "disq-heading"))
        rate(study)
    else:
        titles = {s.id: s.name + (" (finished)" if s.finished else "") for s in studies.values()}
        unfinished = next((study.id for study in studies.values() if not study.finished), None)
        rate(studies[pick("Study", "study", titles, default=unfinished)])
