"""Two texts with a masked connective between them, and what a masked model makes of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.pair import Event, Pair, Range
from disq_core.events.phrasing import continued
from disq_core.events.spelling import detokenise
from disq_core.models.contract import Clause, Filler, Filling, Gap, Refusal, TextPair
from disq_core.probes.relations import NONE, RELATIONS
from disq_core.statistics.bootstrap import Floats

CLASSES = (*RELATIONS, NONE)
_OWNERS = {word: r.name for r in RELATIONS.values() for word in r.connectives.split()}
WORDS = tuple(_OWNERS)
_MEMBERS = np.array([[owner == name for name in RELATIONS] for owner in _OWNERS.values()])


def text_pair(pair: Pair, events: Sequence[Event] = (), *, backwards: bool = False) -> TextPair:
    first, second = (2, 1) if backwards else (1, 2)
    return TextPair(
        first=pair.sentence(first),
        second=pair.sentence(second),
        backwards=backwards,
        first_clauses=tuple(_clause(event) for event in events if event.side == first),
        second_clauses=tuple(_clause(event) for event in events if event.side == second),
    )


def _clause(event: Event) -> Clause:
    length = sum(end - start for start, end in event.ranges)
    return Clause(event.predicate, length, event.depth, event.episodic)


def fill_gaps(model: Filler, pairs: Sequence[TextPair]) -> list[Filling | Refusal]:
    """("it rained", "We left.") is read as "It rained. ___, we left.".

    The marks are the two sentences, and then the predicates of their clauses.
    """
    gaps = []
    for pair, second in zip(pairs, continued([_closed(p.second) for p in pairs]), strict=True):
        first, after = _closed(pair.first), f", {second}"
        before = first[:1].upper() + first[1:]
        marks = (
            (0, len(before)),
            (len(before), len(before + after)),
            *(_moved(clause.predicate, pair.first, before, 0) for clause in pair.first_clauses),
            *(_moved(c.predicate, pair.second, after, len(before)) for c in pair.second_clauses),
        )
        gaps.append(Gap(before=before, after=after, marks=marks))
    return model.fill(gaps, WORDS)


def _moved(span: Range, given: str, tidied: str, offset: int) -> Range:
    """Tidying changes spaces and punctuation, so a range is found again by counting letters."""
    letters = [offset + place for place, letter in enumerate(tidied) if letter.isalnum()]
    start, end = (sum(map(str.isalnum, given[:place])) for place in span)
    kept = letters[start:end]
    return (kept[0], kept[-1] + 1) if kept else (offset, offset + len(tidied))


def _closed(text: str) -> str:
    text = detokenise(text).rstrip(",;: ")
    return text if text.rstrip("\"'”’) ").endswith((".", "?", "!", "…")) else f"{text}."


def connective_scores(words: NDArray[np.float32]) -> Floats:
    """For the log-probabilities of `WORDS`, that of each relation's connectives together."""
    return np.log(np.exp(words.astype(float)) @ _MEMBERS + 1e-12)
