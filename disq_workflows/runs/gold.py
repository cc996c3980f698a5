"""Setting gold cells on a dataset's pairs. It makes no version, and asks no model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any
from uuid import uuid4

from sqlalchemy import Connection

from db import datasets, people, properties, results, runs
from db.runs import PROBING, Run
from disq_core.corpus.cells import CELL_RELATIONS, OWNER, CellPlace, GoldCell, gold_cells
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.probes.answers import ProbedPair
from disq_core.probes.registry import PROBES
from disq_core.probes.relations import NONE
from disq_workflows.access import User
from disq_workflows.jobs.probing import all_pairs

Marks = Sequence[Mapping[str, Any]]


def change_marks(
    connection: Connection, name: str, changes: Sequence[tuple[Pair, Callable[[Pair], Marks]]]
) -> None:
    """In every version of the dataset that has these pairs. Its runs are scored on them anew."""
    for version in datasets.visible(connection, name=name):
        properties.put(connection, f"{properties.GOLD_EDITION} {version.id}", uuid4().hex)
        marks = {}
        for pair, change in changes:
            if match := datasets.counterpart(connection, version.id, pair):
                position, stored = match
                marks[position] = change(stored)
        # In the order in which a worker holds them, so that neither waits for the other in a ring.
        positions = sorted(marks)
        for position in positions:
            datasets.set_marks(connection, version.id, position, marks[position])
        for run in runs.find(connection, dataset_id=version.id, job=PROBING):
            if run.probe in PROBES and PROBES[run.probe].asks_every_cell:
                tally = PROBES[run.probe].tallier(run.spec, all_pairs(connection, version.id))
                results.recount(connection, run, positions, tally)


def _change_pair(user: User, run: Run, pair: Pair, change: Callable[[Pair], Marks]) -> None:
    with user.write() as connection:
        if not (found := datasets.visible(connection, id=run.dataset_id)):
            raise DisqError("This run's dataset has been deleted.")
        change_marks(connection, found[0].name, [(pair, change)])


def set_gold(
    user: User,
    run: Run,
    probed: ProbedPair,
    place: CellPlace,
    relation: str | None,
    *,
    also: bool = False,
) -> None:
    """The owner's word on a cell. With no `relation`, their earlier word on it is withdrawn.

    With `also`, the relation holds beside any that the cell's gold has.
    """
    user.must_own()
    if relation is not None and relation not in CELL_RELATIONS:
        raise DisqError(f"{relation!r} is none of {', '.join(CELL_RELATIONS)}.")
    with user.read(private=True) as connection:
        is_model = people.find(connection, id=user.id, is_model=True) is not None
    first, second = (probed.event(name).predicate for name in place)
    has_relation = any(cell.relation != NONE for cell in probed.gold.get(place, ()))
    holds = True if also and has_relation and relation not in (None, NONE) else None
    cell = GoldCell(first, second, relation or "", holds, OWNER, is_model)
    _change_pair(user, run, probed.pair, partial(_with_mark, cell))


def _with_mark(cell: GoldCell, pair: Pair) -> Marks:
    """A mark that changes nothing is not kept, so that every undo has an effect."""
    marked = replace(pair, marks=(*pair.marks, cell.record()))
    return pair.marks if gold_cells(marked) == gold_cells(pair) else marked.marks


def undo_gold(user: User, run: Run, pair: Pair) -> None:
    """Takes back the owner's last mark on this pair."""

    def without_last(stored: Pair) -> Marks:
        marks = stored.marks
        last = max((n for n, mark in enumerate(marks) if mark["source"] == OWNER), default=None)
        return [mark for n, mark in enumerate(marks) if n != last]

    _change_pair(user, run, pair, without_last)
