"""The pairs and links that an owner has starred, with their notes."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, literal, select

from db.datasets import counterpart, moves, pair_from
from db.runs import Run
from db.schema import pairs, stars
from db.statements import change_rows, copy_rows_with


class Star(NamedTuple):
    """`link` is as `link_name` gives it, or empty for the whole pair."""

    position: int
    link: str
    note: str


def read(connection: Connection, run_id: int, **where: int) -> list[Star]:
    """In the order in which they were starred."""
    query = select(stars.c.position, stars.c.link, stars.c.note).filter_by(run_id=run_id, **where)
    return [Star(*row) for row in connection.execute(query.order_by(stars.c.created_at))]


def put(connection: Connection, run_id: int, position: int, link: str, note: str | None) -> None:
    """With no `note`, one that it has already is kept."""
    key = {"run_id": run_id, "position": position, "link": link}
    if connection.scalar(select(stars.c.note).filter_by(**key)) is None:
        connection.execute(insert(stars), key | {"note": note or "", "created_at": time.time()})
    elif note is not None:
        change_rows(connection, stars, key, note=note)


def remove(connection: Connection, run_id: int, position: int, link: str) -> None:
    connection.execute(delete(stars).filter_by(run_id=run_id, position=position, link=link))


def carry(connection: Connection, source: Run, target: Run) -> None:
    """A corrected pair's links may be gone, so its own star takes their notes."""
    moved = moves(source.dataset_id, target.dataset_id)
    new_place = {"run_id": literal(target.id), "position": moved.c.new}
    alike = (stars.c.run_id == source.id, stars.c.position == moved.c.old)
    copy_rows_with(connection, stars, new_place, *alike)
    changed = select(pairs).where(
        pairs.c.dataset_id == source.dataset_id,
        pairs.c.position.in_(select(stars.c.position).filter_by(run_id=source.id)),
        pairs.c.position.not_in(select(moved.c.old)),
    )
    for row in connection.execute(changed).all():
        if match := counterpart(connection, target.dataset_id, pair_from(row)):
            words = []
            for star in read(connection, source.id, position=row.position):
                lead = f"(On {star.link}, before a correction) " if star.link else ""
                words += (lead + star.note).split()
            put(connection, target.id, match[0], "", " ".join(words))
