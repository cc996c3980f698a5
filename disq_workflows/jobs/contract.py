"""What a kind of job gives the runner, which has the leases, the pace, cancel and resume."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TextIO

from sqlalchemy import Connection

from db.database import Database
from db.datasets import Dataset
from db.runs import Run
from disq_core import __version__
from disq_core.models.loading import ANSWERING, Capability, load_model
from disq_core.models.spec import ModelSpec, Provenance
from disq_core.report.plain import plain
from disq_workflows.access import User
from disq_workflows.jobs.cache import CachedModel

Tell = Callable[[str, float], bool]
"""Shows a long step's message and fraction. True asks the step to keep what it has, and return."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The run that a spec asks for. `probe` and `size` are as in `Run`."""

    job: str
    dataset_id: int
    spec: ModelSpec
    probe: str
    size: int
    layout: dict[str, Any] | None = None


class Job(ABC):
    """The work on one run, with its model loaded."""

    name: ClassVar[str]
    spec_class: ClassVar[type[ModelSpec]]
    unit: ClassVar[str]
    """What a run's size counts."""
    fixed: ClassVar[tuple[str, ...]]
    """What of its `identity` must not change between a run's first step and its last."""
    capability: ClassVar[Capability] = ANSWERING
    reuses_finished: ClassVar[bool] = False
    """Whether a finished run of the same spec and weights is the result."""
    overlaps: ClassVar[bool] = False
    """Whether the next batches are taken, and stepped in threads, before one is committed."""
    elsewhere: ClassVar[str] = ""
    """Follows "Run 7", where a command wanted a probe's run."""
    on_delete: ClassVar[str] = "Its answers and stars go with it. Studies keep their own copies."

    @staticmethod
    @abstractmethod
    def plan(user: User, dataset: Dataset, spec: Any) -> Plan:
        """Says before a model is loaded what is wrong with the spec."""

    @classmethod
    def load(cls, spec: Any, **how: Any) -> Any:
        """`how` has what `load_model` takes beside the spec's options."""
        return load_model(spec.model, cls.capability, **spec.loading(), **how)

    @staticmethod
    def identity(model: Any) -> Provenance:
        return Provenance(**plain(model.info), version=__version__)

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
        self.provenance, self.outcome = self.identity(model), ""
        self.cache: CachedModel | None = None

    def resume(self, connection: Connection) -> None:  # noqa: B027
        """Before the first batch, under the lease."""

    @abstractmethod
    def pending(self, connection: Connection, limit: int) -> Any:
        """A batch of at most `limit` units, empty once the run is complete."""

    def step(self, batch: Any, tell: Tell) -> tuple[Any, float]:
        """The result of `work`, and the share of its replies that other runs gave."""
        if self.cache is None:
            return self.work(batch, self.model, tell), 0
        return self.cache.step(lambda model: self.work(batch, model, tell))

    @abstractmethod
    def work(self, batch: Any, model: Any, tell: Tell) -> Any:
        """Outside any transaction. Where the job has a `cache`, `model` is that."""

    @abstractmethod
    def commit(self, connection: Connection, batch: Any, result: Any) -> int:
        """Stores what `work` gave, and counts it as done. Returns how many questions that was."""
