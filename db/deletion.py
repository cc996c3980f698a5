"""Deleting large things without keeping raters waiting.

One short transaction hides a dataset or a run, and many more clear its rows. What a killed process
leaves half cleared stays hidden, and the next deletion or import finishes it.
"""

import time

from sqlalchemy import Connection, Table, delete, exists, select, update

from db.database import Database
from db.datasets import OF_STUDIES
from db.schema import (
    anchorings,
    articles,
    datasets,
    jobs,
    pairs,
    predictions,
    questions,
    replies,
    results,
    runs,
)

ROWS = 500
# A hidden dataset that is younger may be an import that is still going on.
ABANDONED_SECONDS = 6 * 3600


def hide_run(connection: Connection, run_id: int) -> None:
    """A run with no job is in no list, and its worker stops."""
    connection.execute(delete(jobs).where(jobs.c.run_id == run_id))


def hide_dataset(connection: Connection, dataset_id: int) -> None:
    of_dataset = select(runs.c.id).where(runs.c.dataset_id == dataset_id)
    connection.execute(delete(jobs).where(jobs.c.run_id.in_(of_dataset)))
    connection.execute(update(datasets).filter_by(id=dataset_id).values(name=None, created_at=0))


def clear_hidden(database: Database) -> None:
    jobless = select(runs.c.id).where(~exists().where(jobs.c.run_id == runs.c.id))
    abandoned = select(datasets.c.id).where(
        datasets.c.kind != OF_STUDIES,
        datasets.c.name.is_(None),
        datasets.c.created_at < time.time() - ABANDONED_SECONDS,
    )
    for table, hidden, key, parts in (
        (runs, jobless, "run_id", (results, predictions, anchorings, replies)),
        (datasets, abandoned, "dataset_id", (pairs, articles, questions)),
    ):
        with database.read() as connection:
            ids = list(connection.scalars(hidden))
        for number in ids:
            for part in parts:
                _clear(database, part, {key: number})
            with database.write() as connection:
                connection.execute(delete(table).filter_by(id=number))


def _clear(database: Database, table: Table, whose: dict[str, int]) -> None:
    place = table.primary_key.columns[1]
    first = select(place).filter_by(**whose).order_by(place).limit(ROWS)
    while True:
        with database.write() as connection:
            positions = connection.scalars(first).all()
            if not positions:
                return
            in_batch = place <= positions[-1]
            connection.execute(delete(table).filter_by(**whose).where(in_batch))
        database.let_others_write()
