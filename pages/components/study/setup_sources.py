"""Choosing what a study draws from, for each kind."""

from dataclasses import replace

import streamlit as st

from db.workflows.access import User
from db.workflows.data.articles import article_datasets
from db.workflows.jobs.queue import list_runs
from db.workflows.records import QUESTIONS
from db.workflows.studies.samples import SampleRequest
from db.workflows.studies.setup import list_studies
from disq_core.files.source import SourceFile
from disq_core.probes.method import OPEN
from disq_core.studies.label.from_runs import SPREADS
from pages.components.choice import pick
from pages.components.matrices.navigation import run_title
from pages.components.text import notice


def choose_source(user: User, kind: str, base: SampleRequest) -> SampleRequest | None:
    """None, with a word on what to do, where there is nothing to draw from yet."""
    return _label_source(user, base) if kind == "label" else _article_source(user, kind, base)


def _label_source(user: User, base: SampleRequest) -> SampleRequest | None:
    runs = {run.id: run for run in list_runs(user) if run.done and run.probe == OPEN}
    origins = ["Model runs", "A file of Q&A pairs"]
    if st.segmented_control("Draw from", origins, default=origins[0], required=True) == origins[1]:
        upload = st.file_uploader(
            "A table with the columns sentence1, sentence2, question and answer",
            help="Optional columns: id, doc, model, relation, and label for earlier labels.",
        )
        return SampleRequest(file=SourceFile(upload.name, upload.getvalue())) if upload else None
    if not runs:
        notice("No model has answered open questions yet. Start a run on the Data page.")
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


def _article_source(user: User, kind: str, base: SampleRequest) -> SampleRequest | None:
    asking = [] if kind == "ask" else [study for study in list_studies(user) if study.kind == "ask"]
    sources = {f"study-{s.id}": replace(base, study=s.name, dataset=None) for s in asking}
    for dataset in article_datasets(user):
        if kind == "ask" or dataset.kind == QUESTIONS:
            sources[f"dataset-{dataset.id}"] = replace(base, study=None, dataset=dataset.title)
    if not sources:
        notice(
            "There are no articles yet. Import plain text, numbered sentences or CoNLL-U."
            if kind == "ask"
            else "There are no anchor questions yet. Collect some with an ask study, or import "
            "DCQA's JSON together with its articles."
        )
        st.page_link(
            "pages/data.py",
            label="Import",
            query_params={"view": "import"},
            icon=":material/arrow_forward:",
        )
        return None
    titles = {key: source.dataset or f"Study: {source.study}" for key, source in sources.items()}
    cloned = next((key for key, source in sources.items() if source == base), None)
    return sources[
        pick("Articles" if kind == "ask" else "Questions", "source", titles, default=cloned)
    ]


def sample_options(kind: str, source: SampleRequest) -> SampleRequest:
    if source.runs:
        return _spread(source)
    if kind == "ask":
        source = replace(source, last=st.number_input("Ask up to sentence", 2, value=source.last))
    if kind in ("ask", "answer"):
        classifier = st.text_input(
            "Question types by",
            source.classifier or "",
            placeholder="The built-in rules",
            help="Types are automatic. Give the Hugging Face id of a classifier to use your own.",
        )
        source = replace(source, classifier=classifier.strip() or None)
    if kind == "answer":
        meaning = "Without them, raters are compared only with each other, and you adjudicate."
        source = replace(
            source,
            gold=st.checkbox("Use the questions' own answers as gold", source.gold, help=meaning),
        )
    return source


def _spread(source: SampleRequest) -> SampleRequest:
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
