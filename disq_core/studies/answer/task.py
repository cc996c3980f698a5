"""What a rater of anchor questions is told, and what they may send."""

from collections.abc import Mapping
from typing import Any

from disq_core.errors import DisqError
from disq_core.studies.answer.findings import answer_agreement, answer_findings
from disq_core.studies.items import Item, Value
from disq_core.studies.kind import Kind

INSTRUCTIONS = """\
A reader stopped at the anchor sentence and asked the question. Read on, and pick the sentence \
that answers it. Pick several only if each gives an answer. If no later sentence does, choose \
"No answer"."""


def _check(shown: Mapping[str, Any], value: Value) -> Value:
    picks, anchor, last = value.get("sentences"), shown["anchor"], len(shown["article"])
    if not isinstance(picks, list | tuple) or any(type(pick) is not int for pick in picks):
        raise DisqError('An answer is a list of sentence numbers, empty for "no answer".')
    for pick in picks:
        if not anchor < pick <= last:
            raise DisqError(f"Sentence {pick} cannot be picked: only {anchor + 1} to {last} can.")
    return {"sentences": sorted(set(picks))}


def _parse(text: str) -> Value:
    parts = [] if text.strip().lower() == "none" else [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise DisqError(f"Give sentence numbers such as 4,5, or none; not {text!r}.")
    return {"sentences": [int(part) for part in parts]}


def _passes(value: Value, gold: Value) -> bool:
    picks, answers = set(value["sentences"]), set(gold["sentences"])
    return bool(picks & answers) or picks == answers


def _columns(item: Item) -> Mapping[str, Any]:
    return {
        "article": item.group,
        "anchor": item.shown["anchor"],
        "anchor_text": item.hidden["anchor_text"],
        "question": item.shown["question"],
        "gold": item.gold and item.gold["sentences"],
    }


ANSWER = Kind(
    name="answer",
    instructions=INSTRUCTIONS,
    examples=(),
    check=_check,
    field="sentences",
    describe=lambda value: ", ".join(map(str, value["sentences"])) or "No answer",
    parse=_parse,
    passes=_passes,
    columns=_columns,
    agreement=answer_agreement,
    findings=answer_findings,
)
