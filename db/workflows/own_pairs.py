"""Pairs that someone is waiting to see: typed ones, corrected ones, and the sample."""

from collections.abc import Sequence
from dataclasses import replace

from db.store import datasets, jobs, results, runs
from db.store.datasets import TYPED
from db.store.runs import Run
from db.workflows.access import User
from db.workflows.datasets import TYPED_NAME, import_corpus, list_datasets
from db.workflows.runs import RunRequest, create_run, find_run, same_runs, start_run
from disq_core.corpus.corrections import EventEdit, corrected_pair, typed_pair
from disq_core.corpus.sample import sample_pairs, sample_questions
from disq_core.errors import DisqError
from disq_core.models.loading import DEFAULT_MODELS

SAMPLE_PAIRS = "Sample pairs (model-written)"
SAMPLE_QUESTIONS = "Sample questions (model-written)"


def try_sample(user: User) -> Run:
    """Imports the sample if it is not there, and queues both default models on it."""
    known = {dataset.title: dataset for dataset in list_datasets(user)}
    if SAMPLE_QUESTIONS not in known:
        import_corpus(user, SAMPLE_QUESTIONS, sample_questions())
    dataset = known.get(SAMPLE_PAIRS) or import_corpus(user, SAMPLE_PAIRS, sample_pairs())
    first, *_ = [start_run(user, dataset, RunRequest(model=model)) for model in DEFAULT_MODELS]
    return first


def probe_typed(
    user: User, sentence1: str, sentence2: str, models: Sequence[str]
) -> tuple[Run, str]:
    """Returns the first model's run and the new pair's id."""
    if not models:
        raise DisqError("Choose at least one model.")
    requests = [RunRequest(model=model) for model in models]
    with user.write() as connection:
        if not any(dataset.kind == TYPED for dataset in datasets.visible(connection)):
            datasets.create_hidden(connection, name=TYPED_NAME, kind=TYPED, format=TYPED, size=0)
        dataset = next(d for d in datasets.visible(connection) if d.kind == TYPED)
        pair = typed_pair(f"typed-{dataset.size + 1}", sentence1, sentence2)
        datasets.add_pairs(connection, dataset.id, dataset.size, [pair])
        dataset = replace(dataset, size=dataset.size + 1)
        datasets.change(connection, dataset.id, size=dataset.size)
        run_ids = []
        for request in requests:
            sound = [r for r in same_runs(connection, dataset, request) if r.state != runs.FAILED]
            run_ids.append(sound[0].id if sound else create_run(connection, dataset, request))
            runs.change(connection, run_ids[-1], size=dataset.size)
            jobs.enqueue(connection, run_ids[-1], urgent=True)
    return find_run(user, run_ids[0]), pair.id


def correct_events(user: User, run: Run, position: int, edits: Sequence[EventEdit]) -> Run:
    """Makes a new version of the dataset, and returns `run`'s counterpart on it.

    Each run that has reached the pair is carried over as far as it got, and probes it again.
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
        datasets.add_pairs(connection, new_id, position, [pair])
        carried = {}
        for source in reversed(runs.find(connection)):
            if source.dataset_id != old.id:
                continue
            if before := next(results.read(connection, source, [position]), None):
                carried[source.id] = runs.create(
                    connection,
                    dataset_id=new_id,
                    size=source.done,
                    done=source.done - 1,
                    refused=source.refused - (before.refusal is not None),
                    questions=source.questions - len(before.answers),
                    **{
                        n: getattr(source, n)
                        for n in ("model", "probe", "settings", "provenance", "seconds")
                    },
                )
                results.copy(connection, source.id, carried[source.id], but=position)
                jobs.enqueue(connection, carried[source.id], urgent=True, device=source.device)
    return find_run(user, carried[run.id])
