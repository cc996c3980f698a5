"""Setting up a study, with a view of what it will be able to tell."""

from dataclasses import replace

import streamlit as st

from db.workflows import studies
from db.workflows.access import User
from db.workflows.datasets import list_datasets
from db.workflows.records import QUESTIONS, Study
from db.workflows.runs import list_runs
from db.workflows.studies import StudyRequest
from db.workflows.study_samples import DEFAULT_SIZE, Source
from disq_core.corpus.corpus import SourceFile
from disq_core.studies.forecast import forecast_table
from disq_core.studies.label.from_runs import SPREADS
from disq_core.studies.settings import MAX_RATERS
from disq_core.tables.table import counted
from pages.components.browser import run_title
from pages.components.choice import pick
from pages.components.data.datasets import dataset_title
from pages.components.session import announce, go, guard
from pages.components.study.setup_rules import choose_checks, choose_rules
from pages.components.text import aside, notice, paragraph, show_tables

_INTRODUCTIONS = {
    "label": (
        "Have people label the answers",
        "Raters see a sentence pair, a question and a model's answer, and press one key: Correct, "
        "Incorrect or Non-contextual. They never see which model answered.",
        "usability test 2",
    ),
    "answer": (
        "Have people answer anchor questions",
        "Raters see an article, the **anchor** sentence at which a reader asked a question, and "
        "the question. They click the sentences that answer it, and never see the gold answer.",
        "anchor questions",
    ),
}


def setup_view(user: User, kind: str, clone: Study | None) -> None:
    title, introduction, usual = _INTRODUCTIONS[kind]
    base = studies.clone_request(user, clone) if clone else StudyRequest(kind=kind, source=Source())
    others = studies.list_studies(user)
    taken = {study.name for study in others}
    names = (usual if n == 1 else f"{usual} ({n})" for n in range(1, len(taken) + 2))
    st.subheader(title, anchor=False)
    st.caption(introduction)
    left, right = st.columns([3, 2], gap="large")
    with left:
        name = st.text_input(
            "Name", next(name for name in names if name not in taken), help="Raters see it."
        )
        source = (
            _label_source(user, base.source)
            if kind == "label"
            else _answer_source(user, base.source)
        )
        if source is None:
            return
        first, second, third = st.columns(3)
        size = base.source.size or (DEFAULT_SIZE if source.runs else None)
        source = replace(source, size=first.number_input("Items", 1, value=size, placeholder="All"))
        settings = replace(
            base.settings,
            raters=second.number_input("Raters an item", 1, MAX_RATERS, base.settings.raters),
            seed=third.number_input(
                "Seed", 0, value=base.settings.seed, help="The same seed draws the same sample."
            ),
        )
        earlier = [study.name for study in others if study.kind == kind]
        with st.expander("Sample"):
            source = _spread(source) if source.runs else source
            leave_out = st.multiselect(
                "Leave out the items of", earlier, base.leave_out, select_all=False
            )
        request = replace(base, source=source, settings=settings, leave_out=tuple(leave_out))
        request = choose_checks(user, choose_rules(request), earlier)
    with right, guard():
        _preview_and_open(user, name, request)


def _label_source(user: User, base: Source) -> Source | None:
    runs = {run.id: run for run in list_runs(user) if run.done}
    origins = ["Model runs", "A file of Q&A pairs"]
    if st.segmented_control("Draw from", origins, default=origins[0], required=True) == origins[1]:
        upload = st.file_uploader(
            "A table with the columns sentence1, sentence2, question and answer",
            help="Optional columns: id, doc, model, relation, and label for earlier labels.",
        )
        return Source(file=SourceFile(upload.name, upload.getvalue())) if upload else None
    if not runs:
        notice("No model has answered yet. Start a run on the Data page.")
        return None
    newest = max(runs.values(), key=lambda run: (run.done > 1, run.id))
    latest = {
        run.model: n for n, run in reversed(runs.items()) if run.dataset_id == newest.dataset_id
    }
    default = [n for n in base.runs if n in runs] or list(latest.values())
    chosen = st.multiselect(
        "Runs", list(runs), default, format_func=lambda n: run_title(runs[n]), select_all=False
    )
    if not chosen:
        notice("Choose one or more runs on the same dataset.")
    return replace(base, runs=tuple(chosen)) if chosen else None


def _answer_source(user: User, base: Source) -> Source | None:
    datasets = {d.id: d for d in list_datasets(user) if d.kind == QUESTIONS}
    if not datasets:
        notice("There are no anchor questions yet. Import DCQA's JSON together with its articles.")
        st.page_link(
            "pages/data.py",
            label="Import",
            query_params={"view": "import"},
            icon=":material/arrow_forward:",
        )
        return None
    cloned = next((n for n, dataset in datasets.items() if dataset.title == base.dataset), None)
    chosen = pick(
        "Questions", "dataset", {n: dataset_title(d) for n, d in datasets.items()}, default=cloned
    )
    return Source(dataset=datasets[chosen].title)


def _spread(source: Source) -> Source:
    first, second = st.columns(2)
    return replace(
        source,
        spread=first.selectbox(
            "Spread evenly over model and",
            SPREADS,
            SPREADS.index(source.spread),
            help="Rare ones get their share of the items; the report weights them back.",
        ),
        below=second.slider(
            "Share of answers under the threshold",
            0.0,
            0.95,
            source.below,
            0.05,
            help="These show what a cautious model misses.",
        ),
    )


def _preview_and_open(user: User, name: str, request: StudyRequest) -> None:
    kept = st.session_state.get("drawn")
    inputs = (request.source, request.settings.seed, request.leave_out, request.checks)
    if kept is None or kept[0] != inputs:
        with st.spinner("Drawing the sample…"):
            kept = st.session_state["drawn"] = (inputs, studies.prepare_sample(user, request))
    sample, raters = kept[1], request.settings.raters
    paragraph(
        f"{counted(len(sample.items), 'item')} × {counted(raters, 'rater')} = "
        f"{counted(len(sample.items) * raters, 'response')}."
    )
    for warning in sample.warnings:
        notice(warning, "warning")
    show_tables(forecast_table(sample.items, raters))
    if st.button("Open the study", type="primary"):
        study = studies.open_study(user, name, request, sample)
        del st.session_state["drawn"]
        announce(f"{study.name} is open. Invite raters here, or rate it yourself under Rate.")
        go(study=study.id, view="raters", clone=None, dataset=None)
        st.rerun()
    aside("Opening freezes the items and the instructions.")
