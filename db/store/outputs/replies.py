"""What models gave for an input, by a digest of the model and the input."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, insert, literal, select, update

from db.store.schema import replies, runs

_KEYS_A_QUERY = 500
_NO_RUN = 2**31 - 1


class Stored(NamedTuple):
    run_id: int
    value: bytes


def find(
    connection: Connection, keys: Collection[bytes], since: int, own: int = 0
) -> dict[bytes, Stored]:
    """In the run `own`, else in the newest from the run `since` on."""
    found, wanted = dict[bytes, Stored](), list(keys)
    mine = replies.c.run_id == own
    query = (
        select(replies).where(mine | (replies.c.run_id >= since)).order_by(mine, replies.c.run_id)
    )
    for start in range(0, len(wanted), _KEYS_A_QUERY):
        some = query.where(replies.c.key.in_(wanted[start : start + _KEYS_A_QUERY]))
        found |= {row.key: Stored(row.run_id, row.value) for row in connection.execute(some)}
    return found


def add(
    connection: Connection, run_id: int, new: Mapping[bytes, bytes], used: Mapping[str, int]
) -> None:
    """`used` has a server's `prompt` and `completion` tokens. A run that is gone takes nothing."""
    more = {f"{p}_tokens": runs.c[f"{p}_tokens"] + used.get(p, 0) for p in ("prompt", "completion")}
    # This also locks the run's row, so that no two threads add one key.
    if connection.execute(update(runs).filter_by(id=run_id).values(more)).rowcount:
        known = find(connection, new, _NO_RUN, run_id)
        rows = [{"run_id": run_id, "key": k, "value": v} for k, v in new.items() if k not in known]
        if rows:
            connection.execute(insert(replies), rows)


def copy(connection: Connection, source: int, target: int) -> None:
    kept = select(literal(target), replies.c.key, replies.c.value).where(replies.c.run_id == source)
    own = select(replies.c.key).filter_by(run_id=target)
    new = kept.where(replies.c.key.not_in(own))
    connection.execute(insert(replies).from_select(list(replies.c), new))
