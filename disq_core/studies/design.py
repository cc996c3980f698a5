"""The record of how a study's sample was drawn, and of its judges. Reports are written from it."""

from typing import Any

from disq_core.spec import Record
from disq_core.statistics.alt_test import EPSILON


class DrawnRun(Record):
    """A run as it was when a study drew from it. It also keeps the rest of its provenance."""

    id: int
    name: str
    model: str
    links_per_pair: float
    revision: str | None = None
    dtype: str | None = None
    family: str = ""
    readout: str | None = None


class JudgeRecord(Record):
    """A judge's provenance and prompt. It is empty where its labels came in a file."""

    model: str = ""
    family: str = ""
    revision: str | None = None
    dtype: str | None = None
    settings: dict[str, Any] = {}
    wording: str = "It judged elsewhere, so its prompt is not known."


class Design(Record):
    """The sample came from `runs` on a `dataset`, or else from a `file`, a `dataset` or a `study`.

    `population` counts what it was drawn from; of runs, that is `drawn_pairs` of `shared_pairs`.
    `discarded` names the judges whose labels were thrown away.
    """

    seed: int = 0
    size: int | None = None
    left_out: list[str] = []
    runs: list[DrawnRun] = []
    file: str | None = None
    dataset: str | None = None
    study: str | None = None
    population: int = 0
    shared_pairs: int = 0
    drawn_pairs: int = 0
    threshold: float | None = None

    spread: str | None = None
    below: float | None = None
    foils: float | None = None
    unjudged: bool = False
    last: int | None = None
    classifier: str | None = None
    gold: bool | None = None
    mix: str | None = None

    judges: dict[str, JudgeRecord] = {}
    discarded: list[str] = []
    epsilon: float = EPSILON
    earlier_epsilons: list[float] = []

    @property
    def origin(self) -> str:
        """Of articles or questions, for a methods paragraph."""
        source = f"the study {self.study}" if self.study else f"the dataset {self.dataset}"
        return f"{source} (mixed blind with {self.mix})" if self.mix else source

    def judge(self, name: str) -> JudgeRecord:
        return self.judges.get(name, JudgeRecord())

    def with_judge(self, name: str, judge: JudgeRecord) -> "Design":
        return self.changed(judges=self.judges | {name: judge})

    def discarding(self, judge: str) -> "Design":
        return self.changed(discarded=[*self.discarded, judge])
