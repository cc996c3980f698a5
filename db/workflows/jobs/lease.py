"""Holding a job while it is worked on."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

from db.store import jobs
from db.store.database import Database
from db.store.runs import FAILED
from disq_core.errors import DisqError

HEARTBEAT_SECONDS = jobs.LEASE_SECONDS / 5


class JobLostError(Exception):
    """The job was cancelled, deleted or taken over."""


@dataclass(frozen=True)
class Lease:
    database: Database
    run_id: int
    worker: str

    @contextmanager
    def write(self, **values: Any) -> Iterator[Connection]:
        """A transaction that renews the lease and sets `values`, if the job is still held."""
        with self.database.write() as connection:
            if not jobs.hold(connection, self.run_id, self.worker, **values):
                raise JobLostError
            yield connection

    def tell(self, **values: Any) -> None:
        with self.write(**values):
            pass

    @contextmanager
    def held(self, *, if_stopped: str) -> Iterator["Lease"]:
        """Keeps the job alive from a thread, and records how the work on it ended."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(HEARTBEAT_SECONDS):
                with suppress(DisqError, JobLostError):
                    self.tell()

        threading.Thread(target=beat, daemon=True).start()
        try:
            with suppress(JobLostError):
                yield self
        except BaseException as error:
            message = f"An unexpected error ended the run: {error!r}"[:1000]
            message = str(error) if isinstance(error, DisqError) else message
            ending = (FAILED, message) if isinstance(error, Exception) else (if_stopped, "")
            with suppress(DisqError, JobLostError):
                self.tell(state=ending[0], message=ending[1], fraction=None)
            raise
        finally:
            over.set()
