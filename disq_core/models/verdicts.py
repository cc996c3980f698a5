"""Where a reply says yes or no."""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from disq_core.models.contract import CERTAIN, Refusal, Said, Verdict, bounded, sigmoid
from disq_core.models.generative import NO, YES

VERDICT_TOKENS = 16
"""Enough for "The answer is **yes**", and the least that some hosts allow."""
_SLIGHTEST = 1e-3
_ANY = re.compile(rf"\b(?:{'|'.join(YES + NO)})\b", re.IGNORECASE)
_ECHO = re.compile(r"\b(?:yes|true)\W*(?:or|/)\W*(?:no|false)\b", re.IGNORECASE)
_WORD = rf"(?P<not>not\W+)?(?P<word>{'|'.join(YES + NO)})\b"
_ENDS = r"(?= *(?:$|[^\w ]|_|because|since))"
_PLACES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # As the answer, in so many words.
        r"(?:\b(?:answer|verdict)(?: to \w+ \w+)?(?:\W+(?:is|would be)\b|\W*:)|\\boxed(?:\W+text)?)"
        rf"[\W_]*{_WORD}(?! (?:one|doubt|longer)\b)",
        # At the start. "No" can also begin a phrase.
        rf"^[\W_]*{_WORD}(?:(?<!no)|{_ENDS}|(?= (?:it|the|this|that|there|they|i)\b))",
        # As the model's own view, in a sentence that holds nothing else.
        r"(?:^|[.!?\n])\W*I(?: would|['’]d| will|['’]ll)?(?: have to)? "
        rf"(?:say|answer|go with|think|believe|guess)[\W_]+{_WORD}{_ENDS}",
        # As a clause of its own.
        rf"(?:[,.:;?!\n]|\b(?:so|probably|therefore|likely)\b)[\W_]*{_WORD}{_ENDS}",
        # As what something is.
        rf"(?:\b(?:is|was)|['’]s)(?P<short>n['’]t)?[\W_]+{_WORD}{_ENDS}",
    )
]
_HEDGE = re.compile(r"n['’]t\b|\b(?:not|cannot|unlikely|whether|if|doubt|although|unclear)\b", re.I)
_DENIAL = re.compile(r"\W*I (?:do not|don['’]t) (?:think|believe)\b", re.IGNORECASE)


class Stated(NamedTuple):
    """`at` is where the word starts; None where a "not" turns it, so its chances say nothing."""

    yes: bool
    at: int | None


def stated_verdict(text: str) -> Stated | None:
    """By the plainest way in which it is said. None where two such places differ."""
    text = _ECHO.sub(lambda echo: "?" * len(echo[0]), text)
    for place in _PLACES:
        verdicts = []
        for match in place.finditer(text):
            turns = bool(match["not"]) + bool(match.groupdict().get("short"))
            if place is _PLACES[-1]:
                unquoted = re.sub('["“][^"”]*["”]', "", text[: match.start()])
                clause = re.split(r"[.!?\n]", unquoted)[-1]
                if _DENIAL.match(clause):
                    turns += 1
                elif _HEDGE.search(clause):
                    continue
            yes = (match["word"].lower() in YES) != turns % 2
            verdicts.append(Stated(yes, None if turns else match.start("word")))
        if verdicts:
            return verdicts[0] if len({verdict.yes for verdict in verdicts}) == 1 else None
    return None


def verdict_of(
    text: str, chances: tuple[float, float] | None, mass: float | None, how: Said, *, graded: bool
) -> Verdict | Refusal:
    """`chances` are the logarithms of P(yes) and P(no). They never overrule the text.

    Among the verdicts of a `graded` model, one without them would pass for a certain one.
    """
    stated = stated_verdict(text)
    if stated is None and (chances is None or _ANY.search(_ECHO.sub("", text))):
        reason = f"the reply {text!r} is neither yes nor no, or not plainly"
        return Refusal(reason=reason, reply=text)
    if graded and chances is None:
        reason = f"the reply {text!r} has no probability for its yes or no"
        return Refusal(reason=reason, reply=text)
    logit = bounded(chances[0] - chances[1]) if chances else CERTAIN
    if stated and (logit == 0 or (logit > 0) != stated.yes):
        logit = math.copysign(_SLIGHTEST if chances else CERTAIN, stated.yes - 0.5)
    how = replace(how, reply=text or None, cut=None if stated and how.cut == "answer" else how.cut)
    return Verdict(strength=sigmoid(logit), logit=logit, mass=mass, **how.said)
