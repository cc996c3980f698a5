"""Setting up a study, with a view of what it will be able to tell."""

import time
from dataclasses import replace

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Study
from db.workflows.studies import setup
from db.workflows.studies.samples import DEFAULT_SIZE, SampleRequest
from db.workflows.studies.setup import StudyRequest
from disq_core.report.words import counted
from disq_core.studies.forecast import forecast_table
from disq_core.studies.settings import MAX_RATERS
from pages.components.session import announce, go, guard
from pages.components.study.setup_rules import choose_checks, choose_rules
from pages.components.study.setup_sources import choose_source, sample_options
from pages.components.text import aside, notice, paragraph, show_tables

_PREVIEW_SECONDS = 60
_INTRODUCTIONS = {
    "label": (
        "Have people label the answers",
        "Raters see a sentence pair, a question and a model's answer, and press one key: Correct, "
        "Incorrect or Non-contextual. They never see which model answered.",
        "usability test 2",
    ),
    "ask": (
        "Have people ask anchor questions",
        "Raters read an article one sentence at a time. For each they write the question that it "
        "answers, and click its **anchor**: the earlier sentence that raises the question.",
        "asking",
    ),
    "similarity": (
        "Have people compare two questions",
        "Raters see two questions that were written for the same sentence, neither their own, and "
        "rate from 1 to 5 how far they ask the same.",
        "similarity",
    ),
    "answer": (
        "Have people answer anchor questions",
        "Raters see an article, the **anchor** sentence at which a reader asked a question, and "
        "the question. They click the sentences that answer it, blind to the gold answer.",
        "answering",
    ),
}


def setup_view(user: User, kind: str, clone: Study | None) -> None:
    title, introduction, usual = _INTRODUCTIONS[kind]
    base = (
        setup.clone_request(user, clone)
        if clone
        else StudyRequest(kind=kind, source=SampleRequest())
    )
    others = setup.list_studies(user)
    st.subheader(title, anchor=False)
    st.caption(introduction)
    left, right = st.columns([3, 2], gap="large")
    with left:
        name = st.text_input(
            "Name",
            setup.free_name(user, clone.name[:90] if clone else usual),
            help="Raters see it.",
        )
        source = choose_source(user, kind, base.source)
        if source is None:
            return
        first, second, third = st.columns(3)
        size = base.source.size or (DEFAULT_SIZE if source.runs else None)
        source = replace(
            source,
            size=first.number_input(
                "Articles" if kind == "ask" else "Items",
                1,
                value=size,
                placeholder=str(DEFAULT_SIZE) if source.runs else "All",
            ),
        )
        settings = replace(
            base.settings,
            raters=second.number_input(
                "Raters an article" if kind == "ask" else "Raters an item",
                1,
                MAX_RATERS,
                base.settings.raters,
            ),
            seed=third.number_input(
                "Seed", 0, value=base.settings.seed, help="The same seed draws the same sample."
            ),
        )
        earlier = [study.name for study in others if study.kind == kind]
        with st.expander("Sample"):
            source = sample_options(kind, source)
            leave_out = st.multiselect(
                "Leave out the items of", earlier, base.leave_out, select_all=False
            )
        request = replace(base, source=source, settings=settings, leave_out=tuple(leave_out))
        request = choose_checks(user, choose_rules(request), earlier)
    with right, guard():
        _preview_and_open(user, name, request)


def _preview_and_open(user: User, name: str, request: StudyRequest) -> None:
    kept = st.session_state.get("drawn")
    inputs = (request.source, request.settings.seed, request.leave_out, request.checks)
    if kept is None or kept[0] != inputs or kept[2] < time.monotonic():
        with st.spinner("Drawing the sample…"):
            drawn = setup.prepare_sample(user, request)
        kept = st.session_state["drawn"] = (inputs, drawn, time.monotonic() + _PREVIEW_SECONDS)
    sample, raters = kept[1], request.settings.raters
    paragraph(
        f"{counted(len(sample.items), 'item')} × {counted(raters, 'rater')} = "
        f"{counted(len(sample.items) * raters, 'response')}."
    )
    for warning in (*sample.warnings, *request.settings.warnings):
        notice(warning, "warning")
    show_tables(forecast_table(sample.items, raters))
    if st.button("Open the study", type="primary"):
        # A run or an ask study may have moved on since the preview was drawn.
        study = setup.open_study(user, name, request, setup.prepare_sample(user, request))
        del st.session_state["drawn"]
        announce(f"{study.name} is open. Invite raters here, or rate it yourself under Rate.")
        go(study=study.id, view="raters", clone=None, source=None, kind=None)
        st.rerun()
    aside("Opening freezes the items and the instructions.")
