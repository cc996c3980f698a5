"""How large a job's steps are, and how many are under way at once."""

import math
import sys
import threading
import time
from collections import deque
from contextvars import copy_context
from multiprocessing.pool import AsyncResult, ThreadPool
from typing import Any

from sqlalchemy import Connection

from disq_core.models.served.endpoints import concurrency
from disq_core.models.stopping import GRACE_SECONDS
from disq_workflows.jobs.contract import Job, Tell

STEP_SECONDS = 1.5
_LARGEST_STEP = 64
_GPU_QUESTIONS = 512
# A step is committed whole, so an urgent pair waits no longer than this for a full batch.
_LONGEST_SECONDS = 30
_AT_ONCE = 3
_STOP_SECONDS = 2 * GRACE_SECONDS
# A thread lets go of the interpreter at each kernel or socket call, and would wait 5 ms for it.
_SWITCH_SECONDS = 1e-4


def _full_batch(job: Job) -> int:
    """How many questions keep the model busy; none on a CPU, which our own work would only slow."""
    if job.run.endpoint:
        return 2 * concurrency()
    return 0 if job.provenance.device in ("", "cpu") else _GPU_QUESTIONS


class Steps:
    """While a GPU or a server works on one batch, the next are parsed and the last is stored."""

    def __init__(self, job: Job, tell: Tell, stop: threading.Event) -> None:
        self._stop = stop
        self._job, self._tell, self._full = job, tell, _full_batch(job)
        # torch does not promise that MPS can be used from two threads.
        overlaps = job.overlaps and self._full and job.provenance.device != "mps"
        self._pool = ThreadPool(_AT_ONCE) if overlaps else None
        self._begun: deque[tuple[Any, AsyncResult[Any] | None]] = deque()
        self._size, self._at_once, self._since = 1, 1, time.perf_counter()
        self._switch = sys.getswitchinterval()
        if self._pool:
            sys.setswitchinterval(_SWITCH_SECONDS)

    def __len__(self) -> int:
        return len(self._begun)

    def take(self, connection: Connection, most: float) -> None:
        """Begins more steps, up to `most` units under way."""
        while len(self) < self._at_once:
            room = most - sum(len(batch) for batch, _ in self._begun)
            if room < 1 or not (batch := self._job.pending(connection, int(min(room, self._size)))):
                return
            call = (self._job.step, batch, self._tell)
            begun = self._pool.apply_async(copy_context().run, call) if self._pool else None
            self._begun.append((batch, begun))

    def finish_one(self) -> tuple[Any, Any, float]:
        """The oldest batch, its result, and the seconds since the one before it."""
        batch, begun = self._begun[0]
        result = begun.get() if begun else self._job.step(batch, self._tell)
        self._begun.popleft()
        before, self._since = self._since, time.perf_counter()
        return batch, result, self._since - before

    def pace(self, units: int, seconds: float, asked: int) -> None:
        """However slow the model is, it gets enough for a full batch."""
        unit_seconds = max(seconds, 1e-9) / units
        full = math.ceil(self._full / max(1, asked / units))
        if not self._job.run.endpoint:
            full = min(full, _LARGEST_STEP, int(_LONGEST_SECONDS / unit_seconds))
        self._size = max(1, full, min(_LARGEST_STEP, 2 * units, int(STEP_SECONDS / unit_seconds)))
        self._at_once = _AT_ONCE if self._pool else 1

    def close(self) -> None:
        """Waits a moment for the replies that are on their way, which are paid for."""
        sys.setswitchinterval(self._switch)
        self._stop.set()
        deadline = time.monotonic() + _STOP_SECONDS
        for _, begun in self._begun:
            if begun:
                begun.wait(max(0, deadline - time.monotonic()))
        if self._job.cache:
            self._job.cache.close()
        if self._pool:
            self._pool.close()
