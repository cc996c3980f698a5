"""What models gave for an input, by a digest of the model and the input.

A row with an empty value is a claim: its run is asking the model that input now.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select, update

from db import jobs, properties
from db.schema import replies, runs
from db.statements import in_chunks

_CLAIM = b""


class Stored(NamedTuple):
    run_id: int
    value: bytes


def find(
    connection: Connection, keys: Collection[bytes], since: int, run_id: int = 0
) -> dict[bytes, Stored]:
    """In the run `run_id`, else in the newest from the run `since` on."""
    of_run = replies.c.run_id == run_id
    query = select(replies).where(of_run | (replies.c.run_id >= since), replies.c.value != _CLAIM)
    return {
        row.key: Stored(row.run_id, row.value)
        for among in in_chunks(replies.c.key, keys)
        for row in connection.execute(query.where(among).order_by(of_run, replies.c.run_id))
    }


def claim(
    connection: Connection, run_id: int, keys: Collection[bytes], since: int
) -> tuple[dict[bytes, Stored], list[bytes]]:
    """The replies that are stored, and the keys that are now this run's to ask.

    The rest are claimed already. The run gets a copy of each reply, which outlives its source.
    """
    properties.lock(connection)
    stored = find(connection, keys, since, run_id)
    missing = [key for key in keys if key not in stored]
    others = (replies.c.run_id >= since) & replies.c.run_id.in_(jobs.at_work(connection))
    claims = select(replies.c.key).where(others | (replies.c.run_id == run_id))
    taken = set[bytes]()
    for among in in_chunks(replies.c.key, missing):
        taken.update(connection.scalars(claims.where(among)))
    claimed = [key for key in missing if key not in taken]
    copies = {key: reply.value for key, reply in stored.items() if reply.run_id != run_id}
    if copies or claimed:
        add(connection, run_id, copies | dict.fromkeys(claimed, _CLAIM), {})
    return stored, claimed


def release(connection: Connection, run_id: int, keys: Collection[bytes] | None = None) -> None:
    """Gives up the run's claims on these keys, or on all."""
    claims = delete(replies).filter_by(run_id=run_id, value=_CLAIM)
    if keys is None:
        connection.execute(claims)
    for among in in_chunks(replies.c.key, keys or ()):
        connection.execute(claims.where(among))


def add(
    connection: Connection, run_id: int, new: Mapping[bytes, bytes], used: Mapping[str, int]
) -> None:
    """`used` has a server's `prompt` and `completion` tokens. A run that is gone takes nothing."""
    more = {f"{p}_tokens": runs.c[f"{p}_tokens"] + used.get(p, 0) for p in ("prompt", "completion")}
    # This also locks the run's row, so that no two threads add one key.
    if connection.execute(update(runs).filter_by(id=run_id).values(more)).rowcount and new:
        for among in in_chunks(replies.c.key, new):
            connection.execute(delete(replies).filter_by(run_id=run_id).where(among))
        rows = [{"run_id": run_id, "key": key, "value": value} for key, value in new.items()]
        connection.execute(insert(replies), rows)
