"""Filling a run, pair by pair, while holding its job. The worker and `disq probe` share this."""

import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from types import TracebackType
from typing import Any

from db.store import datasets, jobs, results, runs
from db.store.database import Database
from db.store.datasets import TYPED, Dataset
from db.store.runs import CANCELLED, DONE, FAILED, FINDER, QUEUED, Run
from db.workflows.access import User
from db.workflows.jobs.pace import next_step
from db.workflows.jobs.queue import RunRequest, check_request, create_run, find_run, same_runs
from disq_core import __version__, english
from disq_core.errors import DisqError
from disq_core.models.contract import Answerer, Judge, Progress
from disq_core.models.loading import load_judge, load_model
from disq_core.probes.method import OPEN, Prober
from disq_core.report.plain import plain

HEARTBEAT_SECONDS = jobs.LEASE_SECONDS / 5
# What must not change between the first pair of a run and its last.
_FIXED = ("revision", "dtype", "parser")
_FIXED_FINDER = ("revision", "dtype", "version")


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


def load_for(probe: str, name: str, **options: Any) -> Answerer | Judge:
    return load_model(name, **options) if probe == OPEN else load_judge(name, **options)


def provenance_of(model: Answerer | Judge) -> dict[str, Any]:
    return dict(plain(asdict(model.info)), parser=english.pipeline_name(), version=__version__)


def changes(run: Run, now: dict[str, Any]) -> list[str]:
    before, fixed = run.provenance or now, _FIXED_FINDER if run.probe == FINDER else _FIXED
    return [f"{key} {before[key]} is now {now[key]}" for key in fixed if before[key] != now[key]]


def check_unchanged(run: Run, now: dict[str, Any]) -> None:
    if changed := changes(run, now):
        raise DisqError(
            f"Run {run.id} cannot go on, as its {' and '.join(changed)}. Start a new run."
        )


def check_finished(run: Run) -> None:
    """After work in the foreground."""
    if run.done < run.size:
        raise DisqError(
            f"Run {run.id} was cancelled or taken over after {run.done} of {run.size} {run.unit}s. "
            "The same command resumes it."
        )


def fill(
    lease: Lease,
    run: Run,
    model: Answerer | Judge,
    *,
    polite: bool,
    on_step: Callable[[], None] | None = None,
) -> None:
    """Probes what the run still lacks. A `polite` run steps back for an urgent one."""
    database, provenance = lease.database, provenance_of(model)
    check_unchanged(run, provenance)
    with database.read() as connection:
        typed = any(
            d.id == run.dataset_id and d.kind == TYPED for d in datasets.visible(connection)
        )
        prober = Prober(
            run.probe,
            run.settings,
            lambda: () if typed else datasets.read_pairs(connection, run.dataset_id),
            matrix=run.parent_id is not None,
        )
    step, start = 1, 0
    while True:
        with database.write() as connection:
            if not jobs.hold(connection, run.id, lease.worker, message="", fraction=None):
                return
            if start == 0 and run.provenance is None:
                runs.change(connection, run.id, provenance=provenance)
            batch = results.remaining(connection, run, step, start)
            if not batch or (polite and jobs.any_waiting(connection, urgent=True)):
                jobs.hold(connection, run.id, lease.worker, state=QUEUED if batch else DONE)
                return
        began = time.perf_counter()
        probed = prober.ask(list(batch.values()), model)
        tallies = list(map(prober.tally, probed))
        seconds = time.perf_counter() - began
        with database.write() as connection:
            if not jobs.hold(connection, run.id, lease.worker, crashes=0):
                return
            for position, one, tally in zip(batch, probed, tallies, strict=True):
                results.add(connection, run.id, position, one, tally)
            results.add_seconds(connection, run.id, seconds)
        start = max(batch) + 1
        asked = sum(len(one.answers) for one in probed) / len(batch)
        step = next_step(run, len(batch), seconds, questions_each=asked)
        if on_step:
            on_step()


def probe_now(
    user: User,
    dataset: Dataset,
    request: RunRequest,
    *,
    on_download: Progress | None = None,
    on_step: Callable[[Run], None] | None = None,
) -> Run:
    """Runs in this process. An unfinished run of the same request is taken over and resumed."""
    size, worker = check_request(user, dataset, request), secrets.token_hex(8)
    model = load_for(
        request.probe,
        request.model_name,
        device=request.device,
        endpoint=request.settings().get("endpoint"),
        on_progress=on_download,
    )
    provenance = provenance_of(model)
    with user.write() as connection:
        unfinished = [
            run
            for run in same_runs(connection, dataset, request)
            if run.done < run.size == size and not changes(run, provenance)
        ]
        run_id = unfinished[0].id if unfinished else create_run(connection, dataset, request)
        jobs.enqueue(connection, run_id, device=request.device)
        jobs.take(connection, run_id, worker)

    def report() -> None:
        if on_step:
            on_step(find_run(user, run_id))

    with Lease(user.database, run_id, worker, if_stopped=CANCELLED) as lease:
        report()
        fill(lease, find_run(user, run_id), model, polite=False, on_step=report)
    return find_run(user, run_id)
