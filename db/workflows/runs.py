"""Starting, resuming, cancelling and deleting runs."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from db.store import jobs, runs
from db.store.datasets import QUESTIONS, Dataset
from db.store.runs import Run
from db.workflows.access import User
from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.errors import DisqError
from disq_core.models.loading import DEFAULT_MODELS
from disq_core.probing.events import EVENT_LIMIT
from disq_core.probing.wording import DEFAULT_WORDING, Wording


@dataclass(frozen=True, kw_only=True)
class RunRequest:
    """`limit` takes the dataset's first pairs. `seed` is for the chance levels and intervals."""

    model: str
    limit: int | None = None
    device: str | None = None
    event_limit: int = EVENT_LIMIT
    wording: Wording = field(default_factory=lambda: DEFAULT_WORDING)
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.model.strip():
            raise DisqError("Name a model: an id on the Hugging Face hub, or a folder.")
        if self.limit is not None and self.limit < 1:
            raise DisqError(f"The limit must be 1 pair or more, not {self.limit}.")
        if not 1 <= self.event_limit <= MAX_EVENTS:
            raise DisqError(f"Events a sentence must be 1 to {MAX_EVENTS}, not {self.event_limit}.")
        if self.seed < 0:
            raise DisqError(f"The seed must be 0 or more, not {self.seed}.")

    @property
    def model_name(self) -> str:
        """A folder by its full path, as the worker may run somewhere else."""
        name = self.model.strip()
        # Unlike those of pathlib, these raise nothing on an odd name such as "~x" or a long one.
        folder = Path(os.path.expanduser(name))  # noqa: PTH111
        return str(folder.resolve()) if os.path.isdir(folder) else name  # noqa: PTH112

    @property
    def settings(self) -> dict[str, Any]:
        wording = self.wording.as_dict()
        return {"event_limit": self.event_limit, "wording": wording, "seed": self.seed}

    def size(self, dataset: Dataset) -> int:
        if dataset.kind == QUESTIONS:
            raise DisqError(
                f"The dataset {dataset.title} holds anchor questions; a probe needs sentence pairs."
            )
        return min(dataset.size, self.limit or dataset.size)


def same_runs(connection: Connection, dataset: Dataset, request: RunRequest) -> list[Run]:
    wanted = (dataset.id, request.model_name, request.settings)
    return [r for r in runs.find(connection) if (r.dataset_id, r.model, r.settings) == wanted]


def create_run(connection: Connection, dataset: Dataset, request: RunRequest) -> int:
    return runs.create(
        connection,
        dataset_id=dataset.id,
        model=request.model_name,
        probe="open",
        size=request.size(dataset),
        settings=request.settings,
    )


def start_run(user: User, dataset: Dataset, request: RunRequest) -> Run:
    """Queues a run. The same request, made while it is still active, is that run."""
    size = request.size(dataset)
    with user.write() as connection:
        twins = [r for r in same_runs(connection, dataset, request) if r.active and r.size == size]
        run_id = twins[0].id if twins else create_run(connection, dataset, request)
        jobs.enqueue(connection, run_id, device=request.device)
    return find_run(user, run_id)


def list_runs(user: User) -> list[Run]:
    with user.read() as connection:
        return runs.find(connection)


def known_models(user: User) -> list[str]:
    """The default models, and every one that has answered here."""
    return list(
        dict.fromkeys([*DEFAULT_MODELS, *(run.model for run in list_runs(user) if run.done)])
    )


def find_run(user: User, run_id: int | str) -> Run:
    text = str(run_id).strip()
    with user.read() as connection:
        found = runs.find(connection, int(text)) if text.isdecimal() and len(text) < 10 else []
    if not found:
        raise DisqError(f"There is no run {text!r}. A run is named by its number: see `disq jobs`.")
    return found[0]


def cancel_run(user: User, run: Run) -> None:
    """The pairs that are finished stay, and the run can be resumed."""
    with user.write() as connection:
        if not jobs.cancel(connection, run.id):
            raise DisqError(f"Run {run.id} is not queued or running, so it cannot be cancelled.")


def resume_run(user: User, run: Run) -> None:
    if run.done >= run.size:
        raise DisqError(f"Run {run.id} is complete, so there is nothing to resume.")
    with user.write() as connection:
        jobs.enqueue(connection, run.id, urgent=run.urgent, device=run.device)


def delete_run(user: User, run: Run) -> None:
    """Studies hold their own copies of its answers, and are not touched."""
    with user.write() as connection:
        runs.remove(connection, run.id)


def run_names(chosen: list[Run]) -> list[str]:
    """The shortest names that tell these runs apart."""
    short = [run.short_model for run in chosen]
    return [
        name if short.count(name) == 1 else f"{name} (run {run.id})"
        for name, run in zip(short, chosen, strict=True)
    ]


def check_comparable(chosen: list[Run]) -> None:
    if len({run.id for run in chosen}) < len(chosen):
        raise DisqError("The same run is named twice.")
    if len({run.dataset_id for run in chosen}) > 1:
        where = ", ".join(f"run {run.id} on {run.dataset}" for run in chosen)
        raise DisqError(f"These runs share no pairs: {where}. Choose runs on one dataset.")
