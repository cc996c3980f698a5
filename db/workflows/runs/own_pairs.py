"""Pairs that someone is waiting to see: typed ones, corrected ones, and the sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from db.store import datasets, jobs, results, runs, stars
from db.store.datasets import TYPED
from db.store.runs import PROBING, Run
from db.workflows.access import User
from db.workflows.data.datasets import TYPED_NAME, import_corpus, list_datasets
from db.workflows.jobs.probing import RunRequest
from db.workflows.jobs.queue import create_run, start_run, twins
from db.workflows.runs.listing import find_run
from disq_core.corpus.corrections import EventEdit, corrected_pair, typed_pair
from disq_core.corpus.sample import sample_pairs, sample_questions
from disq_core.errors import DisqError
from disq_core.models.loading import DEFAULT_MODELS
from disq_core.probes.registry import DEFAULT_PROBE, PROBES

SAMPLE_PAIRS = "Sample pairs (model-written)"
SAMPLE_QUESTIONS = "Sample questions (model-written)"


def _as_in_app(model: str, probe: str = DEFAULT_PROBE, endpoint: str | None = None) -> RunRequest:
    options = PROBES[probe].app_options
    return RunRequest(model=model, probe=probe, endpoint=endpoint, options=options)


def try_sample(user: User) -> Run:
    """Imports the sample if it is not there, and queues both default models on it."""
    known = {dataset.title: dataset for dataset in list_datasets(user)}
    if SAMPLE_QUESTIONS not in known:
        import_corpus(user, SAMPLE_QUESTIONS, sample_questions())
    dataset = known.get(SAMPLE_PAIRS) or import_corpus(user, SAMPLE_PAIRS, sample_pairs())
    first, *_ = [start_run(user, dataset, _as_in_app(model)) for model in DEFAULT_MODELS]
    return first


def probe_typed(
    user: User,
    sentence1: str,
    sentence2: str,
    models: Sequence[str],
    *,
    probe: str = DEFAULT_PROBE,
    endpoint: str | None = None,
) -> tuple[Run, str]:
    """Returns the first model's run and the new pair's id.

    The pair has no sense to be scored on, so a matrix that is filled on demand is filled now.
    """
    if not models:
        raise DisqError("Choose at least one model.")
    requests = [_as_in_app(model, probe, endpoint) for model in models]
    with user.write() as connection:
        if not any(dataset.kind == TYPED for dataset in datasets.visible(connection)):
            datasets.create_hidden(connection, name=TYPED_NAME, kind=TYPED, format=TYPED, size=0)
        dataset = next(d for d in datasets.visible(connection) if d.kind == TYPED)
        pair = typed_pair(f"typed-{dataset.size + 1}", sentence1, sentence2)
        datasets.add_rows(connection, dataset.id, dataset.size, [pair])
        dataset = replace(dataset, size=dataset.size + 1)
        datasets.change(connection, dataset.id, size=dataset.size)
        run_ids = []
        for plan in (request.plan_on(dataset) for request in requests):
            sound = [run for run in twins(connection, plan) if run.state != runs.FAILED]
            run_ids.append(sound[0].id if sound else create_run(connection, plan))
            runs.change(connection, run_ids[-1], size=dataset.size)
            jobs.enqueue(connection, run_ids[-1], urgent=True)
            if PROBES[probe].matrix_on_demand:
                _queue_matrix(
                    connection, runs.find(connection, id=run_ids[-1])[0], dataset.size - 1
                )
    return find_run(user, run_ids[0]), pair.id


def matrix_run(user: User, run: Run, position: int) -> Run | None:
    """The job that fills a pair's whole matrix, once it has been asked for."""
    with user.read() as connection:
        return next(iter(runs.find(connection, parent_id=run.id, start=position)), None)


def request_matrix(user: User, run: Run, position: int) -> None:
    """With the weights and the wording of `run`, ahead of any long run."""
    if not PROBES[run.probe].matrix_on_demand:
        raise DisqError(f"The matrices of run {run.id} are whole already.")
    with user.write() as connection:
        if not runs.find(connection, id=run.id):
            raise DisqError("This run or its dataset has been deleted.")
        _queue_matrix(connection, run, position)


def _queue_matrix(connection: Connection, run: Run, position: int) -> None:
    known = runs.find(connection, parent_id=run.id, start=position)
    if known and known[0].done:
        return
    own = {"dataset_id": run.dataset_id, "parent_id": run.id, "start": position, "size": 1}
    run_id = known[0].id if known else _run_like(connection, run, **own)
    jobs.enqueue(connection, run_id, urgent=True, device=run.device)


def _run_like(connection: Connection, source: Run, **values: Any) -> int:
    same = ("job", "model", "probe", "settings", "provenance", "layout")
    return runs.create(connection, **{name: getattr(source, name) for name in same}, **values)


def correct_events(user: User, run: Run, position: int, edits: Sequence[EventEdit]) -> Run:
    """Makes a new version of the dataset, and returns `run`'s counterpart on it.

    Each run that has reached the pair is carried over as far as it got, and probes it again. A
    server may have changed its model since, so a served run's answers are not carried over: of
    those, only `run` gets a counterpart, which has this pair alone.
    """
    with user.write() as connection:
        known = datasets.visible(connection)
        old = next((dataset for dataset in known if dataset.id == run.dataset_id), None)
        probed = next(results.read(connection, run, [position]), None)
        if old is None or probed is None:
            raise DisqError("This run or its dataset has been deleted.")
        pair = corrected_pair(probed.pair, probed.events, edits)
        version = 1 + max(dataset.version for dataset in known if dataset.name == old.name)
        new_id = datasets.create_hidden(
            connection,
            name=old.name,
            version=version,
            kind=datasets.PAIRS,
            format=old.format,
            size=old.size,
            skipped=old.skipped,
            notes=[f"{old.title} with the events of pair {pair.id} corrected."],
        )
        datasets.copy_rows(connection, old.id, new_id, but=position)
        datasets.add_rows(connection, new_id, position, [pair])
        carried = {}
        for source in reversed(runs.find(connection, job=PROBING, parent_id=None)):
            if source.dataset_id != old.id:
                continue
            before = next(results.read(connection, source, [position]), None)
            if source.endpoint and source.id == run.id:
                alone = {"dataset_id": new_id, "start": position, "size": 1}
                carried[source.id] = _run_like(connection, source, **alone)
            elif before and not source.endpoint:
                carried[source.id] = _run_like(
                    connection,
                    source,
                    dataset_id=new_id,
                    size=source.done,
                    done=source.done - 1,
                    refused=source.refused - (before.refusal is not None),
                    questions=source.questions - len(before.answers),
                    seconds=source.seconds,
                )
                results.copy(connection, source.id, carried[source.id], but=position)
                stars.copy(connection, source.id, carried[source.id], changed=position)
            if source.id in carried:
                jobs.enqueue(connection, carried[source.id], urgent=True, device=source.device)
    return find_run(user, carried[run.id])
