"""Letting a model label a study's items, or bringing its labels as a file."""

from functools import partial

import streamlit as st

from disq_core.errors import DisqError
from disq_core.models.loading import CHOOSING
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.jobs.queue import progress_text, start_once
from disq_workflows.records import Study
from disq_workflows.studies import judges
from pages.components.downloads import export_buttons
from pages.components.forms import Form
from pages.components.matrices.navigation import run_status
from pages.components.model_fields import model_fields, server_field
from pages.components.session import attempt, confirm, finish, go, guard
from pages.components.text import aside, notice, tag


def judge_view(user: User, study: Study) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        with guard():
            _start(user, study)
        _from_file(user, study)
    with right:
        st.subheader("Judges", anchor=False)
        _judges(user, study)
        with st.expander("How strict the test of a judge is"):
            _epsilon(user, study)


def _epsilon(user: User, study: Study) -> None:
    key = f"epsilon-{study.id}"
    st.number_input(
        "How much better than a model a rater may be, for the model still to replace them (ε)",
        0.0,
        1.0,
        float(study.design.epsilon),
        0.05,
        key=key,
        on_change=lambda: attempt(judges.set_epsilon, user, study, round(st.session_state[key], 4)),
        help="Calderon et al. advise 0.1 for crowd workers, and up to 0.2 for experts, who cost "
        "more. Choose it before you look at the result.",
    )


def _start(user: User, study: Study) -> None:
    st.subheader("Let a model judge", anchor=False)
    aside(
        "A model labels the same items as the raters, and the report says whether it could replace "
        "one. Its labels are kept apart from theirs."
    )
    form = Form(f"judge-{study.id}")
    how = server_field(form, "items")
    if how:
        hint = "The server's name for it"
        model = form.part("served").field(st.text_input, "Model", "", placeholder=hint)
    else:
        model = form.choice(
            "Model",
            CHOOSING.suggested,
            accept_new_options=True,
            help=f"Or type the id of {CHOOSING.suited}, or a folder. Small ones judge poorly.",
        )
    everything = form.field(
        st.checkbox,
        "Also every link that the sample was drawn from",
        False,
        help="This takes longer, and can narrow the intervals in the report.",
    )
    with st.expander("More options"):
        how |= model_fields(form, served=bool(how))
    if st.button("Start judging", type="primary"):
        with st.spinner("Gathering the items…"):
            dataset, request, warning = judges.prepare_judge(
                user, study, everything=everything, model=model or "", **how
            )
        notice(start_once(user, dataset, request))
        if warning:
            notice(warning, "warning")


def _judges(user: User, study: Study) -> None:
    standings = judges.list_judges(user, study)
    if not standings:
        aside("None yet. A judge works in the background, and you can close this page.")
    for number, judge in enumerate(standings):
        with st.container(border=True, gap="small", key=f"judge-{number}"):
            _card(user, study, judge, number)


def _card(user: User, study: Study, judge: judges.JudgeStanding, number: int) -> None:
    counts = f" · {counted(judge.labelled, 'label')}"
    if judge.unlabelled:
        counts += f", and none for {counted(judge.unlabelled, 'item')}"
    st.html(tag("b", judge.name) + tag("span", counts, "disq-muted"))
    for warning in dict.fromkeys([judge.warning, *(w for r in judge.runs for w in r.warnings)]):
        if warning:
            notice(warning, "warning")
    for run in judge.runs:
        if run.done >= run.size:
            aside(f"Run {run.id} · Done: {', '.join([progress_text(run), *run.spent])}")
        run_status(user, run)
    with st.container(horizontal=True):
        differing = {"view": "items", "show": f"judge-{judge.name}"}
        st.button("Where it differs", key=f"differs-{number}", on_click=go, kwargs=differing)
        for run in judge.runs[:1]:
            export_buttons(user, "run", run, f"run-{run.id}")
        if st.button("Remove", key=f"remove-{number}", icon=":material/delete:"):
            asked = f"Remove {judge.name}? This deletes its labels and its runs."
            if judge.labelled:
                asked += f" {judges.DISCARDED}"
            remove = partial(judges.remove_judge, user, study, judge.name)
            confirm(asked, "Remove it", remove, f"Removed {judge.name}.")


def _from_file(user: User, study: Study) -> None:
    with st.expander("Labels that a model gave elsewhere"):
        st.caption(
            "Upload a table with the columns `item` and `label`, for the sample or all links. "
            "Under a name that is here already, it adds to that model's labels."
        )
        export_buttons(user, "judge", study, study.name)
        form = Form(f"labels-{study.id}")
        model, file = form.field(st.text_input, "The model's name", ""), form.upload("Its labels")
        if st.button("Add"):
            with guard():
                if file is None:
                    raise DisqError("Upload the file of labels first.")
                count, _, changed = judges.add_model_labels(user, study, model, file)
                stored = f"Stored {counted(count, 'label')}. The report has their figures."
                form.clear()
                finish(f"{stored} {changed:,} changed. {judges.DISCARDED}" if changed else stored)
