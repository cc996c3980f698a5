"""A consistent copy of the database, taken while others write to it."""

from pathlib import Path

from sqlalchemy import insert, select

from db import schema
from db.database import Database
from db.upgrade import create_or_upgrade
from disq_core.errors import DisqError
from disq_core.folders import atomic_write


def back_up(database: Database, target: Path) -> None:
    """The copy is a SQLite file whatever the source, so `--db FILE` opens it."""
    if target.exists():
        raise DisqError(f"{target} exists, and a backup never replaces a file. Choose a new name.")
    with atomic_write(target, private=True) as partial:
        if database.path:
            database.copy_file(partial)
        else:
            _copy_rows(database, partial)


def _copy_rows(database: Database, target: Path) -> None:
    copy = Database(target)
    try:
        create_or_upgrade(copy)
        with database.read() as source, copy.write() as destination:
            destination.execute(schema.properties.delete())
            destination.execute(schema.people.delete())
            for table in schema.metadata.sorted_tables:
                rows = source.execute(select(table).execution_options(yield_per=2000))
                for chunk in rows.mappings().partitions():
                    destination.execute(insert(table), [dict(row) for row in chunk])
    finally:
        copy.engine.dispose()
