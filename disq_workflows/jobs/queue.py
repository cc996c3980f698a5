"""Queueing, listing, cancelling, resuming, exporting and deleting the runs of any job."""

import math
from typing import Any, TextIO

from sqlalchemy import Connection

from db import deletion, jobs, runs
from db.datasets import Dataset
from db.runs import Run
from disq_core.errors import DisqError
from disq_core.files.writing import check_ending
from disq_core.models.served.endpoints import check_endpoint
from disq_core.models.spec import ModelSpec
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.jobs.confirmations import confirm_endpoint
from disq_workflows.jobs.contract import Plan
from disq_workflows.jobs.registry import JOBS, plan_run

_TIME_UNITS = {90: (1, "s"), 90 * 60: (60, "min"), math.inf: (3600, "h")}


def twins(connection: Connection, plan: Plan) -> list[Run]:
    """The runs that were asked the same, of any size; newest first."""
    alike = runs.find(connection, **_columns(plan), parent_id=None, start=0)
    return [run for run in alike if run.spec_as(type(plan.spec)).settings() == plan.spec.settings()]


def _columns(plan: Plan) -> dict[str, Any]:
    return {
        "dataset_id": plan.dataset_id,
        "job": plan.job,
        "model": plan.spec.model,
        "probe": plan.probe,
    }


def create_run(connection: Connection, plan: Plan) -> int:
    return runs.create(
        connection,
        **_columns(plan),
        size=plan.size,
        layout=plan.layout,
        settings=plan.spec.settings(),
    )


def run_like(connection: Connection, source: Run, **values: Any) -> int:
    """It is not fresh, so that it reuses what `source` was told."""
    values |= {name: getattr(source, name) for name in ("job", "model", "probe", "layout")}
    settings = {name: value for name, value in source.settings.items() if name != "fresh"}
    provenance = source.provenance.record() or None
    return runs.create(connection, settings=settings, provenance=provenance, **values)


def start_run(user: User, dataset: Dataset, spec: ModelSpec) -> Run:
    """Queues a run. The same request, made while it is active or cancelled, is that run."""
    plan = plan_run(user, dataset, spec)
    confirm_endpoint(user, spec.endpoint)
    with user.write() as connection:
        begun = [run for run in twins(connection, plan) if run.size == plan.size and run.resumable]
        run_id = begun[0].id if begun else create_run(connection, plan)
        jobs.enqueue(connection, run_id, device=spec.device)
    return find_job(user, run_id)


def start_once(user: User, dataset: Dataset, spec: ModelSpec) -> str:
    """For a button, which people press twice. Says which run has the request.

    A finished one stands for it, unless it is to be fresh. A server may have another model behind
    the name by now, so it gets a new run, which reuses what it can.
    """
    plan = plan_run(user, dataset, spec)
    with user.read() as connection:
        same = [run for run in twins(connection, plan) if run.size == plan.size]
    done = next((run for run in same if run.done == run.size), None)
    if done and not spec.fresh and not spec.endpoint:
        return f"Run {done.id} has done just this with {done.short_model}, so none was started."
    run = start_run(user, dataset, spec)
    state = "had begun this, and goes on" if any(run.id == r.id for r in same) else "is queued"
    return f"Run {run.id} of {run.short_model} {state}."


def progress_text(run: Run) -> str:
    parts = [f"{run.done:,} of {counted(run.size, JOBS[run.job].unit)}", run.message]
    if (left := run.seconds_left) is not None and not run.message:
        seconds, unit = next(unit for below, unit in _TIME_UNITS.items() if left < below)
        parts.append(f"about {max(1, round(left / seconds))} {unit} left")
    return " · ".join(filter(None, parts))


def find_job(user: User, run_id: int | str) -> Run:
    """A run of any kind."""
    text = str(run_id).strip()
    with user.read() as connection:
        matching = (
            runs.find(connection, id=int(text)) if text.isdecimal() and len(text) < 10 else []
        )
    if not matching:
        raise DisqError(f"There is no run {text!r}. A run is named by its number: see `disq jobs`.")
    return matching[0]


def cancel_run(user: User, run: Run) -> None:
    """The finished steps stay, and the run can be resumed."""
    with user.write() as connection:
        if not jobs.cancel(connection, run.id):
            raise DisqError(f"Run {run.id} is not queued or running, so it cannot be cancelled.")


def resume_run(user: User, run: Run) -> None:
    if run.done >= run.size:
        raise DisqError(f"Run {run.id} is complete, so there is nothing to resume.")
    with user.write() as connection:
        urgent = run.urgent and run.pause_at is None
        jobs.enqueue(connection, run.id, urgent=urgent, device=run.device)


def confirm_and_resume(user: User, run: Run, endpoint: str) -> None:
    """Lets jobs use the run's endpoint, which the owner repeats so as to have read it."""
    if not run.endpoint:
        raise DisqError(f"Run {run.id} is not of a served model. Leave the endpoint out.")
    if check_endpoint(endpoint) != check_endpoint(run.endpoint):
        raise DisqError(
            f"Run {run.id} is served at {run.endpoint}. Give that address to confirm it, or start "
            "a new run on the other."
        )
    confirm_endpoint(user, endpoint)
    if run.done < run.size:
        resume_run(user, run)


def delete_run(user: User, run: Run) -> None:
    """Studies hold their own copies of its answers, and are not touched."""
    with user.write() as connection:
        for doomed in (*runs.find(connection, parent_id=run.id), run):
            deletion.hide_run(connection, doomed.id)
    deletion.clear_hidden(user.database)


def export_run(user: User, run: Run, ending: str, out: TextIO, **options: float) -> None:
    """A run of any job. That of a probe also takes a `threshold`."""
    check_ending(ending)
    with user.read() as connection:
        JOBS[run.job].export(connection, run, ending, out, **options)
