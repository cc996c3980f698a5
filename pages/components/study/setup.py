"""Setting up a study, with a view of what it will be able to tell."""

import time

import streamlit as st

from disq_core.report.table import counted
from disq_core.studies.contract import Kind
from disq_core.studies.forecast import forecast_table
from disq_core.studies.items import FOIL
from disq_core.studies.spec import RUNS_SIZE, StudySettings, StudySpec
from disq_workflows.access import User
from disq_workflows.records import Study
from disq_workflows.studies import setup
from pages.components.forms import Form
from pages.components.session import finish, go, guard
from pages.components.study.setup_fields import (
    choose_checks,
    choose_labels,
    choose_rules,
    choose_source,
)
from pages.components.text import aside, notice, paragraph, show_tables

_PREVIEW_SECONDS = 60


def setup_view(user: User, kind: Kind, clone: Study | None) -> None:
    unit = "article" if kind.task.in_order else "item"
    base = setup.clone_spec(user, clone) if clone else StudySpec(kind=kind.name)
    if unjudged := st.query_params.get("unjudged"):
        runs = tuple(int(number) for number in unjudged.split("-") if number.isdecimal())
        base = base.changed(runs=runs, unjudged=True)
    others = setup.list_studies(user)
    st.subheader(kind.introduction.title, anchor=False)
    st.caption(kind.introduction.text)
    form = Form(f"study-{kind.name}-{clone and clone.id}-{unjudged}")
    left, right = st.columns([3, 2], gap="large")
    with left:
        usual_name = setup.free_name(
            user, clone.name[:90] if clone else kind.introduction.usual_name
        )
        name = form.field(st.text_input, "Name", usual_name, help="Raters see it.")
        # In a container, so that the fields below keep their place under any source.
        with st.container():
            chosen, source = choose_source(user, form, kind, base, cloned=clone is not None)
        usual_size = RUNS_SIZE if chosen == "runs" else None
        first, second = st.columns(2)
        with first:
            hint = f"{usual_size or 'All'}, or type a number"
            size = form.part(chosen).optional_number(
                f"{unit.capitalize()}s", base.size or usual_size, step=1, placeholder=hint
            )
        raters = form.field(second.number_input, f"Raters for each {unit}", base.raters)
        earlier = [study.name for study in others if study.kind == kind.name]
        with st.expander("Sample", expanded=bool(unjudged)):
            names = [name for name in kind.sources[chosen].options if name not in (source or ())]
            values = form.options_of(StudySpec, [*names, "seed"], dict(base))
            values["leave_out"] = form.choices("Leave out the items of", earlier, base.leave_out)
        spec, sound = choose_labels(form, base.changed(**source or {}))
        values |= choose_rules(form, spec)
        check_rules, add_checks = choose_checks(user, form, spec, earlier)
    with right, st.container(key="preview"), guard():
        # The usual size is only a ceiling, so a smaller sample earns no warning.
        size = None if size == usual_size else size
        spec = spec.changed(size=size, raters=raters, **values, **check_rules)
        if source and sound:
            _preview_and_open(user, form, name, add_checks(spec))


def _preview_and_open(user: User, form: Form, name: str, spec: StudySpec) -> None:
    kept = st.session_state.get("drawn")
    # Of the rules, only these change the sample.
    unused = StudySettings.model_fields.keys() - {"seed", "labels", "follow_up"}
    inputs = spec.values_of(StudySpec.model_fields.keys() - unused)
    if kept is None or kept[0] != inputs or kept[2] < time.monotonic():
        with st.spinner("Drawing the sample…"):
            drawn = setup.prepare_sample(user, spec)
        kept = st.session_state["drawn"] = (inputs, drawn, time.monotonic() + _PREVIEW_SECONDS)
    sample, raters = kept[1], spec.raters
    paragraph(
        f"{counted(len(sample.items), 'item')} × {counted(raters, 'rater')} = "
        f"{counted(len(sample.items) * raters, 'response')}."
    )
    if spec.runs and not spec.size and len(sample.items) < RUNS_SIZE:
        aside(
            f"There are too few links to draw {RUNS_SIZE} items from, so the study takes them all. "
            "A link that several models made is one item."
        )
    if foils := sum(item.is_foil for item in sample.items):
        aside(f"The items include {counted(foils, 'foil')}. {FOIL}")
    for warning in (*sample.warnings, *spec.warnings):
        notice(warning, "warning")
    show_tables(forecast_table(sample.items, raters).only([0, 2]))
    if st.button("Open the study", type="primary"):
        # A run or an ask study may have moved on since the preview was drawn.
        study = setup.open_study(user, name, spec, setup.prepare_sample(user, spec))
        del st.session_state["drawn"]
        form.clear()
        go(study=study.id, view="raters", clone=None, source=None, kind=None, unjudged=None)
        finish(f"“{study.name}” is open. Invite raters here, or rate it yourself under Rate.")
    aside("Once it is open, its items and instructions cannot change.")
