"""Choosing what a study draws from, for each kind."""

from typing import Any

import streamlit as st

from disq_core.probes.registry import PROBES
from disq_core.studies.contract import Kind
from disq_core.studies.spec import StudySpec
from disq_workflows.access import User
from disq_workflows.data.datasets import article_datasets
from disq_workflows.records import QUESTIONS
from disq_workflows.runs.listing import list_runs, main_runs
from disq_workflows.studies.questions import asking_studies
from pages.components.choice import link_to, pick
from pages.components.forms import Form
from pages.components.matrices.navigation import run_title
from pages.components.session import go
from pages.components.text import notice

Source = dict[str, Any]
"""The fields of a `StudySpec` that say what it draws from."""
_NO_SOURCE: Source = {"runs": (), "file": None, "dataset": None, "study": None}


def choose_source(
    user: User, form: Form, kind: Kind, base: StudySpec, *, cloned: bool
) -> tuple[str, Source | None]:
    """Which of the kind's sources, and what it is to draw from, if there is anything yet."""
    titles = {
        name: source.what[0].upper() + source.what[1:] for name, source in kind.sources.items()
    }
    # Studies are listed among the datasets.
    titles.pop("study", None)
    chosen = "file" if cloned and not base.sources else next(iter(titles))
    if len(titles) > 1:
        chosen = form.choice("Draw from", titles, chosen, st.segmented_control)
    if chosen == "file":
        file = form.upload(kind.sources["file"].hint)
        if cloned and not file:
            notice("A study keeps only the items that it drew. Upload the file again.")
        return chosen, _NO_SOURCE | {"file": file} if file else None
    if chosen == "runs":
        return chosen, _run_source(user, form, base)
    return chosen, _article_source(user, form, kind, base)


def _run_source(user: User, form: Form, base: StudySpec) -> Source | None:
    runs = {
        run.id: run for run in list_runs(user) if run.done and PROBES[run.probe].asks_every_cell
    }
    if not runs:
        notice("No model has made links yet. Start a run under Data and runs.")
        return None
    newest = max(runs.values(), key=lambda run: (run.done > 1, run.id))
    usual = main_runs(run for run in runs.values() if run.dataset_id == newest.dataset_id)
    default = [n for n in base.runs if n in runs] if base.runs else [run.id for run in usual]
    if gone := [f"run {n}" for n in base.runs if n not in runs]:
        notice(f"The cloned study also drew from {', '.join(gone)}, since deleted.", "warning")
    chosen = form.choices("Runs", {n: run_title(run) for n, run in runs.items()}, default)
    if not chosen:
        notice("Choose one or more runs on the same dataset.")
    return _NO_SOURCE | {"runs": chosen} if chosen else None


def _article_source(user: User, form: Form, kind: Kind, base: StudySpec) -> Source | None:
    on_questions = "study" in kind.sources
    asking = asking_studies(user) if on_questions else []
    sources = {f"study-{s.id}": _NO_SOURCE | {"study": s.name} for s in asking}
    for dataset in article_datasets(user):
        if not on_questions or dataset.kind == QUESTIONS:
            sources[f"dataset-{dataset.id}"] = _NO_SOURCE | {"dataset": dataset.title}
    if not sources:
        notice(
            "There are no articles yet. Import plain text, numbered sentences or CoNLL-U."
            if not on_questions
            else "There are no anchor questions yet. Collect some with an ask study, or import "
            "DCQA's JSON together with its articles."
        )
        link_to("data", "Import", view="import")
        return None
    titles = {
        key: source["dataset"] or f"Study: {source['study']}" for key, source in sources.items()
    }
    cloned = next(
        (key for key, source in sources.items() if source == base.values_of(source)), None
    )
    if base.sources and not cloned:
        notice(
            f"{base.dataset or base.study}, which the cloned study drew from, is gone.", "warning"
        )
    chosen = pick(
        "Questions from" if on_questions else "Articles from", "source", titles, default=cloned
    )
    # Pinned, so that a source which is added meanwhile does not take its place.
    go(source=chosen)
    if not on_questions:
        return sources[chosen]
    others = {
        s["dataset"] or s["study"]: titles[key] for key, s in sources.items() if key != chosen
    }
    hint = "Such as a model's and people's, on the same articles. Raters cannot tell them apart."
    mix = form.choice(
        "Mix in the questions of", {None: "Nobody else"} | others, base.mix, help=hint
    )
    return sources[chosen] | {"mix": mix}
