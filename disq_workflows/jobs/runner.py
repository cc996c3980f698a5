"""The one loop that works on a run of any job, under a lease, in a worker or in a command."""

import math
import secrets
import shlex
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from sqlalchemy import Connection

from db import jobs, properties, runs
from db.database import Database
from db.datasets import Dataset
from db.runs import CANCELLED, DONE, FAILED, QUEUED, Run
from disq_core.errors import DisqError
from disq_core.models.contract import Progress
from disq_core.models.served.endpoints import check_endpoint
from disq_core.models.spec import ModelSpec
from disq_core.models.stopping import StoppedError, stopped_by
from disq_workflows.access import User
from disq_workflows.jobs.confirmations import confirm_endpoint, is_confirmed
from disq_workflows.jobs.contract import Plan
from disq_workflows.jobs.queue import create_run, find_job, twins
from disq_workflows.jobs.registry import JOBS, plan_run
from disq_workflows.jobs.steps import STEP_SECONDS, Steps

_UNKNOWN = "unknown"
"""The revision of a served model in a run of release 0.1."""


@dataclass(frozen=True)
class Lease:
    database: Database
    run_id: int
    worker: str
    stop: threading.Event = field(default_factory=threading.Event)
    """Set once the job is cancelled, deleted or taken over, or the work on it has ended."""

    @contextmanager
    def write(self, **values: Any) -> Iterator[Connection]:
        """A transaction that renews the lease and sets `values`, if the job is still held."""
        with self.database.write() as connection:
            if not jobs.hold(connection, self.run_id, self.worker, **values):
                raise StoppedError
            yield connection

    def tell(self, **values: Any) -> None:
        with self.write(**values):
            pass

    @contextmanager
    def held(self, *, if_stopped: str) -> Iterator["Lease"]:
        """Keeps the job alive from a thread, and records how the work on it ended."""

        def beat() -> None:
            while not self.stop.wait(jobs.HEARTBEAT_SECONDS):
                try:
                    with suppress(DisqError):
                        self.tell()
                except StoppedError:
                    self.stop.set()

        threading.Thread(target=beat, daemon=True).start()
        try:
            with suppress(StoppedError), stopped_by(self.stop):
                yield self
        except BaseException as error:
            state, message = if_stopped, ""
            if isinstance(error, DisqError):
                state, message = FAILED, str(error)
            elif isinstance(error, Exception):
                state, message = FAILED, f"An unexpected error ended the run: {error!r}"[:1000]
            with suppress(DisqError, StoppedError):
                self.tell(state=state, message=message, fraction=None)
            raise
        finally:
            self.stop.set()


def load_model_of(
    database: Database, job: str, spec: ModelSpec, run_id: int | str = "ID", **how: Any
) -> Any:
    """Every job gets its model here, so that none reaches an endpoint that is not confirmed."""
    if spec.endpoint and not is_confirmed(database, spec.endpoint):
        address = check_endpoint(spec.endpoint)
        raise DisqError(
            f"Nothing was sent to {address}, as you have not entered that address for this "
            "database on this machine. If it may have your texts and your key, confirm it where "
            f"the worker runs: disq jobs --resume {run_id} --endpoint {shlex.quote(address)}"
        )
    return JOBS[job].load(spec, **how)


def work_on(
    lease: Lease, run: Run, model: Any, *, polite: bool, on_step: Callable[[], None] = lambda: None
) -> None:
    """Does what the run still lacks. A `polite` run steps back for an urgent one.

    A step is committed whole. A cancel drops the one in hand, but for the replies in the cache.
    """
    if changed := _changes(run, model):
        raise DisqError(
            f"Run {run.id} cannot go on, as its {' and '.join(changed)}. Start a new run."
        )
    database, told_at = lease.database, 0.0
    job = JOBS[run.job](database, run, model)

    def tell(message: str, fraction: float) -> bool:
        nonlocal told_at
        if time.monotonic() - told_at < STEP_SECONDS:
            return False
        told_at = time.monotonic()
        lease.tell(message=message, fraction=fraction, crashes=0)
        with database.read() as connection:
            return polite and jobs.any_waiting(connection, urgent=True)

    with lease.write() as connection:
        if not run.provenance:
            runs.set_provenance(connection, run.id, job.provenance)
        job.resume(connection)
    with closing(Steps(job, tell, lease.stop)) as steps:
        while True:
            with lease.write(message=job.outcome, fraction=None) as connection:
                (now,) = runs.find(connection, id=run.id)
                left = math.inf if now.pause_at is None else now.pause_at - now.done
                if not (polite and jobs.any_waiting(connection, urgent=True)):
                    steps.take(connection, left)
                if not steps:
                    state = CANCELLED if left < 1 else QUEUED
                    state = state if job.pending(connection, 1) else DONE
                    jobs.hold(connection, run.id, lease.worker, state=state)
                    return
            batch, (result, share_reused), seconds = steps.finish_one()
            with lease.write(crashes=0) as connection:
                asked = job.commit(connection, batch, result)
                runs.count_step(connection, run.id, seconds, reused=round(share_reused * asked))
            steps.pace(len(batch), seconds, asked)
            on_step()


def _changes(run: Run, model: Any) -> list[str]:
    job = JOBS[run.job]
    now = job.identity(model).record()
    before = now | run.provenance.record()
    changed = [key for key in job.fixed if before[key] != now[key]]
    if run.parent_id is not None or run.pause_at is not None:
        # A whole matrix and a corrected pair bring their events. They are also done for a run
        # that never learnt which model its server had.
        excused = {"parser", "revision"} if before["revision"] == _UNKNOWN else {"parser"}
        changed = [key for key in changed if key not in excused]
    in_words = {
        "files": "tokenizer, template or config has changed",
        "graded": f"server {'now gives' if now.get('graded') else 'no longer gives'} probabilities",
    }
    if run.endpoint:
        in_words["revision"] = f"server has {now['revision']} in place of {before['revision']}"
    return [in_words.get(key, f"{key} {before[key]} is now {now[key]}") for key in changed]


def run_now(
    user: User,
    dataset: Dataset,
    specs: Sequence[ModelSpec],
    *,
    on_download: Progress | None = None,
    on_step: Callable[[Run], None] = lambda _: None,
) -> list[Run]:
    """Runs each in this process. An unfinished run of the same request and weights is resumed."""
    user.must_own()
    plans = [plan_run(user, dataset, spec) for spec in specs]
    model, loaded, done = None, None, []
    for plan in plans:
        confirm_endpoint(user, plan.spec.endpoint)
        wanted = (plan.probe, plan.spec.model, plan.spec.loading())
        if loaded != wanted:
            # The last model goes before the next one comes.
            model, loaded = None, wanted
            model = load_model_of(user.database, plan.job, plan.spec, on_progress=on_download)
        done.append(_finish(user, plan, model, on_step))
    return done


def _finish(user: User, plan: Plan, model: Any, on_step: Callable[[Run], None]) -> Run:
    job, worker = JOBS[plan.job], secrets.token_hex(8)
    run_id: int | None = None
    while True:
        with user.write() as connection:
            # So that two commands which start together make one run.
            properties.lock(connection)
            known = runs.find(connection, id=run_id) if run_id else []
            run = known[0] if known else _run_for(connection, plan, model)
            run_id = run.id
            if run.done == run.size:
                return run
            if run.id not in jobs.at_work(connection):
                jobs.enqueue(connection, run.id, device=plan.spec.device)
                jobs.take(connection, run.id, worker)
                break
        # Another process is doing just this, so its work is followed and not repeated.
        on_step(run)
        time.sleep(jobs.HEARTBEAT_SECONDS)
    now = partial(find_job, user, run_id)
    with Lease(user.database, run_id, worker).held(if_stopped=CANCELLED) as lease:
        work_on(lease, now(), model, polite=False, on_step=lambda: on_step(now()))
    if (run := now()).done < run.size:
        raise DisqError(
            f"Run {run.id} was cancelled or taken over after {run.done} of {run.size} {job.unit}s. "
            "The same command resumes it."
        )
    return run


def _run_for(connection: Connection, plan: Plan, model: Any) -> Run:
    """The finished run that stands for the plan, else an unfinished one, else a new one."""
    same = [r for r in twins(connection, plan) if r.size == plan.size and not _changes(r, model)]
    # A served model gets a new run, which reuses the replies unless it is to be fresh.
    finished = [run for run in same if run.done == run.size and not run.endpoint]
    if finished and JOBS[plan.job].reuses_finished and not plan.spec.fresh:
        return finished[0]
    begun = [run for run in same if run.done < run.size]
    return begun[0] if begun else runs.find(connection, id=create_run(connection, plan))[0]
