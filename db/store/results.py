"""A run's answers, pair by pair, and the tallies that follow from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, Select, and_, exists, func, insert, literal, select

from db.store import runs as run_store
from db.store.datasets import event_from, pair_from
from db.store.runs import Run
from db.store.schema import pairs, results, runs, tallies
from db.store.statements import change_rows
from disq_core.corpus.pair import Pair
from disq_core.probes.answers import THRESHOLD, Answer, Control, ProbedPair
from disq_core.probes.summary.tallies import Layout, Rows, Tallies, Tally
from disq_core.report.plain import plain


@dataclass(frozen=True, kw_only=True)
class PairFilter:
    """Pairs that hold every word of `text`, have `sense`, and raise `flag` at `threshold`."""

    text: str = ""
    sense: str | None = None
    flag: str | None = None
    threshold: float = THRESHOLD
    order: str = "file"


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


def add(
    connection: Connection,
    run_id: int,
    position: int,
    probed: ProbedPair,
    layout: Layout,
    tally: Tally,
) -> None:
    key = {"run_id": run_id, "position": position}
    stored = {name: plain(getattr(probed, name)) for name in ("events", "answers", "left_out")}
    connection.execute(insert(results), key | stored | {"refusal": probed.refusal})
    refused = probed.refusal is not None
    connection.execute(insert(tallies), key | _row(layout, tally) | {"refused": refused})
    run_store.change(
        connection,
        run_id,
        done=runs.c.done + 1,
        refused=runs.c.refused + int(refused),
        questions=runs.c.questions + len(probed.answers),
    )


def replace_tally(
    connection: Connection, run_id: int, position: int, layout: Layout, tally: Tally
) -> None:
    change_rows(
        connection, tallies, {"run_id": run_id, "position": position}, **_row(layout, tally)
    )


def _row(layout: Layout, tally: Tally) -> dict[str, Any]:
    counts, scores = layout.pack(tally)
    ceilings = {f"{flag}_ceiling": ceiling for flag, ceiling in tally.ceilings.items()}
    packed = {"claims": "\n".join(tally.claims), "counts": counts, "scores": scores}
    return tally.listed | ceilings | packed


def copy(connection: Connection, source: int, target: int, *, but: int) -> None:
    for table in (results, tallies):
        columns = [literal(target) if c is table.c.run_id else c for c in table.c]
        kept = select(*columns).where(table.c.run_id == source, table.c.position != but)
        connection.execute(insert(table).from_select(list(table.c), kept))


def _with_pairs(run: Run, table: Any, *columns: Any) -> Select[Any]:
    same = and_(pairs.c.dataset_id == run.dataset_id, pairs.c.position == table.c.position)
    return select(*columns).select_from(table.join(pairs, same)).where(table.c.run_id == run.id)


def read(
    connection: Connection, run: Run, positions: Sequence[int] | None = None
) -> Iterator[ProbedPair]:
    """In the file's order."""
    found = (results.c.events.label("found"), results.c.answers, results.c.left_out)
    query = _with_pairs(run, results, pairs, *found, results.c.refusal).order_by(results.c.position)
    if positions is None:
        yield from map(_probed, connection.execute(query.execution_options(yield_per=200)))
        return
    ordered = sorted(positions)
    for start in range(0, len(ordered), 500):
        some = query.where(results.c.position.in_(ordered[start : start + 500]))
        yield from map(_probed, connection.execute(some))


def _probed(row: Row[Any]) -> ProbedPair:
    return ProbedPair(
        pair=pair_from(row),
        events=tuple(map(event_from, row.found)),
        answers=tuple(
            Answer(**answer | {"controls": tuple(Control(**c) for c in answer["controls"])})
            for answer in row.answers
        ),
        left_out=tuple(row.left_out),
        refusal=row.refusal,
    )


def search(connection: Connection, run: Run, wanted: PairFilter) -> list[int]:
    """The positions of the finished pairs that match. Orders count at the default threshold."""
    query = select(tallies.c.position).where(tallies.c.run_id == run.id)
    if wanted.text or wanted.sense:
        query = _with_pairs(run, tallies, tallies.c.position)
    text = func.lower(pairs.c.key + " " + pairs.c.sentence1 + " " + pairs.c.sentence2)
    for word in wanted.text.lower().split()[:20]:
        query = query.where(text.contains(word, autoescape=True))
    if wanted.sense:
        query = query.where(pairs.c.sense == wanted.sense)
    if wanted.flag:
        query = query.where(tallies.c[f"{wanted.flag}_ceiling"] > wanted.threshold)
    if wanted.order == "links":
        query = query.order_by(tallies.c.links.desc())
    elif wanted.order == "flags":
        flagged = tallies.c.symmetric + tallies.c.contradiction + tallies.c.hallucination
        query = query.order_by((tallies.c[wanted.flag] if wanted.flag else flagged).desc())
    return list(connection.scalars(query.order_by(tallies.c.position)))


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


def read_tallies(connection: Connection, run: Run, layout: Layout) -> Tallies:
    columns = (tallies.c.position, pairs.c.doc, pairs.c.sense, tallies.c.counts, tallies.c.scores)
    query = _with_pairs(run, tallies, *columns).where(~tallies.c.refused)
    found = connection.execute(query.order_by(tallies.c.position)).all()
    positions, docs, senses, counts, scores = zip(*found, strict=True) if found else [()] * 5
    numbers, seed = np.array(positions, dtype=np.int64), run.settings["seed"]
    return layout.unpack(
        Rows(positions=numbers, docs=docs, senses=senses, seed=seed), counts, scores
    )


def first_refusal(connection: Connection, run_id: int) -> str | None:
    refused = select(func.min(tallies.c.position)).filter_by(run_id=run_id, refused=True)
    query = select(results.c.refusal).filter_by(run_id=run_id, position=refused.scalar_subquery())
    return connection.scalar(query)


def read_listed(connection: Connection, run_id: int, name: str) -> dict[int, Any]:
    """By position, each answered pair's number of `links`, or its `claims`: a line a link."""
    query = select(tallies.c.position, tallies.c[name]).filter_by(run_id=run_id, refused=False)
    return dict(connection.execute(query).all())
