"""Bringing a database to this release's format."""

import time
from contextlib import suppress
from glob import escape
from pathlib import Path

from sqlalchemy import Connection, inspect, text

from db.database import Database
from disq_core.errors import DisqError
from disq_core.folders import PRIVATE_FILE, PRIVATE_FOLDER, atomic_write, data_folder

MIGRATIONS = Path(__file__).parent / "migrations"


def create_or_upgrade(database: Database) -> None:
    """An older SQLite file is copied aside first. A newer database is refused, untouched."""
    known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
    with database.read() as connection:
        version = _version(database, connection)
    if version == known[-1]:
        return
    if version is not None and version not in known:
        raise DisqError(
            f"The database {database} was written by a newer DISQ Studio (format {version}; this "
            f"one knows up to {known[-1]}). Upgrade DISQ Studio to open it."
        )
    if version is None and database.path and database.path.suffix == ".backup":
        raise DisqError(f"The backup {database} is empty, or was cut short. Use another one.")
    # Alembic takes a fifth of a second to import, which most commands can do without.
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with database.write() as connection:
        if not database.path:
            connection.execute(text("SELECT pg_advisory_xact_lock(hashtext('disq-studio'))"))
        elif _version(database, connection) == version:
            # Under the write lock, so the copy is never of what another process has upgraded.
            _keep_private(database.path)
            if version is not None:
                _copy_aside(database, database.path, version)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def _keep_private(path: Path) -> None:
    """The file, SQLite's two beside it and its backups; and a data folder that holds no more."""
    endings = ("", "-wal", "-shm", ".format-*.backup")
    files = {file for ending in endings for file in path.parent.glob(escape(path.name) + ending)}
    # They may belong to another account, or lie on a disk that has no permissions.
    with suppress(OSError):
        for file in files:
            file.chmod(PRIVATE_FILE)
        if path.parent == data_folder().resolve() and files == set(path.parent.iterdir()):
            path.parent.chmod(PRIVATE_FOLDER)


def _copy_aside(database: Database, path: Path, version: str) -> None:
    for left_by_a_kill in path.parent.glob(f".{escape(path.name)}.format-*.partial*"):
        left_by_a_kill.unlink()
    target = Path(f"{path}.format-{version}.{int(time.time())}.backup")
    with atomic_write(target, private=True) as partial:
        database.copy_file(partial)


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
