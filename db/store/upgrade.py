"""Bringing a database to this release's format."""

import time
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from db.store.database import Database
from disq_core.errors import DisqError

MIGRATIONS = Path(__file__).parent / "migrations"


def create_or_upgrade(database: Database) -> None:
    """An older SQLite file is copied aside first. A newer database is refused, untouched."""
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        found = _version(database, connection)
    if found == known[-1]:
        return
    if found is not None and found not in known:
        raise DisqError(
            f"The database {database} was written by a newer DISQ Studio (format {found}; this "
            f"one knows up to {known[-1]}). Upgrade DISQ Studio to open it."
        )
    if found is not None and database.path:
        database.copy_file(Path(f"{database.path}.format-{found}.{int(time.time())}.backup"))
    # Alembic takes a fifth of a second to import, which most commands can do without.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.write() as connection:
        if not database.path:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('disq-studio'))"))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def _version(database: Database, connection: Connection) -> str | None:
    names = inspect(connection).get_table_names()
    if "disq_format" in names:
        return connection.scalar(text("SELECT version_num FROM disq_format"))
    if names:
        raise DisqError(
            f"The database {database} holds another program's tables. Give DISQ Studio a new "
            "file or an empty database."
        )
    return None
