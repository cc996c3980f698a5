"""Starting, resuming, cancelling and deleting runs."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from db.store import datasets, deletion, jobs, runs
from db.store.datasets import QUESTIONS, TYPED, Dataset
from db.store.runs import FINDER, Run
from db.workflows.access import User
from disq_core.errors import DisqError
from disq_core.models.loading import OPEN_MODELS, TRUE_FALSE_MODELS, check_endpoint
from disq_core.probes.method import OPEN, TRUE_FALSE, Method, check_additions
from disq_core.probes.true_false.senses import SENSE_TESTS

_CONDITIONS = {
    "wording": "the wording",
    "connective": "the connective",
    "context": "the wider context",
    "event_limit": "the limit on events",
}


@dataclass(frozen=True, kw_only=True)
class RunRequest(Method):
    """`limit` takes the dataset's first pairs. With an `endpoint`, a server runs the model."""

    model: str
    limit: int | None = None
    device: str | None = None
    endpoint: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.model.strip():
            raise DisqError("Name a model: an id on the Hugging Face hub, or a folder.")
        if "://" in self.model:
            # Not repeated in the message, as it may hold a key.
            raise DisqError("A model's name is not a URL. Give a server's address as the endpoint.")
        if self.limit is not None and self.limit < 1:
            raise DisqError(f"The limit must be 1 pair or more, not {self.limit}.")
        if self.endpoint and self.device:
            raise DisqError("A served model runs where its server is. Leave the device out.")

    @property
    def model_name(self) -> str:
        """A folder by its full path, as the worker may run somewhere else."""
        name = self.model.strip()
        # Unlike those of pathlib, these raise nothing on an odd name such as "~x" or a long one.
        folder = Path(os.path.expanduser(name))  # noqa: PTH111
        local = not self.endpoint and os.path.isdir(folder)  # noqa: PTH112
        return str(folder.resolve()) if local else name

    def settings(self) -> dict[str, Any]:
        served = {} if self.endpoint is None else {"endpoint": check_endpoint(self.endpoint)}
        return super().settings() | served

    def size(self, dataset: Dataset) -> int:
        if dataset.kind == QUESTIONS:
            raise DisqError(
                f"The dataset {dataset.title} holds anchor questions; a probe needs sentence pairs."
            )
        return min(dataset.size, self.limit or dataset.size)


def check_request(user: User, dataset: Dataset, request: RunRequest) -> int:
    """Says before a model is loaded that there is nothing to ask. Returns the run's size."""
    size = request.size(dataset)
    if request.probe == TRUE_FALSE and dataset.kind != TYPED:
        with user.read() as connection:
            if not SENSE_TESTS.keys() & datasets.count_senses(connection, dataset.id):
                raise DisqError(
                    f"No pair of {dataset.title} has a sense that the true/false probe tests, such "
                    "as Contingency.Cause.Reason. Import pairs with their PDTB-3 senses, or use "
                    "the open probe."
                )
            check_additions(request, lambda: datasets.read_pairs(connection, dataset.id))
    return size


def same_runs(connection: Connection, dataset: Dataset, request: RunRequest) -> list[Run]:
    wanted = (dataset.id, 0, request.model_name, request.probe, request.settings())
    return [
        run
        for run in runs.find(connection)
        if (run.dataset_id, run.start, run.model, run.probe, run.settings) == wanted
    ]


def create_run(connection: Connection, dataset: Dataset, request: RunRequest) -> int:
    return runs.create(
        connection,
        dataset_id=dataset.id,
        model=request.model_name,
        probe=request.probe,
        size=request.size(dataset),
        settings=request.settings(),
    )


def start_run(user: User, dataset: Dataset, request: RunRequest) -> Run:
    """Queues a run. The same request, made while it is active or cancelled, is that run."""
    size = check_request(user, dataset, request)
    with user.write() as connection:
        twins = [
            run
            for run in same_runs(connection, dataset, request)
            if run.size == size and run.resumable
        ]
        run_id = twins[0].id if twins else create_run(connection, dataset, request)
        jobs.enqueue(connection, run_id, device=request.device)
    return find_run(user, run_id)


def list_runs(user: User) -> list[Run]:
    with user.read() as connection:
        return runs.find(connection)


def known_models(user: User, probe: str) -> list[str]:
    """Some that suit a probe, and every local one that has taken it here."""
    used = (r.model for r in list_runs(user) if r.done and r.probe == probe and not r.endpoint)
    return list(dict.fromkeys([*(OPEN_MODELS if probe == OPEN else TRUE_FALSE_MODELS), *used]))


def list_jobs(user: User) -> list[Run]:
    """The probes' runs and the answer finders', newest first."""
    with user.read() as connection:
        found = runs.find(connection) + runs.find(connection, probe=FINDER)
    return sorted(found, key=lambda run: -run.id)


def find_run(user: User, run_id: int | str) -> Run:
    run = find_job(user, run_id)
    if run.probe == FINDER:
        raise DisqError(
            f"Run {run.id} is an answer finder's, and this needs a probe's. For its figures, "
            "repeat its `disq answer`."
        )
    return run


def find_job(user: User, run_id: int | str) -> Run:
    """A run of any kind."""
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
        for one in (*runs.find(connection, parent_id=run.id), run):
            deletion.hide_run(connection, one.id)
    deletion.clear_hidden(user.database)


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
    if len({run.probe for run in chosen}) > 1:
        which = ", ".join(f"run {run.id} is {run.probe}" for run in chosen)
        raise DisqError(f"These runs asked different questions: {which}. Choose one probe.")


def run_warnings(chosen: list[Run]) -> list[str]:
    """Each run's own, and what else than the model differs between them."""
    found = [warning for run in chosen for warning in run.warnings]
    unlike = [
        name
        for key, name in _CONDITIONS.items()
        if any(run.settings.get(key) != chosen[0].settings.get(key) for run in chosen)
    ]
    if unlike:
        found.append(f"These runs differ in more than their model: {', '.join(unlike)}.")
    return list(dict.fromkeys(found))
