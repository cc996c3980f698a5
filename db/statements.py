"""Statements that fit any table.

The simplest are built once for each shape: that costs several times what running them does, and
twenty of them lie between a rater's key and their next item.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    CursorResult,
    Select,
    Table,
    bindparam,
    insert,
    select,
    update,
)

_VALUES_A_STATEMENT = _ROWS_A_BATCH = 500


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


def read_batches(connection: Connection, query: Select[Any]) -> Iterator[list[Sequence[Any]]]:
    """The columns of some rows at a time, as the driver gives them, and so not for JSON.

    Making 100,000 `Row`s would double the time, and so would holding all their bytes at once.
    """
    with connection.execute(query) as result:
        while rows := result.cursor.fetchmany(_ROWS_A_BATCH):
            yield list(zip(*rows, strict=True))


def read_columns(connection: Connection, query: Select[Any]) -> list[list[Any]]:
    columns: list[list[Any]] = [[] for _ in query.selected_columns]
    for batch in read_batches(connection, query):
        for column, values in zip(columns, batch, strict=True):
            column.extend(values)
    return columns


@cache
def _select(table: Table, names: tuple[str, ...]) -> Any:
    return select(table).where(*(table.c[name] == bindparam(name) for name in names))


@cache
def _insert(table: Table) -> Any:
    return insert(table).returning(next(iter(table.primary_key)))


@cache
def _update(table: Table, names: tuple[str, ...]) -> Any:
    return update(table).where(*(table.c[name] == bindparam(f"where_{name}") for name in names))


def in_chunks(column: ColumnElement[Any], values: Iterable[Any]) -> Iterator[ColumnElement[bool]]:
    """Conditions that together say `column IN values`. A statement takes only so many values."""
    wanted = list(values)
    for start in range(0, len(wanted), _VALUES_A_STATEMENT):
        yield column.in_(wanted[start : start + _VALUES_A_STATEMENT])


def copy_rows_with(
    connection: Connection, table: Table, changed: Mapping[str, Any], *which: ColumnElement[bool]
) -> None:
    """Adds a copy of these rows, with other values or expressions in the `changed` columns."""
    copies = select(*(changed.get(column.name, column) for column in table.c)).where(*which)
    connection.execute(insert(table).from_select(list(table.c), copies))
