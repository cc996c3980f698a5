"""Simple statements, built once for each shape.

Building a statement costs several times what running it does, and twenty of them lie between a
rater's key and their next item.
"""

from collections.abc import Mapping
from functools import cache
from typing import Any

from sqlalchemy import Connection, CursorResult, Table, bindparam, insert, select, update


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


@cache
def _select(table: Table, names: tuple[str, ...]) -> Any:
    return select(table).where(*(table.c[name] == bindparam(name) for name in names))


@cache
def _insert(table: Table) -> Any:
    return insert(table).returning(next(iter(table.primary_key)))


@cache
def _update(table: Table, names: tuple[str, ...]) -> Any:
    return update(table).where(*(table.c[name] == bindparam(f"where_{name}") for name in names))
