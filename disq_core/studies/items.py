"""What raters judge, and what they said."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

Value = Mapping[str, Any]
"""A response, in the fields of its kind of study."""


@dataclass(frozen=True, kw_only=True)
class Item:
    """Only `shown` ever reaches a rater's browser.

    `units` names the document and the pair, which intervals resample. One rater takes all the
    items of a `group`. `probability` is the item's chance of being drawn.
    """

    key: str
    shown: Mapping[str, Any]
    hidden: Mapping[str, Any] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    gold: Value | None = None
    group: str | None = None
    probability: float = 1.0

    @property
    def content(self) -> str:
        """Equal for two items that a rater could not tell apart."""
        return json.dumps([self.group, self.shown], sort_keys=True)


@dataclass(frozen=True, kw_only=True)
class Sample:
    """A study's items in their seeded order. `groups` has what each group's items all show.

    `design` records how the sample was drawn, for the report.
    """

    items: tuple[Item, ...]
    design: Mapping[str, Any]
    groups: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class JudgedItem:
    """`responses` are those that count, by pseudonym. A model's are kept apart, by its name."""

    item: Item
    responses: Mapping[str, Value]
    decision: Value | None = None
    by_models: Mapping[str, Value] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Fieldwork:
    """What happened around the responses that count."""

    excluded_raters: int = 0
    excluded_responses: int = 0
    screened_out: int = 0
    erased_raters: int = 0
    extra_responses: int = 0
    qualification_items: int = 0
    qualified: int = 0
    attention_responses: int = 0
    attention_missed: int = 0
    consented: int = 0
    median_seconds: float | None = None
