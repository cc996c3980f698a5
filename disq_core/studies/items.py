"""What raters judge, the record of how it was drawn, and what they and any judges said."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from disq_core.spec import Record
from disq_core.statistics.agreement import RatedItem
from disq_core.statistics.alt_test import EPSILON

Value = Mapping[str, Any]
"""A response, in the fields of its kind of study."""
NO_LABEL = "no label"
"""In words, the response of a judge that gave none."""
FOIL = "A foil is a real question with an answer that no model chose, mixed in as a baseline."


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


@dataclass(frozen=True, kw_only=True)
class Item:
    """Only `shown`, or what its kind presents of it, ever reaches a rater's browser.

    `units` names the document and the pair, which intervals resample. One rater takes all the
    items of a `group`. `probability` is the item's chance of being drawn. `text_hash` names its
    article in every study, and `authors` are the pseudonyms of those who wrote its questions.
    """

    key: str
    shown: Mapping[str, Any]
    hidden: Mapping[str, Any] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    gold: Value | None = None
    group: str | None = None
    probability: float = 1.0
    text_hash: str | None = None
    authors: tuple[str, ...] = ()

    @property
    def is_foil(self) -> bool:
        """A real question with an answer that no model chose. It enters only the foils' figure."""
        return "foil" in self.hidden

    @property
    def levels(self) -> dict[str, str]:
        """All that intervals may resample: its `units`, and last the item itself."""
        return {**self.units, "items": self.key}

    @property
    def content(self) -> str:
        """Equal for two items that a rater could not tell apart."""
        seen = {name: part for name, part in self.shown.items() if name != "article"}
        return json.dumps([self.text_hash, seen], sort_keys=True)

    @property
    def identity(self) -> str:
        """For items on anchor questions, of which two may read alike and differ only in their id.

        It leaves out sentence numbers, which a corrected split changes.
        """
        words = self.shown.get("question") or self.shown.get("questions")
        return json.dumps([self.text_hash, self.key, words])


@dataclass(frozen=True, kw_only=True)
class Sample:
    """A study's items in their seeded order. `groups` has what each group's items all show.

    `design` records how the sample was drawn, for the report. `rest` has what was not drawn, where
    it cannot be found again later.
    """

    items: tuple[Item, ...]
    design: Design
    groups: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    rest: tuple[Item, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JudgedItem:
    """`responses` are those that count, by pseudonym. A model's are kept apart, by its name.

    `reviews` has the raters who are through the review step: None where they had none to make.
    A `complete` item has all the raters that it is to get.
    """

    item: Item
    responses: Mapping[str, Value]
    decision: Value | None = None
    by_models: Mapping[str, Value] = field(default_factory=dict)
    reviews: Mapping[str, Value | None] = field(default_factory=dict)
    complete: bool = False

    @property
    def decisive(self) -> list[Value]:
        """The adjudicator's decision alone, or else the raters' responses."""
        return [self.decision] if self.decision else list(self.responses.values())


@dataclass(frozen=True, kw_only=True)
class Fieldwork:
    """What happened around the responses that count."""

    excluded_raters: int = 0
    excluded_responses: int = 0
    screened_out: int = 0
    erased_raters: int = 0
    extra_responses: int = 0
    revised_responses: int = 0
    readmitted: int = 0
    overruled: int = 0
    pass_mark: float | None = None
    attention_misses: int | None = None
    qualification_items: int = 0
    qualified: int = 0
    attention_responses: int = 0
    attention_missed: int = 0
    consented: int = 0
    model_raters: int = 0
    median_seconds: float | None = None


def without_foils(items: Sequence[JudgedItem]) -> list[JudgedItem]:
    return [judged for judged in items if not judged.item.is_foil]


def unanimous(values: Sequence[Value], field: str) -> Value | None:
    """What two or more responses all say in `field`, where lists are sorted."""
    agree = len(values) > 1 and all(value[field] == values[0][field] for value in values)
    return values[0] if agree else None


def rated_by(items: Sequence[JudgedItem], field: str, scale: Collection[Any]) -> list[RatedItem]:
    """For agreement on one field of the responses. What is not on the `scale` is missing.

    So are all the responses to a foil.
    """
    return [
        RatedItem(
            labels={
                who: response[field]
                for who, response in judged.responses.items()
                if response[field] in scale and not judged.item.is_foil
            },
            units=judged.item.units,
        )
        for judged in items
    ]
