"""Two sentences in text order, and the events in them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

Range = tuple[int, int]
"""[start, end) in Unicode code points of one sentence."""


@dataclass(frozen=True, kw_only=True)
class Event:
    """A predicate with its arguments. `ranges` and `predicate` lie in sentence `side`.

    The fields with defaults are what a parse says of it, and do not make it another event. `depth`
    is 0 for a main clause or one coordinated with it, 1 for a clause directly under one, and so on;
    a reported claim has the depth of its report. An `episodic` event happens at one time, and is
    no state, habit, generic truth or negated event. One that was not parsed is taken to be so.
    """

    id: str
    side: int
    text: str
    ranges: tuple[Range, ...]
    predicate: Range
    depth: int = field(default=0, compare=False)
    episodic: bool = field(default=True, compare=False)

    @property
    def main_range(self) -> Range:
        """The one that holds its predicate, which is marked where the event is an answer."""
        around = (span for span in self.ranges if span[0] <= self.predicate[0] < span[1])
        return next(around, self.ranges[0])


@dataclass(frozen=True, kw_only=True)
class Pair:
    """`events` holds only those that came with the data; a side with none is parsed.

    `salient` names the (side 1, side 2) event pairs that the data says carry the sense. `marks` are
    the records of the gold cells that were set after its import, oldest first.
    """

    id: str
    sentence1: str
    sentence2: str
    sense: str | None = None
    doc: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)
    events: tuple[Event, ...] = ()
    salient: tuple[tuple[str, str], ...] = ()
    marks: tuple[Mapping[str, Any], ...] = field(default=(), compare=False)

    def sentence(self, side: int) -> str:
        return self.sentence1 if side == 1 else self.sentence2


def event_id(side: int, number: int) -> str:
    """A1, A2… in sentence 1 and B1, B2… in sentence 2, numbered from 1 in text order."""
    return f"{'A' if side == 1 else 'B'}{number}"


def other_side(side: int) -> int:
    return 3 - side


def adjacent_pairs(doc: str, sentences: Iterable[str], earlier: Iterable[Pair]) -> list[Pair]:
    """An `earlier` pair with the same two sentences keeps its sense, its events and its gold."""
    known = {(pair.sentence1, pair.sentence2): pair for pair in earlier}
    pairs = []
    for number, (first, second) in enumerate(pairwise(sentences), 1):
        pair = known.get((first, second), Pair(id="", sentence1=first, sentence2=second))
        pairs.append(replace(pair, id=f"{doc}-{number}", doc=doc))
    return pairs
