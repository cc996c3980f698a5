"""What a kind of task gives the study engine."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from disq_core.errors import DisqError
from disq_core.statistics.agreement import Agreement
from disq_core.studies.items import Item, JudgedItem, Value
from disq_core.studies.report import Findings

Shown = Mapping[str, Any]
MAX_TEXT = 2000


@dataclass(frozen=True, kw_only=True)
class Review:
    """A second look at an item with its gold, once the responses to its group are locked."""

    needed: Callable[[Item, Value], bool]
    check: Callable[[Value], Value]


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Assignment, drafts, undo, adjudication and export are the engine's; these are the kind's.

    - `present(shown, condition)` is all of an item that reaches the browser.
    - `check(presented, value)` returns the response to store, or raises `DisqError`.
    - `field` is the part of a response on which raters agree or differ.
    - `summarise(shown)` puts an item in a line of text, for the owner.
    - `describe(value)` puts a response in words, and `parse(text)` reads a typed one. A kind with
      no `parse` has free text, which has no gold and is not adjudicated.
    - `columns(item)` is what an export says about the item.
    - `agreement(items, seed)` is the raters' agreement, and `findings` adds the rest of a report.
    - With `whole_groups`, only a rater who does all of a group keeps their place in it.
    - With `reveals_more`, each item shows what the one before must not know, so an undo reaches
      back one item only.
    - With `shows_answers`, an item gives away the gold of an answer study on its article.
    - `positions(judged)` are the responses that settle or dispute an item, and `outcome(judged)` is
      the label or answer that it ends up with, or None.
    """

    name: str
    instructions: str
    examples: Sequence[Mapping[str, Any]] = ()
    present: Callable[[Shown, str | None], Shown] = lambda shown, _: shown
    check: Callable[[Shown, Value], Value]
    field: str
    summarise: Callable[[Shown], str]
    describe: Callable[[Value], str]
    parse: Callable[[str], Value] | None = None
    columns: Callable[[Item], Mapping[str, Any]]
    agreement: Callable[[Sequence[JudgedItem], int], Agreement]
    findings: Callable[[Sequence[JudgedItem], Mapping[str, Any], int], Findings]
    positions: Callable[[JudgedItem], list[Value]] = lambda judged: list(judged.responses.values())
    outcome: Callable[[JudgedItem], Any] = lambda _: None
    whole_groups: bool = False
    reveals_more: bool = False
    shows_answers: bool = False
    needs_fresh_raters: bool = False
    has_conditions: bool = False
    review: Review | None = None

    def verdict(self, value: Value) -> Hashable:
        given = value[self.field]
        return frozenset(given) if isinstance(given, list) else given

    def unanimous(self, judged: JudgedItem) -> Value | None:
        values = self.positions(judged)
        return values[0] if len(values) > 1 and len(set(map(self.verdict, values))) == 1 else None

    def overruled(self, judged: JudgedItem) -> bool:
        """As when the rater whose dissent led to the decision was excluded afterwards."""
        if not judged.decision or not (agreed := self.unanimous(judged)):
            return False
        return self.verdict(agreed) != self.verdict(judged.decision)

    def passes(self, value: Value, gold: Value) -> bool:
        """Scores a qualification or attention item. Sets of sentences need only overlap."""
        given, right = self.verdict(value), self.verdict(gold)
        both_sets = isinstance(given, frozenset) and isinstance(right, frozenset)
        return given == right or (
            both_sets and not set(value[self.field]).isdisjoint(gold[self.field])
        )


def typed_text(value: Value, field: str) -> str:
    """A rater's free text, trimmed."""
    text = value.get(field) or ""
    if not isinstance(text, str) or len(text) > MAX_TEXT:
        raise DisqError(f"A {field} is text of at most {MAX_TEXT:,} characters.")
    return text.encode(errors="replace").decode().replace("\0", "").strip()
