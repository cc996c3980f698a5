"""The connection to SQLite or PostgreSQL, and the one way to write to either."""

import json
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from disq_core.errors import DisqError
from disq_core.folders import PRIVATE_FILE, PRIVATE_FOLDER, data_folder

BUSY_SECONDS = 30
_OPTIONS: dict[str, Any] = {
    "json_serializer": partial(json.dumps, separators=(",", ":")),
    "pool_size": 5,
    "max_overflow": 15,
    "pool_timeout": 2 * BUSY_SECONDS,
    "hide_parameters": True,
}
_ADVICE = {
    "locked": "Another program is writing to it; close that program and try again.",
    "full": "Free some disk space and try again.",
    "I/O error": "Check that there is disk space left, and that the file is on a local disk.",
    "malformed": "Restore it from a backup.",
    "not a database": "Name another file with --db or DISQ_DB.",
    "readonly": "Check the permissions of the file and its folder.",
    "unable to open": "Check the path, and the permissions of the file and its folder.",
    "connection": "Check that the server is running, and the URL's host, user and password.",
}


class StorageError(DisqError):
    """Its message says where the database is, which is for the owner alone; `cause` does not."""

    cause = ""


class Database:
    """`location` is a path or a PostgreSQL URL; by default `DISQ_DB`, else the user's own file."""

    def __init__(self, location: str | Path | None = None, *, create: bool = True) -> None:
        location = str(location or os.environ.get("DISQ_DB") or data_folder() / "disq.db")
        self.path: Path | None = None
        if "://" in location and not location.startswith("sqlite:///"):
            self.engine = _postgresql(location)
            self.location = location
        else:
            self.path = Path(location.removeprefix("sqlite:///")).expanduser().resolve()
            if not (create or self.path.exists()):
                raise StorageError(f"There is no database at {self.path}.")
            self.engine = _sqlite(self.path)
            self.location = str(self.path)
        # Writers queue here, with no time limit. SQLite's own waiting only polls, and on
        # PostgreSQL a crowd waiting for one study would take every connection.
        self._turn = threading.Semaphore(1 if self.path else 4)

    def __str__(self) -> str:
        return str(self.path or self.engine.url.set(drivername="postgresql", query={}))

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view, which blocks nobody."""
        with self._explained("read"), self.engine.connect() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends."""
        with self._explained("written"), self._turn, self.engine.begin() as connection:
            if self.path:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # Every write goes by an index. A plan made while a table was empty would not.
                connection.exec_driver_sql("SET LOCAL enable_seqscan = off; SET LOCAL jit = off")
            yield connection

    def let_others_write(self) -> None:
        """A pause between the chunks of a long write, as SQLite's waiters only poll."""
        if self.path:
            time.sleep(0.02)

    def copy_file(self, target: Path) -> None:
        """SQLite's online backup, in one step so that writers cannot make it start over."""
        with (
            self._explained(f"copied to {target.parent}"),
            closing(sqlite3.connect(self.location, timeout=BUSY_SECONDS)) as source,
            closing(sqlite3.connect(target)) as copy,
        ):
            source.backup(copy)

    @contextmanager
    def _explained(self, verb: str) -> Iterator[None]:
        try:
            yield
        except (IntegrityError, ProgrammingError):
            raise
        except (DBAPIError, sqlite3.DatabaseError) as error:
            cause = str(getattr(error, "orig", error)).strip().splitlines()[0].rstrip(".")
            advice = next((text for word, text in _ADVICE.items() if word in cause), "")
            message = f"The database {self} could not be {verb}: {cause}. {advice}"
            fault = StorageError(message.strip())
            # PostgreSQL's own words may name its host.
            fault.cause = cause if self.path else "the database server did not take the request"
            raise fault from error


def _sqlite(path: Path) -> Engine:
    try:
        path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    except OSError as error:
        raise DisqError(f"The folder {path.parent} could not be made: {error.strerror}.") from error
    # SQLite gives its -wal and -shm files the permissions of this one, and explains any failure.
    with suppress(OSError):
        path.touch(PRIVATE_FILE, exist_ok=False)
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        # The driver starts no transactions of its own, so that `read` and `write` choose theirs.
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        **_OPTIONS,
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: Any) -> None:
        for pragma in (
            "journal_mode=WAL",
            "foreign_keys=ON",
            "synchronous=FULL",
            "secure_delete=ON",
        ):
            connection.execute(f"PRAGMA {pragma}")
        # SQLite's own lower() knows ASCII only, so a search for "É" would miss "é".
        connection.create_function(
            "lower", 1, lambda text: text and text.lower(), deterministic=True
        )

    return engine


def _postgresql(location: str) -> Engine:
    try:
        url = make_url(location)
    except (ArgumentError, ValueError) as error:
        raise DisqError("The database URL must look like postgresql://user@host/name.") from error
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise DisqError(
            f"A {url.get_backend_name()} database cannot be used. Give the path of a SQLite file, "
            "or a URL that starts with postgresql://."
        )
    try:
        return create_engine(
            url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, **_OPTIONS
        )
    except ImportError as error:
        raise DisqError('PostgreSQL needs its driver: pip install "psycopg[binary]"') from error
