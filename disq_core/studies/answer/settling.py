"""What a question's answer is, once its raters have had their say."""

from collections.abc import Sequence

from disq_core.corpus.anchoring import IMPOSSIBLE
from disq_core.corpus.article import AnchorQuestion
from disq_core.dcqa.material import CONDITIONS
from disq_core.studies.items import JudgedItem, Value, unanimous


def final_positions(judged: JudgedItem) -> list[Value]:
    """The responses under the question's most telling condition, as their reviews leave them."""
    seen = {response["condition"] for response in judged.responses.values()}
    best = next((name for name in CONDITIONS if name in seen), None)
    gold = judged.item.gold["sentences"] if judged.item.gold else []
    positions: list[Value] = []
    for rater, response in judged.responses.items():
        if response["condition"] == best:
            own, verdict = response["sentences"], (judged.reviews.get(rater) or {}).get("review")
            picks = gold if verdict == "gold" else [*gold, *own] if verdict == "both" else own
            positions.append({**response, "sentences": sorted(set(picks))})
    return positions


def settled_answer(judged: JudgedItem) -> list[int] | None:
    """The adjudicated sentences, else those that two or more raters all stand by."""
    settled = judged.decision or unanimous(final_positions(judged), "sentences")
    return settled["sentences"] if settled else None


def answered_questions(items: Sequence[JudgedItem]) -> list[AnchorQuestion]:
    """Those whose answer is settled."""
    return [
        AnchorQuestion(
            id=judged.item.key,
            article=judged.item.units["documents"],
            text=judged.item.shown["question"],
            anchor=judged.item.shown["anchor"],
            answers=tuple(answer),
            meta={IMPOSSIBLE: not answer},
        )
        for judged in items
        if (answer := settled_answer(judged)) is not None
    ]
