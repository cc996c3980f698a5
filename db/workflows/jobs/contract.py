"""What a kind of job gives the runner, which has the leases, the pace, cancel and resume."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol, TextIO

from sqlalchemy import Connection

from db.store.database import Database
from db.store.datasets import Dataset
from db.store.runs import Run
from db.workflows.access import User
from db.workflows.jobs.cache import FRESH, CachedModel
from disq_core import __version__
from disq_core.errors import DisqError
from disq_core.models.loading import check_options
from disq_core.models.served.endpoints import check_endpoint, check_request, concurrency

MODEL_OPTIONS = ("endpoint", "dtype", "request", "thinking_tokens", "chat_template")
_GPU_QUESTIONS = 512
Tell = Callable[[str, float], bool]
"""Shows a long step's message and fraction. True asks the step to keep what it has, and return."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The run that a request asks for, with the fields of `Run`."""

    job: str
    dataset_id: int
    model: str
    probe: str
    size: int
    settings: dict[str, Any]
    layout: dict[str, Any] | None = None
    device: str | None = None

    @property
    def endpoint(self) -> str | None:
        return self.settings.get("endpoint")


def load_options(run: Run | Plan) -> dict[str, Any]:
    return {"device": run.device} | {name: run.settings.get(name) for name in MODEL_OPTIONS}


def full_batch(run: Run, provenance: Mapping[str, Any]) -> int:
    """How many questions keep the model busy; none on a CPU, which our own work would only slow."""
    if run.endpoint:
        return 2 * concurrency()
    return 0 if provenance.get("device", "cpu") == "cpu" else _GPU_QUESTIONS


class Request(Protocol):
    def plan(self, user: User, dataset: Dataset) -> Plan:
        """Says before a model is loaded what is wrong with the request."""
        ...


@dataclass(frozen=True, kw_only=True)
class ModelRequest:
    """`limit` takes the dataset's first rows. With an `endpoint`, a server runs the model.

    `request` has more fields for that server. A `fresh` run reuses no answer.
    """

    model: str
    limit: int | None = None
    device: str | None = None
    endpoint: str | None = None
    dtype: str | None = None
    request: str | None = None
    thinking_tokens: int | None = None
    chat_template: bool = True
    fresh: bool = False

    def check(self, unit: str) -> None:
        if not self.model.strip():
            raise DisqError("Name a model: an id on the Hugging Face hub, or a folder.")
        if "://" in self.model:
            # Not repeated in the message, as it may hold a key.
            raise DisqError("A model's name is not a URL. Give a server's address as the endpoint.")
        if self.limit is not None and self.limit < 1:
            raise DisqError(f"The limit must be 1 {unit} or more, not {self.limit}.")
        if self.endpoint and self.device:
            raise DisqError("A served model runs where its server is. Leave the device out.")
        check_options(
            self.endpoint, self.dtype, self.request, self.thinking_tokens, self.chat_template
        )

    @property
    def model_settings(self) -> dict[str, Any]:
        """Those that are set, as a run stores them."""
        settings = {
            "endpoint": self.address,
            "dtype": self.dtype,
            "thinking_tokens": self.thinking_tokens,
            "chat_template": None if self.chat_template else False,
            "request": check_request(self.request or {}) or None,
            FRESH: self.fresh or None,
        }
        return {name: value for name, value in settings.items() if value is not None}

    @property
    def model_name(self) -> str:
        """A folder by its full path, as the worker may run somewhere else."""
        name = self.model.strip()
        # Unlike those of pathlib, these raise nothing on an odd name such as "~x" or a long one.
        folder = Path(os.path.expanduser(name))  # noqa: PTH111
        local = not self.endpoint and os.path.isdir(folder)  # noqa: PTH112
        return str(folder.resolve()) if local else name

    @property
    def address(self) -> str | None:
        return None if self.endpoint is None else check_endpoint(self.endpoint)


class Job(ABC):
    """The work on one run, with its model loaded.

    - `unit` is what a run's size counts.
    - `fixed` names what of `identity` must not change between a run's first step and its last.
    - With `reuses_finished`, a finished run of the same request and weights is the result.
    - `elsewhere` follows "Run 7", where a command wanted a probe's run.
    - `on_delete` tells who deletes a run what goes with it, and what stays.
    - With `overlaps`, the next batches are taken, and stepped in threads, before one is committed.
    """

    name: ClassVar[str]
    unit: ClassVar[str]
    fixed: ClassVar[tuple[str, ...]]
    reuses_finished: ClassVar[bool] = False
    overlaps: ClassVar[bool] = False
    elsewhere: ClassVar[str] = ""
    on_delete: ClassVar[str] = "Its answers and stars go with it. Studies keep their own copies."

    @staticmethod
    @abstractmethod
    def load(run: Run | Plan, **how: Any) -> Any:
        """`how` is as for `load_model`."""

    @staticmethod
    @abstractmethod
    def identity(model: Any) -> dict[str, Any]:
        """With its `revision`."""

    @staticmethod
    @abstractmethod
    def describe(run: Run) -> str:
        """How it was asked, in a few words."""

    @staticmethod
    @abstractmethod
    def export(connection: Connection, run: Run, ending: str, out: TextIO) -> None: ...

    def __init__(self, database: Database, run: Run, model: Any) -> None:
        """`provenance` is stored with the run's first step, and `outcome` is its last message."""
        self.run, self.model = run, model
        self.provenance, self.outcome = self.identity(model) | {"version": __version__}, ""
        self.cache: CachedModel | None = None

    def resume(self, connection: Connection) -> None:  # noqa: B027
        """Before the first batch, under the lease."""

    @abstractmethod
    def pending(self, connection: Connection, limit: int) -> Any:
        """A batch of at most `limit` units, empty once the run is complete."""

    @abstractmethod
    def step(self, batch: Any, tell: Tell) -> Any:
        """The model's work, outside any transaction."""

    @abstractmethod
    def commit(self, connection: Connection, batch: Any, found: Any) -> int:
        """Stores what `step` found, and counts it as done. Returns how many questions that was."""
