"""The parts of a study's set-up: what it draws from, its labels, its rules and its checks.

Each draws its fields whatever they hold, and gives the settings by name, to be checked together.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from disq_core.errors import DisqError
from disq_core.probes.registry import PROBES
from disq_core.studies.contract import Kind
from disq_core.studies.registry import KINDS, fitting_instructions, kind_of
from disq_core.studies.spec import StudySpec
from disq_workflows.access import User
from disq_workflows.datasets import article_datasets
from disq_workflows.records import QUESTIONS
from disq_workflows.runs.listing import list_runs, main_runs
from disq_workflows.studies.questions import asking_studies
from disq_workflows.studies.samples import material_of
from disq_workflows.studies.setup import with_checks, with_qualification_article
from pages.components.choice import link_to, pick
from pages.components.forms import Form
from pages.components.matrices.navigation import run_title
from pages.components.session import go, guard
from pages.components.text import notice

AddChecks = Callable[[StudySpec], StudySpec]
_NONE, _KEEP = "None", "As in the cloned study"
_FILE, _STUDY = "From a file", "From an earlier study"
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


def choose_labels(form: Form, spec: StudySpec) -> tuple[StudySpec, bool]:
    """Also whether they are sound. If not, the cause is shown, and it has the usual ones."""
    if not KINDS[spec.kind].with_labels:
        return spec, True
    with st.expander("Labels", expanded=bool(spec.labels or spec.follow_up)):
        lines = form.field(
            st.text_area,
            "Labels of your own",
            "\n".join(spec.labels),
            placeholder="Correct, Incorrect and Non-contextual. Or 2 to 9, one a line:\n"
            "Sound: the sentences bear the answer out\nDoubtful [d]: they leave it open",
            help="A name, perhaps a key in square brackets, and after a colon its definition.",
        )
        follow_up = form.field(
            st.text_input,
            "Follow-up question",
            spec.follow_up,
            placeholder="Incorrect: What is wrong? direction reversed, wrong relation, fragment",
            help="A label, and what those who give it choose among. The question may be left out.",
        )
    typed = spec.changed(
        labels=tuple(filter(str.strip, lines.splitlines())), follow_up=follow_up.strip()
    )
    # Always a container, so that the fields below keep their place when an error comes and goes.
    with st.empty(), guard():
        kind_of(typed)
        return typed, True
    return spec.changed(labels=(), follow_up=""), False


def choose_rules(form: Form, spec: StudySpec) -> dict[str, Any]:
    rules = {}
    with st.expander("Instructions and consent"):
        # Other labels change the usual instructions, and leave the owner's own as they are.
        typed = form.entered.get("Instructions", spec.instructions).strip()
        if (fitting := fitting_instructions(spec, typed)) != typed:
            form.put("Instructions", fitting)
        rules["instructions"] = form.field(st.text_area, "Instructions", fitting, height=160)
        rules["consent"] = form.field(
            st.text_area,
            "Consent text",
            spec.consent,
            placeholder="None. If given, raters must agree to it first.",
        ).strip()
    with st.expander("Workload and payment"):
        rules |= form.row(spec, "quota", "lease_minutes")
        rules |= form.row(spec, "completion_code", "screened_out_code")
    if names := KINDS[spec.kind].rules:
        with st.expander("What raters see"):
            rules |= form.options_of(StudySpec, names, dict(spec))
    return rules


def choose_checks(
    user: User, form: Form, spec: StudySpec, earlier: list[str]
) -> tuple[dict[str, Any], AddChecks]:
    """Also the step that draws the qualification and attention items for the finished spec."""
    if (kind := kind_of(spec)).trial:
        return {}, _qualification_article(user, form, spec)
    possible = {
        _KEEP: spec.qualification_items or spec.attention_items,
        _NONE: True,
        _FILE: kind.read_gold,
        _STUDY: earlier,
    }
    with st.expander("Qualification and attention items"):
        origin = form.choice(
            "Items with a known answer",
            [origin for origin, offered in possible.items() if offered],
            help="A file has the columns sentence1, sentence2, question, answer and label. An "
            "earlier study gives the items that you adjudicated or that its raters all agreed on.",
        )
        if origin == _NONE:
            return {}, _without_checks
        gold = form.choice("Earlier study", earlier) if origin == _STUDY else None
        if origin == _FILE:
            gold = form.upload("Labelled Q&A pairs")
        counts = () if origin == _KEEP else _counts(form)
        rules = _check_rules(form, spec)

    def add_checks(finished: StudySpec) -> StudySpec:
        if origin == _KEEP:
            return finished
        if gold is None:
            raise DisqError(
                "Upload the labelled Q&A pairs for the qualification and attention items."
            )
        return with_checks(user, finished, gold, *counts)

    return rules, add_checks


def _counts(form: Form) -> tuple[int, ...]:
    first, second, _ = st.columns(3)
    return (
        form.field(first.number_input, "Qualification items", 5),
        form.field(second.number_input, "Attention items", 0),
    )


def _check_rules(form: Form, spec: StudySpec) -> dict[str, Any]:
    first, others = st.columns([1, 2])
    with first:
        mark = form.optional_number(
            "Pass mark, %",
            None if spec.pass_mark is None else round(100 * spec.pass_mark),
            step=1,
            placeholder="I pass them myself",
            help="Leave it empty to read each rater's round, and pass them yourself.",
        )
    rules = {"pass_mark": None if mark is None else mark / 100}
    with others:
        return rules | form.row(spec, "attention_every", "attention_misses")


def _without_checks(spec: StudySpec) -> StudySpec:
    return spec.changed(qualification_items=(), attention_items=())


def _qualification_article(user: User, form: Form, spec: StudySpec) -> AddChecks:
    articles = material_of(user, spec).texts if spec.sources else ()
    chosen = form.choice(
        "Qualification article",
        {"": "None"} | {name: name for name in articles},
        next((item.units["documents"] for item in spec.qualification_items), ""),
        help="Everyone does this article first. You read their questions, and pass or fail them.",
    )
    if not chosen:
        return _without_checks
    return partial(with_qualification_article, user, name=chosen)
