"""Simple statements, built once for each shape.

Building a statement costs several times what running it does, and twenty of them lie between a
rater's key and their next item.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, CursorResult, Select, Table, bindparam, insert, select, update


def find_rows(connection: Connection, table: Table, **where: Any) -> CursorResult[Any]:
    return connection.execute(_select(table, tuple(where)), where)


def add_row(connection: Connection, table: Table, row: Mapping[str, Any]) -> Any:
    """Returns the first column of its primary key."""
    return connection.execute(_insert(table), row).scalar_one()


def change_rows(
    connection: Connection, table: Table, where: Mapping[str, Any], **values: Any
) -> int:
    """Returns how many there were."""
    keys = {f"where_{name}": value for name, value in where.items()}
    return connection.execute(_update(table, tuple(where)), keys | values).rowcount


def read_columns(connection: Connection, query: Select[Any]) -> list[Sequence[Any]]:
    """As the driver gives them, so not for JSON: making 100,000 `Row`s would double the time."""
    with connection.execute(query) as result:
        rows = result.cursor.fetchall()
    return [list(map(itemgetter(n), rows)) for n in range(len(query.selected_columns))]


@cache
def _select(table: Table, names: tuple[str, ...]) -> Any:
    return select(table).where(*(table.c[name] == bindparam(name) for name in names))


@cache
def _insert(table: Table) -> Any:
    return insert(table).returning(next(iter(table.primary_key)))


@cache
def _update(table: Table, names: tuple[str, ...]) -> Any:
    return update(table).where(*(table.c[name] == bindparam(f"where_{name}") for name in names))
