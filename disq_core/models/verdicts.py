"""Where a reply says yes or no."""

import math
import re
from typing import NamedTuple

from disq_core.models.contract import CERTAIN, Refusal, Said, Verdict, bounded, sigmoid
from disq_core.models.generative import NO, YES

VERDICT_TOKENS = 16
"""Enough for "The answer is **yes**", and the least that some hosts allow."""
_SLIGHTEST = 1e-3
_WORD = rf"(?P<word>{'|'.join(YES + NO)})\b(?!\W*(?:or|/)\W*(?:no|false)\b)"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"^[\W_]*{_WORD}(?! (?:one|doubt|answer)\b)",
        r"\b(?:answer|statement|claim|verdict|this|that|it|say)(?:\W+(?:is|was|s|would be))?"
        rf"[\W_]+(?P<negated>not\W+)?{_WORD}(?= *(?:$|[^\w ]|because|since|as\b|that\b))",
        rf"(?:[,.:\n]|\bso)[\W_]*{_WORD}\W*$",
    )
]


class Stated(NamedTuple):
    """`at` is where the word starts; None where a "not" turns it, so its chances say nothing."""

    yes: bool
    at: int | None


def stated_verdict(text: str) -> Stated | None:
    if not (found := next(filter(None, (place.search(text) for place in _PLACES)), None)):
        return None
    negated = bool(found.groupdict().get("negated"))
    return Stated(
        (found["word"].lower() in YES) != negated, None if negated else found.start("word")
    )


def verdict_of(
    text: str, chances: tuple[float, float] | None, mass: float | None, how: Said
) -> Verdict | Refusal:
    """`chances` are the logarithms of P(yes) and P(no). They never overrule the text."""
    stated = stated_verdict(text)
    if stated is None and chances is None:
        return Refusal(reason=f"the reply {text!r} is neither yes nor no")
    logit = bounded(chances[0] - chances[1]) if chances else CERTAIN
    if stated and (logit == 0 or (logit > 0) != stated.yes):
        logit = math.copysign(_SLIGHTEST if chances else CERTAIN, stated.yes - 0.5)
    return Verdict(strength=sigmoid(logit), logit=logit, mass=mass, **how.said)
