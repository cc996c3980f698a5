"""The one loop that works on a run of any job, under a lease, in a worker or in a command."""

import math
import secrets
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from sqlalchemy import Connection

from db.store import jobs, runs
from db.store.database import Database
from db.store.datasets import Dataset
from db.store.runs import CANCELLED, DONE, FAILED, QUEUED, Run
from db.workflows.access import User
from db.workflows.jobs.contract import Plan, Request
from db.workflows.jobs.queue import create_run, find_job, twins
from db.workflows.jobs.registry import JOBS
from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.models.served.endpoints import concurrency

HEARTBEAT_SECONDS = jobs.LEASE_SECONDS / 5
STEP_SECONDS = 1.5
_LARGEST_STEP = 64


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


def work_on(
    lease: Lease, run: Run, model: Any, *, polite: bool, on_step: Callable[[], None] = lambda: None
) -> None:
    """Does what the run still lacks. A `polite` run steps back for an urgent one.

    A step is committed whole, and can then be cancelled.
    """
    if changed := _changes(run, model):
        raise DisqError(
            f"Run {run.id} cannot go on, as its {' and '.join(changed)}. Start a new run."
        )
    database, size, told, spent = lease.database, 1, 0.0, run.seconds
    job, provenance = JOBS[run.job](database, run, model), run.provenance

    def tell(message: str, fraction: float) -> bool:
        nonlocal told
        if time.monotonic() - told < STEP_SECONDS:
            return False
        told = time.monotonic()
        lease.tell(message=message, fraction=fraction, crashes=0)
        with database.read() as connection:
            return polite and jobs.any_waiting(connection, urgent=True)

    while True:
        with lease.write(message=job.outcome, fraction=None) as connection:
            if provenance is None:
                runs.change(connection, run.id, provenance=(provenance := job.provenance))
            (now,) = runs.find(connection, id=run.id)
            allowed = size if now.pause_at is None else min(size, now.pause_at - now.done)
            batch = job.pending(connection, max(1, allowed))
            state = DONE if not batch else CANCELLED if allowed < 1 else QUEUED
            if state != QUEUED or (polite and jobs.any_waiting(connection, urgent=True)):
                jobs.hold(connection, run.id, lease.worker, state=state)
                return
        began = time.perf_counter()
        found = job.step(batch, tell)
        seconds = time.perf_counter() - began
        with lease.write(crashes=0) as connection:
            asked = job.commit(connection, batch, found)
            runs.change(connection, run.id, seconds=(spent := spent + seconds))
        size = _next_size(run, len(batch), seconds, asked)
        on_step()


def _next_size(run: Run, last: int, seconds: float, asked: int) -> int:
    """However slow a server is, it gets enough to keep its requests busy."""
    least = math.ceil(2 * concurrency() / max(1, asked / last)) if run.endpoint else 1
    return max(least, min(_LARGEST_STEP, 2 * last, int(STEP_SECONDS * last / max(seconds, 1e-9))))


def _changes(run: Run, model: Any) -> list[str]:
    job = JOBS[run.job]
    now = job.identity(model)
    before = run.provenance or now
    return [
        f"{key} {before[key]} is now {now[key]}" for key in job.fixed if before[key] != now[key]
    ]


def run_now(
    user: User,
    dataset: Dataset,
    requests: Sequence[Request],
    *,
    on_download: Progress | None = None,
    on_step: Callable[[Run], None] = lambda _: None,
) -> list[Run]:
    """Runs each in this process. An unfinished run of the same request and weights is resumed."""
    plans = [request.plan(user, dataset) for request in requests]
    model, loaded, done = None, None, []
    for plan in plans:
        how = {"device": plan.device, "endpoint": plan.settings.get("endpoint")}
        if loaded != (plan.probe, plan.model, how):
            # The last model goes before the next one comes.
            model, loaded = None, (plan.probe, plan.model, how)
            model = JOBS[plan.job].load(plan, revision=None, on_progress=on_download, **how)
        done.append(_finish(user, plan, model, on_step))
    return done


def _finish(user: User, plan: Plan, model: Any, on_step: Callable[[Run], None]) -> Run:
    job, worker = JOBS[plan.job], secrets.token_hex(8)
    with user.write() as connection:
        same = [
            r for r in twins(connection, plan) if r.size == plan.size and not _changes(r, model)
        ]
        # A served model's weights are unknown, so its finished runs say nothing of it now.
        finished = [run for run in same if run.done == run.size and not run.endpoint]
        if finished and job.reuses_finished:
            return finished[0]
        begun = [run.id for run in same if run.done < run.size]
        run_id = begun[0] if begun else create_run(connection, plan)
        jobs.enqueue(connection, run_id, device=plan.device)
        jobs.take(connection, run_id, worker)
    now = partial(find_job, user, run_id)
    with Lease(user.database, run_id, worker).held(if_stopped=CANCELLED) as lease:
        work_on(lease, now(), model, polite=False, on_step=lambda: on_step(now()))
    if (run := now()).done < run.size:
        raise DisqError(
            f"Run {run.id} was cancelled or taken over after {run.done} of {run.size} {job.unit}s. "
            "The same command resumes it."
        )
    return run
