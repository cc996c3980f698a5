"""Which of a choice's options a reply names."""

import re
from collections.abc import Sequence

from disq_core.models.contract import Choice


def named_option(text: str, choice: Choice) -> tuple[int, int] | None:
    """The option, and where it is said: at the start, as the answer, or as the only one named."""
    spelt = {_pattern(name): n for n, name in enumerate(choice.names)}
    letters = {
        rf"(?-i:{w})(?!\s*\w)": n for n, w in enumerate(choice.words) if w not in choice.names
    }
    places = [
        (found.start(), -len(found[0]), option)
        for pattern, option in (spelt | letters).items()
        for found in re.finditer(rf"(?<![\w-]){pattern}(?![\w-])", text, re.IGNORECASE)
        if not re.search(r"(?:\bnot|n['’]t)\W*$", text[: found.start()], re.IGNORECASE)
    ]
    lead = re.compile(r"(?:^|\b(?:label|answer|verdict)(?: is)?)[\W_]*$", re.IGNORECASE)
    stated = [place for place in places if lead.search(text[: place[0]])]
    if not stated and len({option for *_, option in places}) != 1:
        return None
    at, _, option = min(stated or places)
    return option, at


def _pattern(name: str) -> str:
    return r"[\s_-]?".join(map(re.escape, re.split(r"[\s_-]+", name)))


def shares(weights: Sequence[float]) -> list[float] | None:
    return [weight / sum(weights) for weight in weights] if sum(weights) > 0 else None
