"""Setting up a study, with a view of what it will be able to tell."""

import time
from dataclasses import replace

import streamlit as st

from disq_core.report.table import counted
from disq_core.studies.contract import Kind
from disq_core.studies.forecast import forecast_table
from disq_core.studies.settings import MAX_RATERS
from disq_workflows.access import User
from disq_workflows.records import Study
from disq_workflows.studies import setup
from disq_workflows.studies.samples import DEFAULT_SIZE, SampleRequest
from disq_workflows.studies.setup import StudyRequest
from pages.components.forms import Form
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
    form = Form(f"study-{kind.name}-{clone and clone.id}")
    left, right = st.columns([3, 2], gap="large")
    with left:
        usual_name = setup.free_name(user, clone.name[:90] if clone else kind.usual_name)
        name = form.field(st.text_input, "Name", usual_name, help="Raters see it.")
        # In a container, so that the fields below keep their place under any source.
        with st.container():
            chosen, given = choose_source(user, form, kind, base.source, cloned=clone is not None)
        usual_size = DEFAULT_SIZE if chosen == "runs" else None
        first, second, third = st.columns(3)
        with first:
            size = form.optional_number(
                f"{unit.capitalize()}s",
                base.source.size,
                min_value=1,
                placeholder=str(usual_size or "All"),
            )
        raters = form.field(
            second.number_input,
            f"Raters an {unit}",
            base.settings.raters,
            min_value=1,
            max_value=MAX_RATERS,
        )
        seed = form.field(
            third.number_input,
            "Seed",
            base.settings.seed,
            min_value=0,
            help="The same seed draws the same sample.",
        )
        earlier = [study.name for study in others if study.kind == kind.name]
        with st.expander("Sample"):
            options = form.options(kind.sources[chosen].options, base.source.options)
            leave_out = form.choices("Leave out the items of", earlier, base.leave_out)
        source = replace(given or SampleRequest(), size=size or usual_size, options=options)
        request = replace(base, source=source, leave_out=tuple(leave_out))
        request, sound = choose_labels(form, request)
        rules = choose_rules(form, request)
        check_rules, add_checks = choose_checks(user, form, request, earlier)
    with right, guard():
        settings = replace(request.settings, raters=raters, seed=seed, **rules, **check_rules)
        if given and sound:
            _preview_and_open(user, form, name, add_checks(replace(request, settings=settings)))


def _preview_and_open(user: User, form: Form, name: str, request: StudyRequest) -> None:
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
        form.clear()
        announce(f"{study.name} is open. Invite raters here, or rate it yourself under Rate.")
        go(study=study.id, view="raters", clone=None, source=None, kind=None)
        st.rerun()
    aside("Opening freezes the items and the instructions.")
