"""Reading answer finders' runs: their figures, and their picks beside people's answers."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from db import runs
from db.outputs import predictions
from db.runs import FINDER, Run
from disq_core.dcqa.finder.evaluation import (
    SAID_SO,
    Evaluation,
    System,
    evaluate,
    gated,
    tune_threshold,
)
from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.task import Case, Prediction
from disq_core.dcqa.material import FULL
from disq_core.errors import DisqError
from disq_core.report.table import counted, some_of
from disq_workflows.access import User
from disq_workflows.jobs.finder import FinderSpec, run_cases
from disq_workflows.runs.listing import run_names


def finder_names(chosen: Sequence[Run]) -> list[str]:
    """The shortest names that tell these runs apart, with any ablation."""

    def labelled(run: Run) -> Run:
        condition = run.spec_as(FinderSpec).condition
        # The default is more than its reranker, whose name would mislead.
        name = "default model" if run.model == DEFAULT_FINDER else run.model
        return replace(run, model=name if condition == FULL else f"{name}, {condition}")

    return run_names(list(map(labelled, chosen)))


def predictions_on(user: User, keys: Collection[str]) -> list[tuple[Run, dict[str, Prediction]]]:
    """For each model and condition, the run with most of these questions; of equals, the newest.

    A question's key is its content, so the run may be on any dataset. Cut articles do not count.
    """
    # The picks are part of a study's report, so a co-author gets them without the runs.
    with replace(user, scope=None).read() as connection:
        known = runs.find(connection, job=FINDER)
        by_run = predictions.on_questions(connection, keys) if known else {}
    whole = [run for run in known if run.id in by_run and run.spec_as(FinderSpec).cut is None]
    best = {
        (run.model, run.endpoint, run.spec_as(FinderSpec).condition): run
        for run in sorted(whole, key=lambda run: (len(by_run[run.id]), run.id))
    }
    return [(run, by_run[run.id]) for run in whole if run in best.values()]


def seen_articles(run: Run) -> set[str]:
    """The ids of those of its dataset that the finder was trained or tuned on."""
    return {*run.provenance.seen, *run.provenance.tuned_on}


def seen_questions(user: User, run: Run) -> set[str]:
    """The keys of the questions on those articles, which hold where the articles have other ids."""
    seen = seen_articles(run)
    with user.read() as connection:
        cases = run_cases(connection, run) if seen else []
    return {case.key for case in cases if case.article.id in seen}


def _system(user: User, run: Run, gate: Run | None) -> tuple[list[Case], System]:
    """With a `gate`, that run says whether there is an answer, and this one where."""
    with user.read() as connection:
        cases, predicted = run_cases(connection, run), predictions.read(connection, run.id)
        of_gate = predictions.read(connection, gate.id) if gate else None
    threshold = (gate or run).provenance.threshold
    if of_gate is not None:
        predicted = gated(predicted, of_gate)
        if all(prediction.confidence is None for prediction in of_gate):
            threshold = SAID_SO
    seen = seen_articles(run) | seen_articles(gate or run)
    return cases, System(predictions=predicted, threshold=threshold, seen=seen)


def tuned_threshold(user: User, run: Run, gate: Run | None) -> float:
    cases, system = _system(user, run, gate)
    threshold = tune_threshold(cases, system.predictions)
    if threshold is None:
        raise DisqError(
            f"No threshold can be tuned on {run.dataset}. That takes questions with an answer and "
            "without (--cut makes some), and a model that gives a confidence, as the default and "
            "trained ones do."
        )
    return threshold


def evaluate_runs(
    user: User,
    chosen: Sequence[Run],
    *,
    gate: Run | None = None,
    threshold: float | None = None,
    seed: int = 0,
    classifier: str | None = None,
) -> Evaluation:
    """Finished runs on the same questions. `gate` and `threshold` are for the first of them."""
    cases, first = _system(user, chosen[0], gate)
    confident = any(prediction.confidence is not None for prediction in first.predictions)
    if threshold is not None and not confident:
        raise DisqError(
            f"{(gate or chosen[0]).model} gives no confidence for a threshold to act on. Leave "
            "--threshold out."
        )
    if threshold is not None:
        first = replace(first, threshold=threshold)
    if gate and confident and first.threshold is None:
        raise DisqError(
            f"{gate.model} has no threshold, so it would never say that there is no answer. Give "
            "--tune-on or --threshold."
        )
    systems = [first, *(_system(user, run, None)[1] for run in chosen[1:])]
    return evaluate(cases, dict(zip(finder_names(chosen), systems, strict=True)), seed, classifier)


def finder_warnings(user: User, chosen: Sequence[Run]) -> list[str]:
    """What a reader of these runs' figures should know."""
    warnings = []
    for name, run in zip(finder_names(chosen), chosen, strict=True):
        warnings += run.warnings
        reranks = run.provenance.family == "reranker"
        if reranks and run.spec_as(FinderSpec).condition in ("no-context", "neither"):
            warnings.append(
                f"{run.short_model} never reads the text before the anchor or the anchor itself, "
                "so hiding them says nothing of whether they help."
            )
        if seen := seen_articles(run):
            warnings.append(
                f"{name} was trained or tuned on {counted(len(seen), 'article')} of {run.dataset} "
                f"({some_of(sorted(seen))}). The figures are on the other articles alone."
            )
        with user.read() as connection:
            predicted = predictions.read(connection, run.id)
        if shortened := sum(prediction.shortened for prediction in predicted):
            warnings.append(
                f"For {counted(shortened, 'question')} the article was too long for {name}, which "
                "saw only the sentences around the first that could be the answer."
            )
    return list(dict.fromkeys(warnings))
