"""Finding the pairs of a run, and those on which runs differ."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from db import datasets, results
from db.results import PairFilter
from db.runs import Run
from disq_core.probes.answers import ProbedPair
from disq_core.probes.packed_links import disputed_links
from disq_core.probes.readings import WRONG, Confusion, confusion, having, in_cell, scored
from disq_core.probes.registry import PROBES
from disq_core.probes.tallies import Index
from disq_core.results.figures import in_all
from disq_core.results.slices import Columns, cut, known_way
from disq_workflows.access import User
from disq_workflows.runs.figures import FIGURES, dataset_columns, shared_tallies
from disq_workflows.runs.listing import check_comparable, shared_relations


def search_pairs(user: User, run: Run, wanted: PairFilter) -> list[int]:
    with user.read() as connection:
        matching = np.array(_matching(connection, run, wanted), dtype=np.intp)
        if wanted.part:
            matching = matching[np.isin(matching, _in_part(connection, [run], *wanted.part))]
        if wanted.outcome or wanted.confused or wanted.order == WRONG:
            positions, outcomes = results.read_outcomes(connection, run)
            kept = np.ones(len(positions), dtype=bool)
            if wanted.outcome:
                kept &= having(outcomes, wanted.outcome)
            if wanted.confused:
                kept &= in_cell(outcomes, *wanted.confused)
            matching = matching[np.isin(matching, positions[kept])]
            if wanted.order == WRONG:
                sureness = np.where(having(outcomes, WRONG), outcomes["confidence"], -1)
                matching = matching[
                    np.argsort(-sureness[positions.searchsorted(matching)], kind="stable")
                ]
    return list(matching.tolist())


def _matching(connection: Connection, run: Run, wanted: PairFilter) -> list[int]:
    """A word may stand in a pair's text or in one of the user's own columns."""
    columns = dataset_columns(connection, run) if wanted.words else {}
    held = {
        word: np.flatnonzero(sum(column.holding(word) for column in columns.values()))
        for word in wanted.words
    }
    rest = " ".join(word for word, positions in held.items() if not len(positions))
    matching = results.search(connection, run, replace(wanted, text=rest))
    for word, positions in held.items():
        if len(positions):
            either = {*positions.tolist(), *results.search(connection, run, PairFilter(text=word))}
            matching = [position for position in matching if position in either]
    return matching


def _in_part(connection: Connection, runs: list[Run], by: str, name: str) -> Index:
    tallies = next(iter(shared_tallies(connection, runs).values()))
    columns = dataset_columns(connection, runs[0])
    parts = cut(PROBES[runs[0].probe], tallies, known_way(by, columns), columns)
    return tallies.rows.positions[parts.get(name, slice(0))]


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


def run_confusion(user: User, run: Run, part: tuple[str, str] | None = None) -> Confusion:
    with user.read() as connection:
        positions, outcomes = results.read_outcomes(connection, run)
        if part:
            outcomes = outcomes[np.isin(positions, _in_part(connection, [run], *part))]
    return confusion(outcomes)


def run_columns(user: User, run: Run) -> Columns:
    with user.read() as connection:
        return dataset_columns(connection, run)


def most_different(
    user: User,
    runs: list[Run],
    outcomes: Mapping[int, str] | None = None,
    part: tuple[str, str] | None = None,
) -> dict[int, int]:
    """For each shared pair's position, its disputed links at the default threshold; most first.

    `outcomes` keeps the pairs on which each run, by its id, is right or wrong; `part` a slice.
    """
    check_comparable(runs, across_versions=True)
    with user.read() as connection:

        def count() -> dict[int, int]:
            claims = [results.read_listed(connection, run.id, "claims") for run in runs]
            return disputed_links(claims, shared_relations(runs))

        disputed = FIGURES.of_runs(connection, runs, "disputed", count)
        kept = [_in_part(connection, runs, *part)] if part else []
        for dataset_id in {run.dataset_id for run in runs} - {runs[0].dataset_id}:
            kept.append(np.array(datasets.unchanged(connection, runs[0].dataset_id, dataset_id)))
        all_tallies = shared_tallies(connection, runs).values() if outcomes else ()
        for run, tallies in zip(runs, all_tallies, strict=False):
            if outcomes and run.id in outcomes:
                wanted = having(tallies.outcomes, outcomes[run.id]) & scored(tallies.outcomes)
                kept.append(tallies.rows.positions[wanted])
    if not kept:
        return disputed
    listed = set(in_all(kept).tolist())
    return {position: links for position, links in disputed.items() if position in listed}
