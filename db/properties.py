"""Facts about the database as a whole."""

from sqlalchemy import Connection, insert, select, update

from db.schema import properties

INSTANCE = "instance"
"""A random name for this database."""
ADDRESS = "address"
"""Where its server was last started."""
GOLD_EDITION = "gold edition"
"""With a dataset's id after it. It changes with the gold, so that figures are made anew."""
TRAINED = "trained"
"""The folders of the finders that were trained on it, as a JSON list."""


def get(connection: Connection, name: str) -> str | None:
    return connection.scalar(select(properties.c.value).filter_by(name=name))


def put(connection: Connection, name: str, value: str) -> None:
    lock(connection)
    if not connection.execute(update(properties).filter_by(name=name).values(value=value)).rowcount:
        connection.execute(insert(properties).values(name=name, value=value))


def lock(connection: Connection) -> None:
    """Transactions that look for a row, and add it if it is missing, take turns from here on."""
    connection.execute(select(properties).filter_by(name=INSTANCE).with_for_update())
