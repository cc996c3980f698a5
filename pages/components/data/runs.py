"""Starting runs, and following their jobs."""

from functools import partial

import streamlit as st

from db.workflows.access import User
from db.workflows.datasets import list_datasets
from db.workflows.exports import TABLES, export_run
from db.workflows.records import QUESTIONS, Run
from db.workflows.runs import RunRequest, delete_run, list_runs, start_run
from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.errors import DisqError
from disq_core.models.loading import DEFAULT_MODELS
from disq_core.probing.events import EVENT_LIMIT
from disq_core.probing.wording import DEFAULT_WORDING, read_wording
from disq_core.tables.table import counted
from pages.components.browser import run_status, run_title
from pages.components.choice import pick
from pages.components.confirm import confirm
from pages.components.data.datasets import dataset_title
from pages.components.downloads import export_buttons
from pages.components.own_pair import model_choice, open_pair
from pages.components.session import guard
from pages.components.text import notice, tag

PAGE = 10


def runs_view(user: User) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left, guard():
        _start(user)
    with right:
        runs = list_runs(user)
        st.subheader("Runs and their jobs", anchor=False)
        if not runs:
            st.caption("None yet. A run goes on in the background, and you can close this page.")
        page = st.pagination(-(-len(runs) // PAGE)) if len(runs) > PAGE else 1
        for run in runs[(page - 1) * PAGE : page * PAGE]:
            _run_card(user, run)


def _start(user: User) -> None:
    st.subheader("Let models answer", anchor=False)
    datasets = {d.id: d for d in list_datasets(user) if d.kind != QUESTIONS}
    if not datasets:
        notice("Import sentence pairs first.")
        return
    dataset = datasets[
        pick("Dataset", "dataset", {n: dataset_title(d) for n, d in datasets.items()})
    ]
    models = model_choice(user, list(DEFAULT_MODELS))
    limit = st.number_input("Only the first pairs", 1, value=None, placeholder="All of them")
    with st.expander("More options"):
        events = st.number_input("Events a sentence, at most", 1, MAX_EVENTS, EVENT_LIMIT)
        device = st.selectbox(
            "Device", ["cuda", "mps", "cpu"], None, placeholder="The fastest there is"
        )
        file = st.file_uploader("Your own wording of the questions (TOML or JSON)")
    if st.button("Start", type="primary"):
        if not models:
            raise DisqError("Choose at least one model.")
        wording = read_wording(file.getvalue(), file.name) if file else DEFAULT_WORDING
        for model in models:
            request = RunRequest(
                model=model, limit=limit, device=device, event_limit=events, wording=wording
            )
            start_run(user, dataset, request)


def _run_card(user: User, run: Run) -> None:
    with st.container(border=True, gap="small", key=f"run-{run.id}"):
        done = f"Done: {run.progress}, {counted(run.questions, 'question')}, {run.seconds:,.0f} s"
        st.html(
            tag("b", run_title(run))
            + (tag("p", done, "disq-text disq-muted") if run.done >= run.size else "")
        )
        run_status(user, run)
        with st.container(horizontal=True):
            if st.button("Browse", key=f"browse-{run.id}", icon=":material/grid_on:"):
                open_pair(run)
            export_buttons(f"run-{run.id}", TABLES, partial(export_run, user, run))
            if st.button("Delete", key=f"delete-{run.id}", icon=":material/delete:"):
                question = f"Delete run {run.id} and its answers? Studies keep their own copies."
                confirm(
                    question, "Delete it", partial(delete_run, user, run), f"Deleted run {run.id}."
                )
