"""What a rater of question pairs is told and shown, and what they may send."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from disq_core.errors import DisqError
from disq_core.studies.articles import question_sources
from disq_core.studies.contract import Kind, Shown
from disq_core.studies.items import Item, JudgedItem, Value
from disq_core.studies.similarity.findings import SCALE, similarity_agreement, similarity_findings
from disq_core.studies.similarity.from_questions import draw_question_pairs

INSTRUCTIONS = (
    "Two people each wrote a question that the marked sentence answers. Rate how far the two ask "
    "for the same thing. Go by their meaning in this article, not by their words."
)


def _present(shown: Shown, _: str | None) -> Shown:
    return {**shown, "article": shown["article"][: shown["target"]], "scale": list(SCALE.values())}


def _check(_: Shown, value: Value) -> Value:
    rating = value.get("rating")
    if type(rating) is not int or rating not in SCALE:
        raise DisqError(f"A rating is a whole number from 1 to 5, not {rating!r}.")
    return {"rating": rating}


def _columns(item: Item) -> Mapping[str, Any]:
    return {
        "article": item.units["documents"],
        "sentence": item.shown["target"],
        "sentence_text": item.hidden["sentence"],
        **dict(zip(("question1", "question2"), item.shown["questions"], strict=True)),
        **dict(zip(("anchor1", "anchor2"), item.hidden["anchors"], strict=True)),
    }


def _outcome(judged: JudgedItem) -> float | None:
    """The adjudicated rating, else the mean."""
    values = [judged.decision] if judged.decision else list(judged.responses.values())
    return sum(value["rating"] for value in values) / len(values) if values else None


SIMILARITY = Kind(
    name="similarity",
    title="Have people compare two questions",
    introduction="Raters see two questions that were written for the same sentence, neither "
    "their own, and rate from 1 to 5 how far they ask the same.",
    usual_name="similarity",
    sources=question_sources(draw_question_pairs),
    form=Path(__file__).with_name("form.js"),
    instructions=INSTRUCTIONS,
    present=_present,
    check=_check,
    field="rating",
    summarise=lambda shown: " / ".join(shown["questions"]),
    describe=lambda value: str(value["rating"]),
    parse=lambda text: {"rating": int(text) if text.isdecimal() else text},
    columns=_columns,
    agreement=similarity_agreement,
    findings=similarity_findings,
    outcome=_outcome,
    shows_answers=True,
    follow_up="Have their similarity rated",
)
