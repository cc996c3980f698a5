"""Runs, each with the job that fills it."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, TypeVar

from sqlalchemy import Connection, insert, select, update

from db.datasets import NEWEST, dataset_title
from db.schema import datasets, jobs, runs
from db.scope import scope_of
from disq_core.models.spec import ModelSpec, Provenance
from disq_core.probes.spec import RunSpec
from disq_core.report.table import counted

S = TypeVar("S", bound=ModelSpec)

QUEUED, RUNNING, DONE, FAILED, CANCELLED = "queued", "running", "done", "failed", "cancelled"
PROBING, FINDER, TRAINING, JUDGING = "probing", "finding", "training", "judging"
MAPPING, ASKING = "mapping", "asking"


@dataclass(frozen=True, kw_only=True)
class Run:
    """A model on `size` pairs of a dataset, from position `start`. Its job has the same id.

    `provenance` is empty until the model has been loaded. `message` and `fraction` tell of a
    download or a load, and `message` of a failure too. A run with a `parent_id` is the whole
    matrix of one of that run's pairs. Where `job` is not `PROBING`, `size` counts that job's units
    and `probe` is a word for it in lists. A judge's `dataset` is its study's name.
    `reused` counts the answers taken from other runs, and
    the tokens are those that a server has counted.
    """

    id: int
    dataset_id: int
    dataset: str
    newest_dataset: str
    parent_id: int | None
    model: str
    job: str
    probe: str
    start: int
    size: int
    done: int
    refused: int
    questions: int
    seconds: float
    reused: int
    prompt_tokens: int
    completion_tokens: int
    settings: dict[str, Any]
    provenance: Provenance
    layout: dict[str, Any] | None
    created_at: float
    state: str
    urgent: bool
    device: str | None
    message: str
    fraction: float | None
    pause_at: int | None

    @property
    def reach(self) -> int:
        """What it has done, with the pairs that it is to do again after a correction."""
        return max(self.done, self.pause_at or 0)

    @property
    def short_model(self) -> str:
        return PurePath(self.model).name or self.model

    def spec_as(self, kind: type[S]) -> S:
        return kind.restored(self.settings, model=self.model, probe=self.probe, device=self.device)

    @cached_property
    def spec(self) -> RunSpec:
        """Of a probe's run. Of any other, only what `ModelSpec` has means anything."""
        return self.spec_as(RunSpec)

    @property
    def endpoint(self) -> str | None:
        return self.spec.endpoint

    @property
    def active(self) -> bool:
        return self.state in (QUEUED, RUNNING)

    @property
    def resumable(self) -> bool:
        """Whether the same request, queued again, goes on with this run."""
        return self.active or self.state == CANCELLED

    @property
    def seconds_left(self) -> float | None:
        if self.state != RUNNING or not self.done:
            return None
        return self.seconds / self.done * (self.size - self.done)

    @property
    def spent(self) -> list[str]:
        """What it saved and what it used, in words."""
        parts = []
        if self.reused:
            parts.append(f"{counted(self.reused, 'answer')} reused from earlier runs")
        if self.prompt_tokens:
            parts.append(f"{self.prompt_tokens:,} tokens in and {self.completion_tokens:,} out")
        return parts

    @property
    def warnings(self) -> list[str]:
        """What a reader of its figures should know."""
        warnings = list(self.provenance.warnings)
        if ungraded := self.provenance.ungraded_pairs:
            warnings.append(
                f"In {counted(ungraded, 'pair')}, replies came with no probabilities, and cannot "
                "be mixed with those that have them. Run it again, or ask for none at all with "
                """--request '{"logprobs": null}'."""
            )
        if self.dataset != self.newest_dataset:
            warnings.append(
                f"Run {self.id} is on {self.dataset}, an older version: the newest is "
                f"{self.newest_dataset}."
            )
        if self.refused:
            warnings.append(
                f"{self.model} could not take {counted(self.refused, 'pair')}, which no figure "
                "counts. Each one's page, and its `refusal` in an export, says why."
            )
        return warnings


def create(connection: Connection, **values: Any) -> int:
    """The run's job starts out cancelled, so that no worker takes it before it is meant to."""
    empty = dict.fromkeys(("start", "done", "refused", "questions", "seconds"), 0)
    query = insert(runs).values(empty | {"created_at": time.time()} | values).returning(runs.c.id)
    run_id: int = connection.execute(query).scalar_one()
    job = {"run_id": run_id, "state": CANCELLED, "urgent": False, "crashes": 0, "message": ""}
    connection.execute(insert(jobs).values(job))
    return run_id


def change(connection: Connection, run_id: int, **values: Any) -> None:
    connection.execute(update(runs).where(runs.c.id == run_id).values(values))


def set_provenance(connection: Connection, run_id: int, provenance: Provenance) -> None:
    change(connection, run_id, provenance=provenance.record())


def count_step(connection: Connection, run_id: int, seconds: float, *, reused: int) -> None:
    change(connection, run_id, seconds=runs.c.seconds + seconds, reused=runs.c.reused + reused)


def find(connection: Connection, **where: int | str | None) -> list[Run]:
    """Those with these values, newest first."""
    job = jobs.c["state", "urgent", "device", "message", "fraction", "pause_at", "lease_until"]
    query = (
        select(runs, *job, datasets.c.name, datasets.c.version, NEWEST)
        .select_from(runs.join(jobs).join(datasets))
        .order_by(runs.c.id.desc())
    )
    query = query.where(*(runs.c[name] == value for name, value in where.items()))
    if scope := scope_of(connection):
        query = query.where(runs.c.id.in_(scope.run_ids) | runs.c.parent_id.in_(scope.run_ids))
    matching = []
    for row in map(dict, connection.execute(query).mappings()):
        name, version, lease = row.pop("name"), row.pop("version"), row.pop("lease_until")
        if row["state"] == RUNNING and lease < time.time():
            row |= {"state": QUEUED, "message": "Interrupted; the next worker resumes it"}
        newest = row.pop("newest")
        row["provenance"] = Provenance.model_construct(**row["provenance"] or {})
        if name:
            title, newest_title = (dataset_title(name, n, newest) for n in (version, newest))
        else:
            title = newest_title = row["settings"].get("study", "")
        matching.append(Run(**row, dataset=title, newest_dataset=newest_title))
    return matching
