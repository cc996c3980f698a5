"""The pairs and links that an owner has starred, with their notes."""

import time
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, literal, select

from db.store.schema import stars
from db.store.statements import change_rows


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


def copy(connection: Connection, source: int, target: int, *, changed: int) -> None:
    """The links of the `changed` pair may be gone, so its own star takes their notes."""
    columns = [literal(target) if c is stars.c.run_id else c for c in stars.c]
    kept = select(*columns).where(stars.c.run_id == source, stars.c.position != changed)
    connection.execute(insert(stars).from_select(list(stars.c), kept))
    if own := read(connection, source, position=changed):
        notes = (f"(On {s.link}, before a correction) " * bool(s.link) + s.note for s in own)
        put(connection, target, changed, "", " ".join(" ".join(notes).split()))
