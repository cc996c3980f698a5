"""The figures of stored runs, kept in memory between one click and the next."""

import threading
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from sqlalchemy import Connection

from db import datasets, properties, results
from db import runs as run_store
from db.runs import Run
from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_core.probes.tallies import Tallies
from disq_core.results.figures import Figures, on_shared_pairs
from disq_core.results.slices import Columns, measure_runs, slice_summaries, users_columns
from disq_workflows.access import User
from disq_workflows.jobs.probing import all_pairs
from disq_workflows.runs.listing import check_comparable, run_names, shared_relations

T = TypeVar("T")


class Cache:
    """A page runs anew at every click, so this keeps the last `size` values until stale."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], tuple[threading.Lock, dict[Hashable, Any]]]
        self._slot = lru_cache(size)(lambda _: (threading.Lock(), {}))

    def _fetch(self, key: Hashable, state: Hashable, compute: Callable[[], T]) -> T:
        """Whoever asks for a value that is being computed waits for it."""
        lock, slot = self._slot(key)
        with lock:
            value: T | None = slot.get(state)
            if value is None:
                slot.clear()
                value = slot[state] = compute()
        return value

    def of_runs(
        self, connection: Connection, runs: Sequence[Run], what: Hashable, compute: Callable[[], T]
    ) -> T:
        key = (connection.engine, what, *((run.id, run.created_at) for run in runs))
        done = tuple(now.done for run in runs for now in run_store.find(connection, id=run.id))
        gold = properties.get(connection, f"{properties.GOLD_EDITION} {runs[0].dataset_id}")
        return self._fetch(key, (done, gold), compute)

    def of_dataset(
        self, connection: Connection, run: Run, what: str, compute: Callable[[], T]
    ) -> T:
        known = datasets.visible(connection)
        state = tuple((d.size, d.created_at) for d in known if d.id == run.dataset_id)
        return self._fetch((connection.engine, what, run.dataset_id), state, compute)


# Tallies take under a kilobyte a pair.
_TALLIES, _DATASETS, FIGURES = Cache(4), Cache(4), Cache(16)
_MOST_READ_AHEAD, _SLOW_TO_READ = 3, 20_000


def read_ahead(user: User, runs: Sequence[Run]) -> None:
    """Reads the first few large runs' tallies in the background, for the views that come next."""

    def read() -> None:
        # The view that needs them reports any fault.
        with suppress(DisqError), user.read() as connection:
            for run in large[:_MOST_READ_AHEAD]:
                _tallies_on(connection, run, run.spec.relations)
            dataset_columns(connection, large[0])

    # The role is checked here too, as nobody hears the thread.
    with user.read():
        large = [run for run in runs if run.done >= _SLOW_TO_READ and not run.active]
    if large:
        threading.Thread(target=read, daemon=True).start()


def run_figures(
    user: User,
    runs: list[Run],
    threshold: float = THRESHOLD,
    *,
    match_links: bool = False,
    by: str | None = None,
    slow_too: bool = False,
) -> Figures:
    """Of one run, or of several on their shared pairs. `by` is a way to slice them."""
    check_comparable(runs, across_versions=True)
    with user.read() as connection:

        def compute() -> Figures:
            return measure_runs(
                PROBES[runs[0].probe],
                shared_tallies(connection, runs),
                threshold,
                match_links=match_links,
                by=by,
                columns={} if by is None else dataset_columns(connection, runs[0]),
                slow_too=slow_too,
            )

        return FIGURES.of_runs(connection, runs, (threshold, match_links, by, slow_too), compute)


def slice_records(user: User, runs: list[Run], figures: Figures) -> dict[str, dict[str, Any]]:
    """By run, a whole summary's JSON for each slice of `figures`."""
    with user.read() as connection:
        tallies, columns = shared_tallies(connection, runs), dataset_columns(connection, runs[0])
    return slice_summaries(figures, tallies, columns)


def dataset_columns(connection: Connection, run: Run) -> Columns:
    def read() -> Columns:
        return users_columns(datasets.read_metas(connection, run.dataset_id))

    return _DATASETS.of_dataset(connection, run, "columns", read)


def shared_tallies(connection: Connection, runs: list[Run]) -> dict[str, Tallies]:
    """By the runs' names, on the pairs and the relations that they share."""
    named, shared = zip(run_names(runs), runs, strict=True), shared_relations(runs)
    tallies = {name: _tallies_on(connection, run, shared) for name, run in named}
    name, first = next(iter(tallies.items()))
    for dataset_id in {run.dataset_id for run in runs} - {runs[0].dataset_id}:
        kept = datasets.unchanged(connection, runs[0].dataset_id, dataset_id)
        tallies[name] = first = first.only(np.flatnonzero(np.isin(first.rows.positions, kept)))
    unlike = any(run.spec.relations != shared for run in runs)
    return on_shared_pairs(tallies, unlike_relations=unlike)


def _tallies_on(connection: Connection, run: Run, relations: list[str]) -> Tallies:
    """A run that asked more than `relations` is tallied anew, from its answers to those."""
    probe = PROBES[run.probe]

    def read() -> Tallies:
        everyone = _DATASETS.of_dataset(
            connection, run, "rows", lambda: datasets.read_rows(connection, run.dataset_id)
        )
        return results.read_tallies(connection, run, probe.layout(run.spec), everyone)

    def tally_anew() -> Tallies:
        tally = probe.tallier(run.spec, all_pairs(connection, run.dataset_id))
        pairs = results.read(connection, run, stored.rows.positions.tolist())
        return stored.layout.gather(stored.rows, (tally(pair.only(relations)) for pair in pairs))

    stored = _TALLIES.of_runs(connection, [run], None, read)
    if run.spec.relations == relations:
        return stored
    return _TALLIES.of_runs(connection, [run], tuple(relations), tally_anew)
