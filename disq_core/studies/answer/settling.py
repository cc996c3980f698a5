"""What a question's answer is, once its raters have had their say."""

from collections.abc import Sequence

from disq_core.corpus.article import IMPOSSIBLE, AnchorQuestion
from disq_core.dcqa.material import ASKER, CONDITIONS, FULL, MODEL
from disq_core.studies.answer.gold import VERDICTS
from disq_core.studies.articles import PEOPLE, WRITERS, writers_title
from disq_core.studies.items import JudgedItem, Value, unanimous


def final_positions(judged: JudgedItem) -> list[Value]:
    """The responses under the question's most telling condition, as their reviews leave them."""
    seen = {response["condition"] for response in judged.responses.values()}
    best = next((name for name in CONDITIONS if name in seen), None)
    gold = judged.item.gold["sentences"] if judged.item.gold else []
    positions: list[Value] = []
    for rater, response in judged.responses.items():
        if response["condition"] == best:
            picked, verdict = response["sentences"], (judged.reviews.get(rater) or {}).get("review")
            if verdict == "gold":
                picked = gold
            elif verdict == "both":
                picked = [*gold, *picked]
            positions.append({**response, "sentences": sorted(set(picked))})
    return positions


def remarks(judged: JudgedItem, rater: str) -> list[str]:
    """What they said of the gold afterwards, and what was hidden from them."""
    verdict = (judged.reviews.get(rater) or {}).get("review")
    texts = [f"On seeing the gold: {VERDICTS[verdict].lower()}"] if verdict else []
    condition = judged.responses[rater]["condition"]
    return texts if condition == FULL else [*texts, CONDITIONS[condition]]


def describe(value: Value) -> str:
    return ", ".join(map(str, value["sentences"])) or "No answer"


def settled_answer(judged: JudgedItem) -> list[int] | None:
    """The adjudicated sentences, else those that all its raters stand by, two unless it has one."""
    positions = final_positions(judged)
    alone = positions[0] if judged.complete and len(positions) == 1 else None
    settled = judged.decision or alone or unanimous(positions, "sentences")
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
            meta={IMPOSSIBLE: not answer} | _by_model(judged),
        )
        for judged in items
        if (answer := settled_answer(judged)) is not None
    ]


def _by_model(judged: JudgedItem) -> dict[str, str]:
    (writer,) = judged.item.hidden.get(WRITERS, [PEOPLE])
    return {} if writer == PEOPLE else {MODEL: writer, ASKER: writers_title(judged.item)}
