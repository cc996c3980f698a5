"""Drawing a study's items from runs, a dataset or a file."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from db.store import datasets, results
from db.store.datasets import QUESTIONS
from db.workflows.access import User
from db.workflows.datasets import find_dataset
from db.workflows.runs import check_comparable, find_run, run_names
from disq_core.corpus.corpus import SourceFile
from disq_core.errors import DisqError
from disq_core.probing.answers import THRESHOLD
from disq_core.studies.answer.from_questions import draw_questions
from disq_core.studies.items import Sample
from disq_core.studies.label.from_file import draw_from_file
from disq_core.studies.label.from_runs import MIN_PAIRS, Plan, draw_answers
from disq_core.studies.sampling import draw_simple

DEFAULT_SIZE = 200


@dataclass(frozen=True, kw_only=True)
class Source:
    """One of `runs`, `file` and `dataset`. With no `size`: 200 from runs, else everything."""

    runs: tuple[int | str, ...] = ()
    file: SourceFile | None = None
    dataset: str | None = None
    size: int | None = None
    spread: str = "relation"
    below: float = 0.0


def draw_sample(
    user: User, kind: str, source: Source, seed: int, leave_out: Collection[str]
) -> Sample:
    given = (bool(source.runs), source.file is not None, source.dataset is not None)
    if kind == "label" and given == (True, False, False):
        sample = _from_runs(user, source, seed, leave_out)
    elif kind == "label" and source.file and given == (False, True, False):
        sample = draw_from_file(source.file, size=source.size, seed=seed, leave_out=leave_out)
    elif kind == "answer" and source.dataset and given == (False, False, True):
        sample = _from_questions(user, source.dataset, source.size, seed, leave_out)
    else:
        raise DisqError(
            "A label study draws from runs (--run) or from a file of Q&A pairs (--items). An "
            "answer study draws from a dataset of anchor questions (--dataset)."
        )
    return replace(sample, design={**sample.design, "seed": seed, "size": source.size})


def _from_runs(user: User, source: Source, seed: int, leave_out: Collection[str]) -> Sample:
    size = DEFAULT_SIZE if source.size is None else source.size
    plan = Plan(size=size, spread=source.spread, below=source.below)
    runs = [find_run(user, run_id) for run_id in source.runs]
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
    items = draw_answers(answers, plan, pair_chance=chance, seed=seed, leave_out=leave_out)
    return Sample(
        items=items,
        warnings=tuple(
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


def _from_questions(
    user: User, name: str, size: int | None, seed: int, leave_out: Collection[str]
) -> Sample:
    dataset = find_dataset(user, name)
    if dataset.kind != QUESTIONS:
        raise DisqError(f"{dataset.title} holds sentence pairs; an answer study needs questions.")
    with user.read() as connection:
        questions = datasets.read_questions(connection, dataset.id)
        articles = datasets.read_articles(connection, dataset.id)
    return draw_questions(
        dataset.title, questions, articles, size=size, seed=seed, leave_out=leave_out
    )
