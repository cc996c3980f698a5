"""What a kind of task gives the study engine."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.statistics.agreement import Agreement
from disq_core.studies.items import Item, JudgedItem, Value
from disq_core.studies.report import Findings


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Assignment, drafts, undo, adjudication and export are the engine's; these are the kind's.

    - `check(shown, value)` returns the response to store, or raises `DisqError`.
    - `field` is the part of a response on which raters agree or differ.
    - `describe(value)` puts a response in words, and `parse(text)` reads a typed one.
    - `passes(value, gold)` scores a qualification or attention item.
    - `columns(item)` is what an export says about the item.
    - `agreement(items, seed)` is the raters' agreement, and `findings` adds the rest of a report.
    """

    name: str
    instructions: str
    examples: Sequence[Mapping[str, Any]]
    check: Callable[[Mapping[str, Any], Value], Value]
    field: str
    describe: Callable[[Value], str]
    parse: Callable[[str], Value]
    passes: Callable[[Value, Value], bool]
    columns: Callable[[Item], Mapping[str, Any]]
    agreement: Callable[[Sequence[JudgedItem], int], Agreement]
    findings: Callable[[Sequence[JudgedItem], Mapping[str, Any], int], Findings]

    def verdict(self, value: Value) -> Hashable:
        given = value[self.field]
        return frozenset(given) if isinstance(given, list) else given
