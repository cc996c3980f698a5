"""Correcting a pair's events, which makes a new version of its dataset from the newest."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from db import datasets, jobs, results, runs, stars
from db.datasets import Dataset
from db.runs import PROBING, Run
from disq_core.corpus.corrections import EventEdit, corrected_pair
from disq_core.corpus.pair import Event, Pair
from disq_core.errors import DisqError
from disq_core.report.table import counted, some_of
from disq_workflows.access import User
from disq_workflows.jobs.queue import run_like
from disq_workflows.runs.listing import find_run


@dataclass(frozen=True, kw_only=True)
class Correction:
    """A pair as the newest version has it, and the runs that a new version would take along.

    The first of `carried` stands for the run in which the pair was opened.
    """

    base: Dataset
    version: int
    position: int
    pair: Pair
    events: tuple[Event, ...]
    carried: tuple[Run, ...]

    def consequences(self, edits: Sequence[EventEdit]) -> list[str]:
        """What saving will do. Edits that cannot be saved yet drop nothing."""
        title = f"{self.base.name}@{self.version}"
        names = some_of(f"run {run.id}" for run in self.carried)
        sentences = [
            f"Saving makes {title} from {self.base.title}, the newest version, with a copy of "
            f"{names} that probes this pair again. Earlier versions and their runs stay."
        ]
        try:
            corrected = corrected_pair(self.pair, self.events, edits)
        except DisqError:
            return sentences
        if lost := len(self.pair.salient) - len(corrected.salient):
            sentences.append(
                f"It drops {counted(lost, 'salient pair')} of events, as an event in it is gone. "
                "The true/false probe asks no claims about it any more, which moves its score."
            )
        return sentences


def begin_correction(user: User, run: Run, position: int) -> Correction:
    with user.read() as connection:
        return _correction(connection, run, position)


def _correction(connection: Connection, run: Run, position: int) -> Correction:
    current = datasets.visible(connection, id=run.dataset_id)
    probed = next(results.read(connection, run, [position]), None)
    if not current or probed is None:
        raise DisqError("This run or its dataset has been deleted.")
    base = datasets.newest(connection, current[0].name)
    if not (match := datasets.counterpart(connection, base.id, probed.pair)):
        raise DisqError(
            f"{base.title}, the newest version, has no pair with these two sentences. Run a "
            "model on it, and correct the events there."
        )
    place, pair = match
    probing = runs.find(connection, job=PROBING, parent_id=None)
    (run,) = (other for other in probing if other.id == run.id)
    reached = [r for r in probing if r.dataset_id == base.id and not r.start and r.reach > place]
    twins = [r for r in reached if _asked(r) == _asked(run) and r.reach >= run.reach]
    first = run if run in reached or not twins else twins[0]
    return Correction(
        base=base,
        version=datasets.next_version(connection, base.name),
        position=place,
        pair=pair,
        events=pair.events or probed.events,
        carried=(first, *(other for other in reached if other != first)),
    )


def _asked(run: Run) -> tuple[object, ...]:
    return run.model, run.probe, run.settings, run.provenance


def correct_events(
    user: User,
    run: Run,
    position: int,
    edits: Sequence[EventEdit],
    shown: Sequence[Event] | None = None,
) -> Run:
    """Returns `run`'s counterpart on the new version. `edits` are to `shown`, else to its events.

    Each run that has reached the pair is carried over, probes it again, and stops where it was
    unless it is under way. Its whole matrices go with it.
    """
    with user.write() as connection:
        plan = _correction(connection, run, position)
        base, seen = plan.base, shown or next(results.read(connection, run, [position])).events
        if tuple(seen) != plan.events:
            raise DisqError(
                f"{base.title} has corrected this pair's events since. Open the correction again, "
                "to go on from those."
            )
        pair, size = corrected_pair(plan.pair, plan.events, edits), base.size
        new_id = datasets.create_hidden(
            connection,
            kind=base.kind,
            format=base.format,
            size=size,
            skipped=base.skipped,
            notes=[f"{base.pinned} with the events of pair {pair.id} corrected."],
        )
        datasets.publish(connection, new_id, base.name)
        datasets.copy_rows(connection, base.id, new_id, but=plan.position)
        datasets.add_rows(connection, new_id, plan.position, [pair])
        copies = {
            source.id: _carry(connection, source, new_id, size, plan.position)
            for source in sorted(plan.carried, key=lambda source: source.id)
        }
    return find_run(user, copies[plan.carried[0].id])


def _carry(connection: Connection, source: Run, dataset_id: int, pairs: int, position: int) -> int:
    whole = source.size == datasets.visible(connection, id=source.dataset_id)[0].size
    start = position if source.start else 0
    size = pairs if whole else min(pairs, max(source.size, position - start + 1))
    run_id = run_like(connection, source, dataset_id=dataset_id, start=start, size=size)
    (copy,) = runs.find(connection, id=run_id)
    results.carry(connection, source, copy)
    stars.carry(connection, source, copy)
    last = max([position, *results.finished(connection, run_id)])
    # One that is under way goes on in the new version too, and pays for no question twice.
    going = source.active and source.pause_at is None and source.done < source.size
    pause_at = size if source.reach >= source.size else max(source.reach, last - start + 1)
    pause = None if going else min(size, pause_at)
    jobs.enqueue(connection, run_id, urgent=not going, device=source.device, pause_at=pause)
    for matrix in runs.find(connection, parent_id=source.id):
        old = datasets.pair_at(connection, source.dataset_id, matrix.start)
        if match := datasets.counterpart(connection, dataset_id, old):
            place = {"dataset_id": dataset_id, "start": match[0], "size": 1}
            kept_id = run_like(connection, matrix, parent_id=run_id, **place)
            (kept,) = runs.find(connection, id=kept_id)
            results.carry(connection, matrix, kept)
            if results.finished(connection, kept.id):
                jobs.end(connection, kept.id, runs.DONE)
            else:
                jobs.enqueue(connection, kept.id, urgent=True, device=source.device)
    return run_id
