"""Opening a database, and bringing what it holds up to this release."""

import gc
from pathlib import Path

from db.store.database import Database
from db.store.upgrade import create_or_upgrade
from db.workflows.runs.tallies import refresh_tallies


def open_database(location: str | Path | None = None) -> Database:
    # A large study is millions of small objects. At its usual pace, the collector would spend a
    # quarter of a report's time looking them over.
    gc.set_threshold(100_000, 20, 100)
    database = Database(location)
    create_or_upgrade(database)
    refresh_tallies(database)
    return database
