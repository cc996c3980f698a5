"""Setting up a study, with a view of what it will be able to tell."""

import time
from dataclasses import replace

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Study
from db.workflows.studies import setup
from db.workflows.studies.samples import DEFAULT_SIZE, SampleRequest
from db.workflows.studies.setup import StudyRequest
from disq_core.report.table import counted
from disq_core.studies.contract import Kind
from disq_core.studies.forecast import forecast_table
from disq_core.studies.settings import MAX_RATERS
from pages.components.choice import option_fields
from pages.components.session import announce, go, guard
from pages.components.study.setup_rules import choose_checks, choose_labels, choose_rules
from pages.components.study.setup_sources import choose_source
from pages.components.text import aside, notice, paragraph, show_tables

_PREVIEW_SECONDS = 60


def setup_view(user: User, kind: Kind, clone: Study | None) -> None:
    unit = "article" if kind.whole_groups else "item"
    base = (
        setup.clone_request(user, clone)
        if clone
        else StudyRequest(kind=kind.name, source=SampleRequest())
    )
    others = setup.list_studies(user)
    st.subheader(kind.title, anchor=False)
    st.caption(kind.introduction)
    left, right = st.columns([3, 2], gap="large")
    with left:
        name = st.text_input(
            "Name",
            setup.free_name(user, clone.name[:90] if clone else kind.usual_name),
            help="Raters see it.",
        )
        # The fields below stay on the page without a source, or they would lose what was typed.
        chosen, given = choose_source(user, kind, base.source, cloned=clone is not None)
        source = given or SampleRequest()
        first, second, third = st.columns(3)
        usual = str(DEFAULT_SIZE) if chosen == "runs" else "All"
        size = first.number_input(
            f"{unit.capitalize()}s",
            1,
            value=base.source.size,
            placeholder=usual,
            key=f"size-{kind.name}-{clone and clone.id}",
        )
        source = replace(source, size=size or (DEFAULT_SIZE if chosen == "runs" else None))
        settings = replace(
            base.settings,
            raters=second.number_input(f"Raters an {unit}", 1, MAX_RATERS, base.settings.raters),
            seed=third.number_input(
                "Seed", 0, value=base.settings.seed, help="The same seed draws the same sample."
            ),
        )
        earlier = [study.name for study in others if study.kind == kind.name]
        with st.expander("Sample"):
            options = option_fields(kind.sources[chosen].options, base.source.options)
            source = replace(source, options=options)
            leave_out = st.multiselect(
                "Leave out the items of", earlier, base.leave_out, select_all=False
            )
        request = replace(base, source=source, settings=settings, leave_out=tuple(leave_out))
        request, sound = choose_labels(request)
        request = choose_checks(user, choose_rules(request), earlier)
    if given and sound:
        with right, guard():
            _preview_and_open(user, name, request)


def _preview_and_open(user: User, name: str, request: StudyRequest) -> None:
    kept = st.session_state.get("drawn")
    inputs = (
        request.source,
        request.settings.seed,
        request.leave_out,
        request.checks,
        request.own_kind,
    )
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
