"""The owner's judgements: settling disagreements, and reading a qualification round."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from db import studies
from db.rating import collected
from db.rating.collected import Rater
from db.studies import MAIN, QUALIFICATION, Study
from disq_core.errors import DisqError
from disq_core.studies.contract import Kind
from disq_core.studies.items import Item, Value
from disq_workflows.access import User
from disq_workflows.names import named
from disq_workflows.studies.reports import judged_now


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """`responses` and `opinions` are sorted by content, so that their order names no rater."""

    item: str
    item_id: int
    question: str
    gist: str
    responses: tuple[Value, ...]
    opinions: tuple[str, ...]
    decision: Value | None


class DecidedMeanwhileError(DisqError):
    def __init__(self, decision: Value | None, kind: Kind) -> None:
        now = f"decided as {kind.responses.describe(decision)}" if decision else "opened again"
        super().__init__(f"This item was {now} in another tab. To change that, decide again.")
        self.decision = decision


def _adjudicated(study: Study) -> Kind:
    kind = study.contract
    if kind.responses.parse is None:
        raise DisqError(f"The responses of {study.name} are free text, so they settle nothing.")
    return kind


def typed_decision(study: Study, text: str) -> Value | None:
    parse = _adjudicated(study).responses.parse
    return None if text == "undo" or parse is None else parse(text)


def disagreements(user: User, study: Study) -> list[Disagreement]:
    """With the items that have a decision, whether or not their raters still differ."""
    kind = _adjudicated(study)
    return [
        Disagreement(
            item=judged.item.key,
            item_id=item_id,
            question=judged.item.shown.get("question") or kind.task.summarise(judged.item.shown),
            gist=kind.responses.gist(judged),
            responses=tuple(sorted(kind.responses.positions(judged), key=str)),
            opinions=tuple(kind.responses.opinions_on(judged)),
            decision=judged.decision,
        )
        for item_id, judged in judged_now(user, study).items()
        if judged.decision or kind.responses.disputed(judged)
    ]


def shown_item(user: User, study: Study, item_id: int) -> Mapping[str, Any]:
    with user.read() as connection:
        return study.contract.task.present(studies.read_item(connection, item_id)[1], None)


def item_ids(user: User, study: Study, role: str = MAIN) -> dict[str, int]:
    """By key."""
    with user.read() as connection:
        return {item.key: n for n, item in studies.read_items(connection, study.id, role).items()}


def find_item(user: User, study: Study, key: str) -> int:
    return named(item_ids(user, study), key, "item")


def adjudicate(
    user: User, study: Study, item_id: int, value: Value | None, seen: Disagreement | None = None
) -> Value | None:
    """Returns what it stored beside the responses. None withdraws the decision.

    `seen` is the item as a page showed it, which must still have that decision.
    """
    kind = _adjudicated(study)
    if value is not None:
        value = kind.task.check(shown_item(user, study, item_id), value)
    with user.write() as connection:
        studies.lock(connection, study.id)
        stands = collected.read_decisions(connection, study.id, item_id=item_id).get(item_id)
        if seen and stands not in (seen.decision, value):
            raise DecidedMeanwhileError(stands, kind)
        collected.add_decision(connection, item_id, value)
    return value


def settled_items(user: User, study: Study) -> list[Item]:
    """The items that were adjudicated, or on which two or more raters were unanimous, as gold."""
    kind, settled = _adjudicated(study), []
    items = judged_now(user, study)
    with user.read() as connection:
        for item_id, judged in items.items():
            if gold := judged.decision or kind.responses.unanimous(judged):
                shown = studies.read_item(connection, item_id)[1]
                settled.append(replace(judged.item, shown=shown, group=None, gold=gold))
    return settled


def qualification_round(user: User, study: Study, rater: Rater) -> list[tuple[Item, Value]]:
    with user.read(private=True) as connection:
        items = studies.read_items(connection, study.id, QUALIFICATION)
        their_round = {"person_id": rater.enrolment.person_id, "role": QUALIFICATION}
        responses = collected.read_responses(connection, study.id, **their_round)
    return [(items[response.item_id], response.value) for response in responses]
