"""Runs' tallies and their datasets' columns, kept in memory between one click and the next."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection

from db.store import datasets, results
from db.store import runs as run_store
from db.store.runs import Run
from db.workflows.jobs.probing import all_pairs
from db.workflows.runs.listing import run_names, shared_relations
from disq_core.probes.analysis.parts import Columns, own_labels
from disq_core.probes.comparison import on_shared_pairs
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.tallies import Tallies

T = TypeVar("T")


class Kept:
    """A page runs anew at every click, so this keeps the last `size` values until stale."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], dict[Hashable, Any]] = lru_cache(size)(lambda _: {})

    def _recall(self, key: Hashable, state: Hashable, find: Callable[[], T]) -> T:
        slot = self._slot(key)
        found: T | None = slot.get(state)
        if found is None:
            slot.clear()
            found = slot[state] = find()
        return found

    def of_runs(
        self, connection: Connection, runs: Sequence[Run], what: Hashable, find: Callable[[], T]
    ) -> T:
        key = (connection.engine, what, *((run.id, run.created_at) for run in runs))
        done = tuple(now.done for run in runs for now in run_store.find(connection, id=run.id))
        return self._recall(key, done, find)

    def of_dataset(self, connection: Connection, run: Run, what: str, find: Callable[[], T]) -> T:
        state = [
            (d.size, d.created_at) for d in datasets.visible(connection) if d.id == run.dataset_id
        ]
        return self._recall((connection.engine, what, run.dataset_id), tuple(state), find)


# About a kilobyte a pair.
_tallies = Kept(4)
_datasets = Kept(4)


def own_columns(connection: Connection, run: Run) -> Columns:
    def read() -> Columns:
        return own_labels(datasets.read_metas(connection, run.dataset_id))

    return _datasets.of_dataset(connection, run, "columns", read)


def stored_tallies(connection: Connection, run: Run) -> Tallies:
    def read() -> Tallies:
        probe = PROBES[run.probe]
        everyone = _datasets.of_dataset(
            connection, run, "rows", lambda: datasets.read_rows(connection, run.dataset_id)
        )
        layout = probe.layout(run.settings)
        return probe.scored(results.read_tallies(connection, run, layout, everyone))

    return _tallies.of_runs(connection, [run], None, read)


def shared_tallies(connection: Connection, runs: list[Run]) -> dict[str, Tallies]:
    """By the runs' names, on the pairs and the relations that they share."""
    named, shared = zip(run_names(runs), runs, strict=True), shared_relations(runs)
    tallies = {name: _tallies_on(connection, run, shared) for name, run in named}
    unlike = any(shared_relations([run]) != shared for run in runs)
    return on_shared_pairs(tallies, unlike_relations=unlike)


def _tallies_on(connection: Connection, run: Run, relations: list[str]) -> Tallies:
    """A run that asked more than `relations` is tallied anew, from its answers to those."""
    probe, stored = PROBES[run.probe], stored_tallies(connection, run)
    if len(probe.relations(run.facts)) == len(relations):
        return stored

    def count() -> Tallies:
        tally = probe.tallier(run.settings, all_pairs(connection, run))
        probed = results.read(connection, run, stored.rows.positions.tolist())
        return stored.layout.gather(stored.rows, (tally(one.only(relations)) for one in probed))

    return _tallies.of_runs(connection, [run], tuple(relations), count)
