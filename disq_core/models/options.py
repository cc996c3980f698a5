"""Which of a choice's options a reply names."""

import re
from collections.abc import Sequence

from disq_core.models.contract import Choice, Refusal

_STATED = re.compile(r"(?:^|\b(?:label|verdict)(?: is)?|\banswer\W*:)[\W_]*$", re.IGNORECASE)
_ENDS = re.compile(r"[^\S\n]*(?:[^\w\s]|\n|$)")
_DENIED = re.compile(r"(?:\bnot|n['’]t)\W*$", re.IGNORECASE)
_HEDGED = re.compile(
    r"\b(?:not|never|neither|hardly|partly|partially|but|however|(?:al)?though)\b|n['’]t\b",
    re.IGNORECASE,
)


def named_option(text: str, choice: Choice, *, cut: bool = False) -> tuple[int, int] | None:
    """The option, and where it is said. None where that is in doubt.

    "The answer is correct, but…" speaks of the item's answer, and gives no label. So prose counts
    only if it is whole, names one option, and has no hedge.
    """
    spelt = {_pattern(name): n for n, name in enumerate(choice.names)}
    letters = {
        rf"(?-i:{w})(?!\s*\w)": n for n, w in enumerate(choice.words) if w not in choice.names
    }
    found = [
        (one.start(), one.end(), option)
        for pattern, option in (spelt | letters).items()
        for one in re.finditer(rf"(?<![\w-]){pattern}(?![\w-])", text, re.IGNORECASE)
    ]
    # "Relevant" may stand within "Partly relevant".
    places = sorted(
        (start, end, option)
        for start, end, option in found
        if not any(a <= start and end <= b and b - a > end - start for a, b, _ in found)
        and not _DENIED.search(text[:start])
    )
    alone = len({option for *_, option in places}) == 1
    for start, end, option in places:
        if _STATED.search(text[:start]) and (alone or _ENDS.match(text, end)):
            return option, start
    if alone and not cut and not _HEDGED.search(text[: places[0][0]] + text[places[0][1] :]):
        return places[0][2], places[0][0]
    return None


def no_option(text: str) -> Refusal:
    return Refusal(reason=f"the reply {text!r} names no one label", replied=True)


def _pattern(name: str) -> str:
    return r"[\s_\-‐‑–]?".join(map(re.escape, re.split(r"[\s_\-‐‑–]+", name)))


def shares(weights: Sequence[float]) -> list[float] | None:
    return [weight / sum(weights) for weight in weights] if sum(weights) > 0 else None
