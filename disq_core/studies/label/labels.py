"""The three usual labels, and how an item gets its own."""

import re
from collections.abc import Iterable
from statistics import multimode

from disq_core.studies.items import JudgedItem, Value

CORRECT, INCORRECT, NON_CONTEXTUAL = LABELS = ("Correct", "Incorrect", "Non-contextual")
BROKEN = "Broken"
"""The question is at fault, not the model; counted apart."""
UNRESOLVED, TIED = "Unresolved", "Raters tied"
"""As it is exported, and as it heads a column."""
ALL, UNNAMED, FOILS = "All items", "No model named", "Foils"
"""Rows that stand among the models."""

TEXTS = ("sentence1", "sentence2", "question", "answer")
"""What is read of an item, to label it."""

PREDICTED_BY = {"symmetric": CORRECT, "contradiction": INCORRECT, "hallucination": NON_CONTEXTUAL}
"""The label that each flag is meant to predict."""

_SPELLINGS = {label.lower().replace("-", ""): label for label in (*LABELS, BROKEN)}
_SPELLINGS["brokenquestion"] = BROKEN


def known_label(text: str) -> str | None:
    """The label that `text` spells, in any case and with any spacing or hyphens."""
    return _SPELLINGS.get(re.sub(r"[\s_\-‐‑–]", "", text.lower()))


def majority(labels: Iterable[str]) -> str | None:
    """The label given most often; a tie is unresolved."""
    top = multimode(labels)
    return UNRESOLVED if len(top) > 1 else next(iter(top), None)


def item_label(judged: JudgedItem) -> str | None:
    """The adjudicated label, else the raters'."""
    labels = (response["label"] for response in judged.responses.values())
    return judged.decision["label"] if judged.decision else majority(labels)


def item_follow_up(judged: JudgedItem) -> str | None:
    """The adjudicator's answer, else that of the raters who gave the item's label."""
    label = item_label(judged)
    agreeing = (value for value in judged.decisive if value["label"] == label)
    return majority(value["follow_up"] for value in agreeing if value.get("follow_up"))


def described(value: Value) -> str:
    return ": ".join(filter(None, (value["label"], value.get("follow_up"))))
