"""Datasets and their rows."""

import json
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from sqlalchemy import (
    Connection,
    Row,
    Subquery,
    Table,
    Text,
    cast,
    delete,
    func,
    insert,
    literal,
    select,
    update,
)

from db.schema import articles, datasets, last_versions, pairs, questions
from db.statements import change_rows, copy_rows_with, read_columns
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.pair import Event, Pair
from disq_core.errors import DisqError
from disq_core.probes.tallies import Column, Rows

PAIRS, QUESTIONS, TYPED = "pairs", "questions", "typed"
OF_STUDIES = "of studies"
"""The kind of an empty dataset that stays hidden, on which the runs that judge studies stand."""


@dataclass(frozen=True, kw_only=True)
class Dataset:
    """One version of a name, whose highest version is `newest`.

    Only the newest dataset of kind `TYPED`, which collects the pairs typed in the app, grows.
    """

    id: int
    name: str
    version: int
    newest: int
    kind: str
    format: str
    size: int
    notes: list[str]
    skipped: int
    created_at: float

    @property
    def title(self) -> str:
        return dataset_title(self.name, self.version, self.newest)

    @property
    def pinned(self) -> str:
        """The name that goes on meaning this version after a correction."""
        return f"{self.name}@{self.version}"


def dataset_title(name: str, version: int, newest: int) -> str:
    """A bare name means the newest version, so it is a title only while there is no other."""
    return name if newest == 1 else f"{name}@{version}"


_versions = datasets.alias()
_highest = select(func.max(_versions.c.version)).where(_versions.c.name == datasets.c.name)
NEWEST = func.coalesce(_highest.scalar_subquery(), datasets.c.version).label("newest")


def next_version(connection: Connection, name: str) -> int:
    """A name that is free starts at 1. No later number is given twice, whatever was deleted."""
    if not visible(connection, name=name):
        return 1
    last = connection.scalar(select(last_versions.c.version).filter_by(name=name))
    return 1 + (last or 1)


def publish(connection: Connection, dataset_id: int, name: str) -> None:
    """Makes a hidden dataset the newest version of `name`."""
    version = next_version(connection, name)
    change(connection, dataset_id, name=name, version=version)
    if version > 1:
        connection.execute(delete(last_versions).filter_by(name=name))
        connection.execute(insert(last_versions).values(name=name, version=version))


def create_hidden(connection: Connection, **values: Any) -> int:
    values = {"version": 1, "notes": [], "skipped": 0, "created_at": time.time()} | values
    return connection.execute(insert(datasets).values(values).returning(datasets.c.id)).scalar_one()


def of_studies(connection: Connection) -> Dataset:
    query = select(datasets, NEWEST).where(datasets.c.kind == OF_STUDIES).order_by(datasets.c.id)
    if connection.execute(query).first() is None:
        create_hidden(connection, kind=OF_STUDIES, format="", size=0)
    return Dataset(**connection.execute(query).mappings().all()[0])


def change(connection: Connection, dataset_id: int, **values: Any) -> None:
    connection.execute(update(datasets).where(datasets.c.id == dataset_id).values(values))


def visible(connection: Connection, **where: int | str) -> list[Dataset]:
    """Those with these values, newest first."""
    query = select(datasets, NEWEST).filter_by(**where).where(datasets.c.name.is_not(None))
    query = query.order_by(datasets.c.id.desc())
    return [Dataset(**row) for row in connection.execute(query).mappings()]


def add_rows(connection: Connection, dataset_id: int, start: int, new: Sequence[Any]) -> None:
    """Pairs, articles or questions."""
    table, rows = {Pair: pairs, Article: articles, AnchorQuestion: questions}[type(new[0])], []
    for position, record in enumerate(new, start):
        row = vars(record) | {"dataset_id": dataset_id, "position": position}
        row["key"] = row.pop("id")
        if "events" in row:
            row["events"] = [asdict(event) for event in row["events"]]
            row["marks"] = row["marks"] or None
        if "meta" in row:
            row["meta"] = dict(row["meta"])
        rows.append(row)
    connection.execute(insert(table), rows)


def copy_rows(connection: Connection, source: int, target: int, *, but: int) -> None:
    """The articles and the pairs, less the pair at the position `but`."""
    for table, skipped in ((pairs, but), (articles, -1)):
        kept = (table.c.dataset_id == source, table.c.position != skipped)
        copy_rows_with(connection, table, {"dataset_id": literal(target)}, *kept)


def newest(connection: Connection, name: str) -> Dataset:
    """The version that a correction builds on."""
    if versions := visible(connection, name=name):
        return max(versions, key=lambda dataset: dataset.version)
    raise DisqError(f"The dataset {name} has been deleted.")


def pair_at(connection: Connection, dataset_id: int, position: int) -> Pair:
    query = select(pairs).filter_by(dataset_id=dataset_id, position=position)
    return pair_from(connection.execute(query).one())


def counterpart(connection: Connection, dataset_id: int, pair: Pair) -> tuple[int, Pair] | None:
    """The pair with the same sentences, and its position. Of several, the one with the same id."""
    same_text = {"dataset_id": dataset_id, "sentence1": pair.sentence1, "sentence2": pair.sentence2}
    query = select(pairs).filter_by(**same_text)
    # The id is indexed, and the sentences are not.
    row = connection.execute(query.filter_by(key=pair.id)).first()
    row = row or connection.execute(query.order_by(pairs.c.position).limit(1)).first()
    return (row.position, pair_from(row)) if row else None


def set_marks(connection: Connection, dataset_id: int, position: int, marks: Sequence[Any]) -> None:
    place = {"dataset_id": dataset_id, "position": position}
    change_rows(connection, pairs, place, marks=list(marks) or None)


def read_marked(connection: Connection, dataset_id: int) -> list[Pair]:
    """The pairs on which gold was set here."""
    query = select(pairs).where(pairs.c.dataset_id == dataset_id, pairs.c.marks.is_not(None))
    return [pair_from(row) for row in connection.execute(query.order_by(pairs.c.position))]


def hold_marks(
    connection: Connection, dataset_id: int, positions: Collection[int]
) -> dict[int, tuple[Any, ...]]:
    """By position. Nobody changes them until this transaction ends."""
    query = select(pairs.c.position, pairs.c.marks).filter_by(dataset_id=dataset_id)
    query = query.where(pairs.c.position.between(min(positions), max(positions)))
    rows = connection.execute(query.order_by(pairs.c.position).with_for_update(read=True))
    return {row.position: tuple(row.marks or ()) for row in rows}


def moves(source: int, target: int, also: Sequence[str] = ()) -> Subquery:
    """The `old` and the `new` position of each pair that two versions have alike."""
    old, new = pairs.alias(), pairs.alias()
    names = ("key", "sentence1", "sentence2")
    same = [old.c[name] == new.c[name] for name in names] + [
        cast(old.c[name], Text).is_not_distinct_from(cast(new.c[name], Text))
        for name in ("events", "salient", *also)
    ]
    query = select(old.c.position.label("old"), new.c.position.label("new"))
    return query.where(old.c.dataset_id == source, new.c.dataset_id == target, *same).subquery()


def unchanged(connection: Connection, source: int, target: int) -> list[int]:
    """The positions at which two versions have the same pair, with the same events and gold."""
    moved = moves(source, target, also=("sense", "doc", "meta"))
    return list(connection.scalars(select(moved.c.old).where(moved.c.old == moved.c.new)))


def event_from(record: dict[str, Any]) -> Event:
    spans: dict[str, Any] = {
        "ranges": tuple(map(tuple, record["ranges"])),
        "predicate": tuple(record["predicate"]),
    }
    return Event(**record | spans)


def pair_from(row: Row[Any]) -> Pair:
    return Pair(
        id=row.key,
        sentence1=row.sentence1,
        sentence2=row.sentence2,
        sense=row.sense,
        doc=row.doc,
        meta=row.meta,
        events=tuple(map(event_from, row.events)),
        salient=tuple((first, second) for first, second in row.salient),
        marks=tuple(row.marks or ()),
    )


def _rows(
    connection: Connection, table: Table, dataset_id: int, **where: str
) -> Iterator[Row[Any]]:
    query = select(table).filter_by(dataset_id=dataset_id, **where).order_by(table.c.position)
    yield from connection.execute(query.execution_options(yield_per=1000))


def read_pairs(connection: Connection, dataset_id: int) -> Iterator[Pair]:
    return map(pair_from, _rows(connection, pairs, dataset_id))


def read_rows(connection: Connection, dataset_id: int) -> Rows:
    """Its pairs' documents and senses."""
    query = select(pairs.c.doc, pairs.c.sense).filter_by(dataset_id=dataset_id)
    docs, senses = map(Column.of, read_columns(connection, query.order_by(pairs.c.position)))
    return Rows(positions=np.arange(len(docs.codes)), docs=docs, senses=senses)


def read_metas(connection: Connection, dataset_id: int) -> list[dict[str, Any]]:
    query = select(cast(pairs.c.meta, Text)).where(pairs.c.dataset_id == dataset_id)
    (texts,) = read_columns(connection, query.order_by(pairs.c.position))
    return list(json.loads(f"[{','.join(texts)}]"))


def read_questions(connection: Connection, dataset_id: int) -> list[AnchorQuestion]:
    return [
        AnchorQuestion(
            id=row.key,
            article=row.article,
            text=row.text,
            anchor=row.anchor,
            answers=tuple(row.answers),
            fault=row.fault,
            meta=row.meta,
        )
        for row in _rows(connection, questions, dataset_id)
    ]


def read_articles(connection: Connection, dataset_id: int, key: str | None = None) -> list[Article]:
    rows = _rows(connection, articles, dataset_id, **({} if key is None else {"key": key}))
    return [Article(id=row.key, sentences=tuple(row.sentences)) for row in rows]


def count_articles(connection: Connection, dataset_id: int) -> int:
    return connection.scalar(select(func.count()).where(articles.c.dataset_id == dataset_id)) or 0


def with_articles(connection: Connection) -> set[int]:
    return set(connection.scalars(select(articles.c.dataset_id).where(articles.c.position == 0)))


def count_senses(connection: Connection, dataset_id: int) -> dict[str, int]:
    query = (
        select(pairs.c.sense, func.count())
        .where(pairs.c.dataset_id == dataset_id, pairs.c.sense.is_not(None))
        .group_by(pairs.c.sense)
    )
    return dict(sorted((row[0], row[1]) for row in connection.execute(query)))
