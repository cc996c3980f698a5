"""Two texts with a masked connective between them, and what a masked model makes of it."""

from collections.abc import Iterable

import numpy as np

from disq_core.events.phrasing import continued
from disq_core.events.spelling import detokenise
from disq_core.models.contract import Filler, Filling, Gap, Refusal
from disq_core.probes.relations import NONE, RELATIONS
from disq_core.statistics.bootstrap import Floats

Texts = tuple[str, str]
CLASSES = (*RELATIONS, NONE)
_OWNERS = {word: r.name for r in RELATIONS.values() for word in r.connectives.split()}
WORDS = tuple(_OWNERS)
_MEMBERS = np.array([[owner == name for name in RELATIONS] for owner in _OWNERS.values()])
# With nothing fitted, two texts count as unrelated unless some relation's connectives get this.
_LEAST_CHANCE = 0.02


def fill_gaps(model: Filler, wanted: Iterable[Texts]) -> dict[Texts, Filling | Refusal]:
    """("it rained", "We left.") is read as "It rained. ___, we left."."""
    distinct = list(dict.fromkeys(wanted))
    seconds = continued([_closed(second) for _, second in distinct])
    firsts = (_closed(first) for first, _ in distinct)
    gaps = [
        Gap(before=first[:1].upper() + first[1:], after=f", {second}")
        for first, second in zip(firsts, seconds, strict=True)
    ]
    return dict(zip(distinct, model.fill(gaps, WORDS), strict=True))


def _closed(text: str) -> str:
    text = detokenise(text).rstrip(",;: ")
    return text if text.rstrip("\"'”’) ").endswith((".", "?", "!", "…")) else f"{text}."


def connective_scores(words: Floats) -> Floats:
    """For rows of log-probabilities of `WORDS`, that of each class's connectives together."""
    chances = np.exp(words.astype(float)) @ _MEMBERS
    return np.log(np.column_stack([chances, np.full(len(words), _LEAST_CHANCE)]) + 1e-12)
