"""Pairs that someone is waiting to see: typed ones, whole matrices, and the sample."""

import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import Connection

from db import datasets, jobs, runs
from db.datasets import TYPED
from db.runs import Run
from disq_core.corpus.corrections import typed_pair
from disq_core.corpus.sample import sample_pairs, sample_questions
from disq_core.errors import DisqError
from disq_core.models.loading import DEFAULT_MODELS, check_model
from disq_core.probes.registry import DEFAULT_PROBE, PROBES
from disq_core.probes.spec import RunSpec
from disq_core.texts.reading import MapSpec
from disq_workflows.access import User
from disq_workflows.datasets import TYPED_NAME, datasets_by_name, import_corpus
from disq_workflows.jobs.probing import plan_probing
from disq_workflows.jobs.queue import create_run, run_like, start_once, start_run, twins
from disq_workflows.runs.browsing import pair_position, probed_pair
from disq_workflows.runs.listing import SAMPLE_PAIRS, find_run, known_models

SAMPLE_QUESTIONS = "Sample questions (model-written)"
_BRIEF_SECONDS = 2


class Typed(NamedTuple):
    run: Run
    pair_id: str
    is_new: bool


def try_sample(user: User) -> Run:
    """Imports the sample if it is not there, and queues its two models and its maps."""
    known = datasets_by_name(user)
    texts = known.get(SAMPLE_QUESTIONS) or import_corpus(user, SAMPLE_QUESTIONS, sample_questions())
    dataset = known.get(SAMPLE_PAIRS) or import_corpus(user, SAMPLE_PAIRS, sample_pairs())
    first, *_ = [start_run(user, dataset, RunSpec(model=model)) for model in DEFAULT_MODELS]
    start_once(user, texts, MapSpec())
    return first


def check_models(user: User, specs: Sequence[RunSpec]) -> None:
    """Before any of them is queued, so that a mistyped or unsuitable model leaves no run."""
    user.must_own()
    if not specs:
        raise DisqError("Choose at least one model.")
    for spec in specs:
        if not spec.endpoint and spec.model not in known_models(user, spec.probe):
            check_model(spec.model, PROBES[spec.probe].capability)


def probe_typed(
    user: User,
    sentence1: str,
    sentence2: str,
    models: Sequence[str],
    *,
    probe: str = DEFAULT_PROBE,
    **options: Any,
) -> Typed:
    """Queues the pair for each model, and returns the first one's run.

    The pair has no sense to be scored on, so a matrix that is filled on demand is filled now. One
    that was typed before is that pair.
    """
    user.must_own()
    specs = [RunSpec(model=model, probe=probe, **options) for model in models]
    pair = typed_pair("", sentence1, sentence2)
    check_models(user, specs)
    with user.write() as connection:
        if not any(dataset.kind == TYPED for dataset in datasets.visible(connection)):
            new_id = datasets.create_hidden(connection, kind=TYPED, format=TYPED, size=0)
            datasets.publish(connection, new_id, TYPED_NAME)
        dataset = next(d for d in datasets.visible(connection) if d.kind == TYPED)
        new = (dataset.size, replace(pair, id=f"typed-{dataset.size + 1}"))
        position, pair = datasets.counterpart(connection, dataset.id, pair) or new
        if is_new := position == dataset.size:
            datasets.add_rows(connection, dataset.id, position, [pair])
            dataset = replace(dataset, size=position + 1)
            datasets.change(connection, dataset.id, size=dataset.size)
        run_ids = []
        for plan in (plan_probing(dataset, spec) for spec in specs):
            sound = [run for run in twins(connection, plan) if run.state != runs.FAILED]
            run_ids.append(sound[0].id if sound else create_run(connection, plan))
            runs.change(connection, run_ids[-1], size=dataset.size)
            jobs.enqueue(connection, run_ids[-1], urgent=True)
            if not PROBES[probe].asks_every_cell:
                _queue_matrix(connection, runs.find(connection, id=run_ids[-1])[0], position)
    return Typed(find_run(user, run_ids[0]), pair.id, is_new)


def wait_briefly(user: User, run: Run, pair_id: str) -> None:
    """A loaded model takes about a second, and redrawing a page meanwhile would slow it."""
    position = pair_position(user, run, pair_id)
    deadline = time.monotonic() + _BRIEF_SECONDS
    while position is not None and time.monotonic() < deadline:
        if probed_pair(user, run, position):
            return
        time.sleep(0.05)


def matrix_run(user: User, run: Run, position: int) -> Run | None:
    """The job that fills a pair's whole matrix, once it has been asked for."""
    with user.read() as connection:
        return next(iter(runs.find(connection, parent_id=run.id, start=position)), None)


def request_matrix(user: User, run: Run, position: int) -> None:
    """With the weights and the wording of `run`, ahead of any long run."""
    if PROBES[run.probe].asks_every_cell:
        raise DisqError(f"The matrices of run {run.id} are whole already.")
    with user.write() as connection:
        if not runs.find(connection, id=run.id):
            raise DisqError("This run or its dataset has been deleted.")
        _queue_matrix(connection, run, position)


def _queue_matrix(connection: Connection, run: Run, position: int) -> None:
    known = runs.find(connection, parent_id=run.id, start=position)
    if known and known[0].done:
        return
    of_matrix = {"dataset_id": run.dataset_id, "parent_id": run.id, "start": position, "size": 1}
    run_id = known[0].id if known else run_like(connection, run, **of_matrix)
    jobs.enqueue(connection, run_id, urgent=True, device=run.device)
