"""The three labels, and how an item gets its own."""

import re
from collections import Counter
from collections.abc import Iterable

from disq_core.studies.items import JudgedItem

CORRECT, INCORRECT, NON_CONTEXTUAL = LABELS = ("Correct", "Incorrect", "Non-contextual")
BROKEN = "Broken"
"""The question is at fault, not the model; counted apart."""
UNRESOLVED = "Unresolved"

PREDICTED_BY = {"symmetric": CORRECT, "contradiction": INCORRECT, "hallucination": NON_CONTEXTUAL}
"""The label that each flag is meant to predict."""

_SPELLINGS = {label.lower().replace("-", ""): label for label in (*LABELS, BROKEN)}


def known_label(text: str) -> str | None:
    """The label that `text` spells, in any case and with any spacing or hyphens."""
    return _SPELLINGS.get(re.sub(r"[\s_\-‐‑–]", "", text.lower()))


def majority(labels: Iterable[str]) -> str | None:
    """The label given most often; a tie is unresolved."""
    top = Counter(labels).most_common(2)
    if not top:
        return None
    return UNRESOLVED if len(top) == 2 and top[0][1] == top[1][1] else top[0][0]


def raters_label(judged: JudgedItem) -> str | None:
    return majority(response["label"] for response in judged.responses.values())


def item_label(judged: JudgedItem) -> str | None:
    """The adjudicated label, else the raters'."""
    return judged.decision["label"] if judged.decision else raters_label(judged)
