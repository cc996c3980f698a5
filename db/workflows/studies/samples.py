"""Drawing a study's items from runs, a file, a dataset or an earlier study."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from db.store import results, studies
from db.workflows.access import User
from db.workflows.data.articles import dataset_material, study_material
from db.workflows.data.datasets import find_dataset
from db.workflows.jobs.queue import check_comparable, find_run, run_names
from db.workflows.names import named
from disq_core.dcqa.material import Material
from disq_core.dcqa.question_types import question_types
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.method import OPEN
from disq_core.studies.answer.from_questions import draw_questions
from disq_core.studies.ask.from_articles import LAST_SENTENCE, draw_articles
from disq_core.studies.items import Sample
from disq_core.studies.label.from_file import draw_from_file
from disq_core.studies.label.from_runs import MIN_PAIRS, Plan, draw_answers
from disq_core.studies.sampling import draw_simple
from disq_core.studies.similarity.from_questions import draw_question_pairs

DEFAULT_SIZE = 200


@dataclass(frozen=True, kw_only=True)
class SampleRequest:
    """One of `runs`, `file`, `dataset` and `study` (an ask study).

    With no `size`: 200 items from runs, else everything. For an ask study it counts articles.
    """

    runs: tuple[int | str, ...] = ()
    file: SourceFile | None = None
    dataset: str | None = None
    study: str | None = None
    size: int | None = None
    spread: str = "relation"
    below: float = 0.0
    last: int = LAST_SENTENCE
    gold: bool = True
    classifier: str | None = None


_SOURCES = {
    "label": {"runs": "runs (--run)", "file": "a file of Q&A pairs (--items)"},
    "ask": {"dataset": "a dataset of articles (--dataset)"},
    "similarity": {"dataset": "anchor questions (--dataset)", "study": "an ask study (--study)"},
}
_SOURCES["answer"] = _SOURCES["similarity"]


def draw_sample(
    user: User, kind: str, source: SampleRequest, seed: int, leave_out: Collection[str]
) -> Sample:
    given = [name for name in ("runs", "file", "dataset", "study") if getattr(source, name)]
    if len(given) != 1 or given[0] not in _SOURCES[kind]:
        raise DisqError(
            f"A study of the kind {kind} draws from {' or '.join(_SOURCES[kind].values())}."
        )
    options: dict[str, Any] = {"size": source.size, "seed": seed, "leave_out": leave_out}
    if source.runs:
        sample = _from_runs(user, source, seed, leave_out)
    elif source.file:
        sample = draw_from_file(source.file, **options)
    elif kind == "ask":
        if source.classifier:
            # Only the report will need it, which is too late to learn that it does not load.
            question_types(["Why?"], source.classifier)
        sample = draw_articles(material_of(user, source), **options, last=source.last)
    elif kind == "similarity":
        sample = draw_question_pairs(material_of(user, source), **options)
    else:
        options |= {"gold": source.gold, "classifier": source.classifier}
        sample = draw_questions(material_of(user, source), **options)
    asked = {"seed": seed, "size": source.size, "classifier": source.classifier}
    drawn = len(sample.groups if kind == "ask" else sample.items)
    short = (
        [f"Only {drawn:,} of the {source.size:,} wanted could be drawn."]
        if drawn < (source.size or 0)
        else []
    )
    return replace(sample, design={**sample.design, **asked}, warnings=(*sample.warnings, *short))


def material_of(user: User, source: SampleRequest) -> Material:
    if source.dataset:
        return dataset_material(user, find_dataset(user, source.dataset))
    with user.read() as connection:
        asking = {study.name: study for study in studies.visible(connection) if study.kind == "ask"}
    return study_material(user, named(asking, source.study or "", "ask study"))


def _from_runs(user: User, source: SampleRequest, seed: int, leave_out: Collection[str]) -> Sample:
    size = DEFAULT_SIZE if source.size is None else source.size
    plan = Plan(size=size, spread=source.spread, below=source.below)
    runs = [find_run(user, run_id) for run_id in source.runs]
    if others := [run for run in runs if run.probe != OPEN]:
        raise DisqError(
            f"Run {others[0].id} is a true/false run, whose answers the pairs' senses already "
            "score. Raters label the answers of the open probe: choose only such runs."
        )
    check_comparable(runs)
    with user.read() as connection:
        links = [results.count_links(connection, run.id) for run in runs]
        shared = sorted(set(links[0]).intersection(*links))
        if not shared:
            raise DisqError("These runs have no finished pair in common yet. Let them run further.")
        drawn, chance = draw_simple(shared, max(plan.size, MIN_PAIRS), seed)
        answers = {
            name: list(results.read(connection, run, drawn))
            for name, run in zip(run_names(runs), runs, strict=True)
        }
    sample = draw_answers(answers, plan, pair_chance=chance, seed=seed, leave_out=leave_out)
    return Sample(
        items=sample.items,
        warnings=sample.warnings
        + tuple(
            f"Run {run.id} has only reached {run.done:,} of its {run.size:,} pairs; the sample "
            "speaks for the pairs that are finished."
            for run in runs
            if run.done < run.size
        ),
        design={
            "dataset": runs[0].dataset,
            "shared_pairs": len(shared),
            "drawn_pairs": len(drawn),
            "threshold": THRESHOLD,
            "spread": plan.spread,
            "below": plan.below if plan.weak_size else 0.0,
            "runs": [
                (run.provenance or {})
                | {"id": run.id, "name": name, "model": run.model, "settings": run.settings}
                | {"links_per_pair": sum(own[position] for position in shared) / len(shared)}
                for name, run, own in zip(answers, runs, links, strict=True)
            ],
        },
    )
