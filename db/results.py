"""A run's answers, pair by pair, and the tallies that follow from them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sqlalchemy import (
    Connection,
    LargeBinary,
    Row,
    Select,
    and_,
    delete,
    exists,
    func,
    insert,
    literal,
    select,
)

from db import runs as run_store
from db.datasets import event_from, moves, pair_from
from db.runs import Run
from db.schema import pairs, results, runs, tallies
from db.statements import copy_rows_with, in_chunks, read_batches, read_columns
from disq_core.corpus.pair import Pair
from disq_core.probes.answers import THRESHOLD, Answer, Control, ProbedPair
from disq_core.probes.packed_links import ceiling_test, listing_columns
from disq_core.probes.readings import OUTCOME, Outcomes
from disq_core.probes.tallies import Index, Layout, PackedTally, Rows, Tallies
from disq_core.report.plain import plain

Tallied = Mapping[int, tuple[ProbedPair, PackedTally]]
"""By position."""


@dataclass(frozen=True, kw_only=True)
class PairFilter:
    """Pairs that hold every word of `text`, have `sense`, and raise `flag` at `threshold`.

    The flag is on a link of `relation`, from sentence 1 to 2. `confused` is people's relation and
    the model's, and `part` a way to slice and one of its slices.
    """

    text: str = ""
    sense: str | None = None
    flag: str | None = None
    relation: str | None = None
    threshold: float = THRESHOLD
    outcome: str | None = None
    confused: tuple[str, str] | None = None
    part: tuple[str, str] | None = None
    order: str = "file"

    @property
    def narrows(self) -> bool:
        return any((self.words, self.sense, self.flag, self.outcome, self.confused, self.part))

    @property
    def words(self) -> list[str]:
        return self.text.lower().split()[:20]


def remaining(connection: Connection, run: Run, limit: int, start: int = 0) -> dict[int, Pair]:
    """The next pairs with no result, by position."""
    end = select(runs.c.start + runs.c.size).where(runs.c.id == run.id).scalar_subquery()
    done = exists().where(results.c.run_id == run.id, results.c.position == pairs.c.position)
    query = (
        select(pairs)
        .where(pairs.c.dataset_id == run.dataset_id, ~done)
        .where(pairs.c.position >= max(start, run.start), pairs.c.position < end)
        .order_by(pairs.c.position)
        .limit(limit)
    )
    return {row.position: pair_from(row) for row in connection.execute(query)}


def add(connection: Connection, run_id: int, tallied: Tallied) -> None:
    rows = [
        {"run_id": run_id, "position": position, "refusal": probed.refusal}
        | {"events": plain(probed.events), "left_out": probed.left_out, "fitted": probed.fitted}
        | {"answers": packed_answers(probed)}
        for position, (probed, _) in tallied.items()
    ]
    connection.execute(insert(results), rows)
    replace_tallies(connection, run_id, tallied)
    refused, questions = _counts(probed for probed, _ in tallied.values())
    run_store.change(
        connection,
        run_id,
        done=runs.c.done + len(tallied),
        refused=runs.c.refused + refused,
        questions=runs.c.questions + questions,
    )


def packed_answers(probed: ProbedPair) -> dict[str, Any]:
    """Each answer has only the fields in which it differs from the one before it."""
    rows, last = [], dict[str, Any]()
    for answer in probed.answers:
        fields = vars(answer) | {"controls": list(map(vars, answer.controls))}
        rows.append({k: v for k, v in fields.items() if k not in last or last[k] != v})
        last = fields
    return {"changes": rows, "control_pair": probed.control_pair}


def _unpacked_answers(rows: Sequence[Mapping[str, Any]], least: float) -> Iterator[Answer]:
    fields: dict[str, Any] = {"cells": ()}
    for row in rows:
        fields |= row
        if fields["strength"] < least:
            continue
        controls = tuple(Control(**control) for control in fields["controls"])
        tuples: dict[str, Any] = {"controls": controls, "cells": tuple(fields["cells"])}
        yield Answer(**fields | tuples)


def replace_tallies(connection: Connection, run_id: int, tallied: Tallied) -> None:
    rows = [
        {"run_id": run_id, "position": position, "refused": probed.refusal is not None}
        | listing_columns(probed)
        | tally._asdict()
        for position, (probed, tally) in tallied.items()
    ]
    old = delete(tallies).filter_by(run_id=run_id).where(tallies.c.position.in_(tallied))
    connection.execute(old)
    connection.execute(insert(tallies), rows)


def recount(
    connection: Connection,
    run: Run,
    positions: Sequence[int],
    tally: Callable[[ProbedPair], PackedTally],
) -> None:
    """Makes the tallies anew, of those of these pairs that the run has answered."""
    for in_batch in in_chunks(results.c.position, positions):
        query = select(results.c.position).filter_by(run_id=run.id).where(in_batch)
        if done := sorted(connection.scalars(query)):
            tallied = [(probed, tally(probed)) for probed in read(connection, run, done)]
            replace_tallies(connection, run.id, dict(zip(done, tallied, strict=True)))


def finished(connection: Connection, run_id: int) -> list[int]:
    query = select(results.c.position).filter_by(run_id=run_id).order_by(results.c.position)
    return list(connection.scalars(query))


def carry(connection: Connection, source: Run, target: Run) -> None:
    """To an empty run on any version of the dataset, the results of the pairs that are alike."""
    moved = moves(source.dataset_id, target.dataset_id)
    within = moved.c.new.between(target.start, target.start + target.size - 1)
    new_place = {"run_id": literal(target.id), "position": moved.c.new}
    for table in (results, tallies):
        alike = (table.c.run_id == source.id, table.c.position == moved.c.old, within)
        copy_rows_with(connection, table, new_place, *alike)
    taken = set(connection.scalars(select(moved.c.old).where(within)))
    left = [position for position in finished(connection, source.id) if position not in taken]
    done = source.done - len(left)
    if len(left) < done:
        refused, questions = _counts(read(connection, source, left))
        refused, questions = source.refused - refused, source.questions - questions
    else:
        refused, questions = _counts(read(connection, target))
    counts = {"done": done, "refused": refused, "questions": questions, "reused": questions}
    seconds = source.seconds * done / max(1, source.done)
    run_store.change(connection, target.id, **counts, seconds=seconds)


def _counts(probed: Iterator[ProbedPair]) -> tuple[int, int]:
    """Of refused pairs, and of answers."""
    by_pair = [(pair.refusal is not None, len(pair.answers)) for pair in probed]
    return sum(refused for refused, _ in by_pair), sum(answers for _, answers in by_pair)


def _with_pairs(run: Run, table: Any, *columns: Any) -> Select[Any]:
    same = and_(pairs.c.dataset_id == run.dataset_id, pairs.c.position == table.c.position)
    return select(*columns).select_from(table.join(pairs, same)).where(table.c.run_id == run.id)


def read(
    connection: Connection, run: Run, positions: Sequence[int] | None = None, least: float = 0
) -> Iterator[ProbedPair]:
    """In the file's order. Most answers are weak, and those under `least` are left out."""
    probed = partial(_probed, least=least)
    stored = (results.c.events.label("probed_events"), results.c.answers, results.c.left_out)
    query = _with_pairs(run, results, pairs, *stored, results.c.refusal, results.c.fitted)
    query = query.order_by(results.c.position)
    if positions is None:
        yield from map(probed, connection.execute(query.execution_options(yield_per=200)))
        return
    for in_batch in in_chunks(results.c.position, sorted(positions)):
        yield from map(probed, connection.execute(query.where(in_batch)))


def _probed(row: Row[Any], least: float) -> ProbedPair:
    # Up to format 0003, the column is a list of whole answers.
    stored = row.answers if isinstance(row.answers, dict) else {"changes": row.answers}
    return ProbedPair(
        pair=pair_from(row),
        events=tuple(map(event_from, row.probed_events)),
        answers=tuple(_unpacked_answers(stored["changes"], least)),
        left_out=tuple(row.left_out),
        refusal=row.refusal,
        fitted=row.fitted,
        control_pair=stored.get("control_pair"),
    )


def search(connection: Connection, run: Run, wanted: PairFilter) -> list[int]:
    """The positions of the finished pairs that match in text, sense and flag.

    Orders count at the default threshold.
    """
    query = select(tallies.c.position).where(tallies.c.run_id == run.id)
    if wanted.text or wanted.sense:
        query = _with_pairs(run, tallies, tallies.c.position)
    text = func.lower(pairs.c.key + " " + pairs.c.sentence1 + " " + pairs.c.sentence2)
    for word in wanted.words:
        query = query.where(text.contains(word, autoescape=True))
    if wanted.sense:
        query = query.where(pairs.c.sense == wanted.sense)
    if wanted.flag:
        place, least = ceiling_test(wanted.flag, wanted.relation, wanted.threshold)
        raised = func.substr(tallies.c.ceilings, place + 1, 1, type_=LargeBinary)
        query = query.where(raised > least)
    if wanted.order == "links":
        query = query.order_by(tallies.c.links.desc())
    elif wanted.order == "flags":
        flagged = tallies.c.symmetric + tallies.c.contradiction + tallies.c.hallucination
        query = query.order_by((tallies.c[wanted.flag] if wanted.flag else flagged).desc())
    return read_columns(connection, query.order_by(tallies.c.position))[0]


def headings(
    connection: Connection, run: Run, positions: Sequence[int]
) -> dict[int, tuple[str, str]]:
    """Each pair's id and first sentence, for a list to choose from."""
    query = select(pairs.c.position, pairs.c.key, pairs.c.sentence1).where(
        pairs.c.dataset_id == run.dataset_id, pairs.c.position.in_(positions)
    )
    return {row.position: (row.key, row.sentence1) for row in connection.execute(query)}


def position_of(connection: Connection, run: Run, key: str) -> int | None:
    query = select(pairs.c.position).where(pairs.c.dataset_id == run.dataset_id, pairs.c.key == key)
    return connection.scalar(query)


def _answered(run_id: int, *names: str) -> Select[Any]:
    columns = (tallies.c[name] for name in ("position", *names))
    return select(*columns).filter_by(run_id=run_id, refused=False).order_by(tallies.c.position)


def read_tallies(connection: Connection, run: Run, layout: Layout, everyone: Rows) -> Tallies:
    """`everyone` has a row for each pair of the run's dataset."""
    batches = read_batches(connection, _answered(run.id, *PackedTally._fields))
    return layout.unpack(replace(everyone, seed=run.spec.seed), batches)


def read_outcomes(connection: Connection, run: Run) -> tuple[Index, Outcomes]:
    """The positions of the answered pairs, and their outcomes in the main wording."""
    positions, packed = read_columns(connection, _answered(run.id, "outcome"))
    outcomes = np.frombuffer(b"".join(packed), dtype=OUTCOME)[:: len(run.spec.wordings)]
    return np.array(positions, dtype=np.intp), outcomes


def first_refusal(connection: Connection, run_id: int) -> str | None:
    refused = select(func.min(tallies.c.position)).filter_by(run_id=run_id, refused=True)
    query = select(results.c.refusal).filter_by(run_id=run_id, position=refused.scalar_subquery())
    return connection.scalar(query)


def read_listed(connection: Connection, run_id: int, name: str) -> dict[int, Any]:
    """By position, each answered pair's number of `links`, or its `claims`."""
    return dict(zip(*read_columns(connection, _answered(run_id, name)), strict=True))
