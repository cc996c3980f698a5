"""Facts about the database as a whole."""

from sqlalchemy import Connection, select, update

from db.store.schema import properties

INSTANCE = "instance"
"""A random name for this database."""
ADDRESS = "address"
"""Where its server was last started."""


def get(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(properties.c.value).filter_by(name=name))


def put(connection: Connection, name: str, value: str) -> None:
    connection.execute(update(properties).filter_by(name=name).values(value=value))
