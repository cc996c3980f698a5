"""Reading runs: their pairs, their summaries, and how they differ."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection

from db.store import results
from db.store import runs as run_store
from db.store.results import PairFilter
from db.store.runs import Run
from db.workflows.access import User
from db.workflows.jobs.probing import all_pairs
from db.workflows.runs.listing import (
    check_comparable,
    comparison_notes,
    run_names,
    shared_relations,
)
from disq_core.errors import DisqError
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.comparison import Comparison, compare, disputed_links
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.metrics import Summary
from disq_core.probes.summary.tallies import Tallies

T = TypeVar("T")


class RunCache:
    """A page runs anew at every click, so this keeps the last `size` values until a run grows."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], dict[tuple[int, ...], Any]] = lru_cache(size)(lambda _: {})

    def recall(
        self, connection: Connection, runs: Sequence[Run], what: Hashable, find: Callable[[], T]
    ) -> T:
        slot = self._slot((connection.engine, what, *((run.id, run.created_at) for run in runs)))
        done = tuple(now.done for run in runs for now in run_store.find(connection, id=run.id))
        found: T | None = slot.get(done)
        if found is None:
            slot.clear()
            found = slot[done] = find()
        return found


_figures = RunCache(16)
# About a kilobyte a pair.
_tallies = RunCache(4)


def search_pairs(user: User, run: Run, wanted: PairFilter) -> list[int]:
    with user.read() as connection:
        return results.search(connection, run, wanted)


def pair_headings(user: User, run: Run, positions: Sequence[int]) -> dict[int, tuple[str, str]]:
    with user.read() as connection:
        return results.headings(connection, run, positions)


def pair_position(user: User, run: Run, pair_id: str) -> int | None:
    with user.read() as connection:
        return results.position_of(connection, run, pair_id)


def probed_pair(user: User, run: Run, position: int) -> ProbedPair | None:
    """None until the run has reached the pair."""
    with user.read() as connection:
        return next(results.read(connection, run, [position]), None)


def first_refusal(user: User, run: Run) -> str | None:
    with user.read() as connection:
        return results.first_refusal(connection, run.id)


def run_summary(user: User, run: Run, threshold: float = THRESHOLD) -> Summary:
    with user.read() as connection:

        def find() -> Summary:
            return PROBES[run.probe].measure(_read_tallies(connection, run), threshold)[0]

        return _figures.recall(connection, [run], ("summary", threshold), find)


def compare_runs(
    user: User, runs: list[Run], threshold: float = THRESHOLD, *, match_links: bool = False
) -> Comparison:
    if len(runs) < 2:
        raise DisqError("A comparison needs two or more runs.")
    check_comparable(runs)
    with user.read() as connection:

        def find() -> Comparison:
            named = zip(run_names(runs), runs, strict=True)
            shared = shared_relations(runs)
            tallies = {name: _tallies_on(connection, run, shared) for name, run in named}
            found = compare(PROBES[runs[0].probe], tallies, threshold, match_links=match_links)
            return replace(found, notes=comparison_notes(runs))

        return _figures.recall(connection, runs, ("comparison", threshold, match_links), find)


def most_different(user: User, runs: list[Run]) -> dict[int, int]:
    """For each shared pair's position, its disputed links at the default threshold; most first."""
    check_comparable(runs)
    with user.read() as connection:

        def count() -> dict[int, int]:
            claims = [results.read_listed(connection, run.id, "claims") for run in runs]
            return disputed_links(claims, shared_relations(runs))

        return _figures.recall(connection, runs, "disputed", count)


def _read_tallies(connection: Connection, run: Run) -> Tallies:
    def read() -> Tallies:
        probe = PROBES[run.probe]
        return probe.scored(results.read_tallies(connection, run, probe.layout(run.settings)))

    return _tallies.recall(connection, [run], None, read)


def _tallies_on(connection: Connection, run: Run, relations: list[str]) -> Tallies:
    """A run that asked more than `relations` is tallied anew, from its answers to those."""
    probe, stored = PROBES[run.probe], _read_tallies(connection, run)
    if len(probe.relations(run.facts)) == len(relations):
        return stored

    def count() -> Tallies:
        tally = probe.tallier(run.settings, all_pairs(connection, run))
        probed = results.read(connection, run, stored.rows.positions.tolist())
        return stored.layout.gather(stored.rows, (tally(one.only(relations)) for one in probed))

    return _tallies.recall(connection, [run], tuple(relations), count)
