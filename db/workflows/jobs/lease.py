"""Holding a job while it is worked on."""

import threading
from contextlib import suppress
from types import TracebackType
from typing import Any

from db.store import jobs
from db.store.database import Database
from db.store.runs import FAILED
from disq_core.errors import DisqError

HEARTBEAT_SECONDS = jobs.LEASE_SECONDS / 5


class JobLostError(Exception):
    """The job was cancelled, deleted or taken over."""


class Lease:
    """Keeps a job alive from a thread, and records how the work on it ended."""

    def __init__(self, database: Database, run_id: int, worker: str, *, if_stopped: str) -> None:
        self.database, self.run_id, self.worker = database, run_id, worker
        self._if_stopped = if_stopped
        self._over = threading.Event()

    def tell(self, **values: Any) -> None:
        with self.database.write() as connection:
            if not jobs.hold(connection, self.run_id, self.worker, **values):
                raise JobLostError

    def _beat(self) -> None:
        while not self._over.wait(HEARTBEAT_SECONDS):
            with suppress(DisqError, JobLostError):
                self.tell()

    def __enter__(self) -> "Lease":
        threading.Thread(target=self._beat, daemon=True).start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> bool:
        self._over.set()
        with suppress(DisqError, JobLostError):
            if isinstance(error, DisqError):
                self.tell(state=FAILED, message=str(error), fraction=None)
            elif isinstance(error, Exception):
                message = f"An unexpected error ended the run: {error!r}"[:1000]
                self.tell(state=FAILED, message=message, fraction=None)
            elif error is not None:
                self.tell(state=self._if_stopped, message="", fraction=None)
        return isinstance(error, JobLostError)
