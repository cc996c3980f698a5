"""What a question's answer is, once its raters have had their say."""

from disq_core.dcqa.conditions import CONDITIONS
from disq_core.studies.items import JudgedItem, Value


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
    picks = [response["sentences"] for response in final_positions(judged)]
    unanimous = len(picks) > 1 and all(own == picks[0] for own in picks)
    return judged.decision["sentences"] if judged.decision else picks[0] if unanimous else None
