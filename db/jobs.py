"""The queue. A worker holds a job on a lease, which it must keep renewing."""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, or_, select, update

from db.runs import CANCELLED, FAILED, QUEUED, RUNNING
from db.schema import jobs

LEASE_SECONDS = 15
HEARTBEAT_SECONDS = 1
MAX_CRASHES = 3


def _waiting() -> ColumnElement[bool]:
    abandoned = and_(jobs.c.state == RUNNING, jobs.c.lease_until < time.time())
    return or_(jobs.c.state == QUEUED, abandoned)


def _change(connection: Connection, run_id: int, *only: ColumnElement[bool], **values: Any) -> bool:
    query = update(jobs).where(jobs.c.run_id == run_id, *only).values(values)
    return connection.execute(query).rowcount > 0


def enqueue(
    connection: Connection,
    run_id: int,
    *,
    urgent: bool = False,
    device: str | None = None,
    pause_at: int | None = None,
) -> None:
    """A job that is running goes on: it looks for more pairs before it ends."""
    idle = jobs.c.state != RUNNING
    _change(connection, run_id, idle, state=QUEUED, crashes=0, message="", fraction=None)
    _change(connection, run_id, urgent=urgent, device=device, pause_at=pause_at)


def cancel(connection: Connection, run_id: int) -> bool:
    active = jobs.c.state.in_((QUEUED, RUNNING))
    return _change(connection, run_id, active, state=CANCELLED, message="", fraction=None)


def end(connection: Connection, run_id: int, state: str) -> None:
    """Of a run that needs no worker."""
    _change(connection, run_id, state=state)


def any_waiting(connection: Connection, *, urgent: bool = False) -> bool:
    query = select(jobs.c.run_id).where(_waiting())
    return connection.scalar(query.where(jobs.c.urgent) if urgent else query) is not None


def at_work(connection: Connection) -> list[int]:
    """The runs whose worker has just shown that it lives, and so is worth waiting for."""
    lately = time.time() + LEASE_SECONDS - 5 * HEARTBEAT_SECONDS
    query = select(jobs.c.run_id).where(jobs.c.state == RUNNING, jobs.c.lease_until > lately)
    return list(connection.scalars(query))


def claim(connection: Connection, worker: str) -> int | None:
    """The run that is next: urgent ones first, then the oldest."""
    query = select(jobs).where(_waiting()).order_by(jobs.c.urgent.desc(), jobs.c.run_id)
    for job in connection.execute(query.with_for_update(skip_locked=True)).all():
        crashes = job.crashes + (job.state == RUNNING)
        if crashes < MAX_CRASHES:
            take(connection, job.run_id, worker, crashes=crashes)
            return int(job.run_id)
        message = (
            f"The worker died {crashes} times in a row on this run, which most often means too "
            "little memory. Try a smaller model, or resume the run."
        )
        _change(connection, job.run_id, state=FAILED, message=message, fraction=None)
    return None


def take(connection: Connection, run_id: int, worker: str, *, crashes: int = 0) -> None:
    _change(connection, run_id, state=RUNNING, worker=worker)
    hold(connection, run_id, worker, crashes=crashes, message="")


def hold(connection: Connection, run_id: int, worker: str, **values: Any) -> bool:
    """Renews the lease and sets `values`; False if the job was cancelled or is another's now."""
    held = (jobs.c.worker == worker, jobs.c.state == RUNNING)
    return _change(connection, run_id, *held, lease_until=time.time() + LEASE_SECONDS, **values)
