"""A study's labelled items, as a list to look through."""

from collections.abc import Mapping
from dataclasses import dataclass

from db import results, runs
from db.studies import Study
from disq_core.errors import DisqError
from disq_core.probes.matrix import place_name
from disq_core.studies.contract import Kind
from disq_core.studies.items import NO_LABEL, Item, JudgedItem, Value
from disq_core.studies.sampling import shows
from disq_workflows.access import User
from disq_workflows.names import named
from disq_workflows.studies.reports import judged_now


@dataclass(frozen=True, kw_only=True)
class LabelledItem:
    """`given` are the raters' responses in words, and `judges` each model's.

    `in_full` is the `final` label with its follow-up answer, as in "Incorrect: fragment".
    """

    item: Item
    final: str
    in_full: str
    given: list[str]
    disputed: bool
    adjudicated: bool
    models: list[str]
    judges: Mapping[str, str]
    judged_otherwise: list[str]


def labelled_items(user: User, study: Study) -> list[LabelledItem]:
    kind, items = study.contract, []
    for judged in judged_now(user, study).values():
        if (final := kind.responses.outcome(judged)) is None:
            continue
        by_judge, origins = judged.by_models, judged.item.hidden.get("origins", ())
        more = (outcome(judged) for outcome in kind.responses.other_outcomes.values())
        items.append(
            LabelledItem(
                item=judged.item,
                final=str(final),
                in_full=": ".join([str(final), *filter(None, more)]),
                given=sorted(map(kind.responses.describe, judged.responses.values())),
                disputed=kind.responses.disputed(judged),
                adjudicated=judged.decision is not None,
                models=[origin["model"] for origin in origins if origin["model"]],
                judges={
                    name: kind.responses.describe(value) or NO_LABEL
                    for name, value in by_judge.items()
                },
                judged_otherwise=[
                    name for name in by_judge if _differs(kind, judged, by_judge[name])
                ],
            )
        )
    return items


def _differs(kind: Kind, judged: JudgedItem, of_judge: Value) -> bool:
    """In any part that it answered. Where raters are tied, it differs only from all of them."""
    if not of_judge[kind.responses.field]:
        return True
    outcomes = {kind.responses.field: kind.responses.outcome, **kind.responses.other_outcomes}
    for part, outcome in outcomes.items():
        theirs, final = [value.get(part) for value in judged.decisive], outcome(judged)
        if of_judge.get(part) and of_judge[part] not in ([final] if final in theirs else theirs):
            return True
    return False


def judged_otherwise(user: User, study: Study, judge: str) -> list[LabelledItem]:
    """Those on which it differs from the label that the raters' responses end up in."""
    items = labelled_items(user, study)
    judge = named({name: name for labelled in items for name in labelled.judges}, judge, "judge")
    return [labelled for labelled in items if judge in labelled.judged_otherwise]


def matrix_place(user: User, study: Study, item: Item, model: str) -> dict[str, str]:
    """The run, pair and cell in which the model gave the item's answer."""
    (run_id,) = (drawn.id for drawn in study.design.runs if drawn.name == model)
    with user.read() as connection:
        for run in runs.find(connection, id=run_id):
            position = results.position_of(connection, run, item.hidden["pair"])
            for probed in results.read(connection, run, [] if position is None else [position]):
                for answer in (a for a in probed.answers if shows(item, probed, a)):
                    cell = place_name((answer.source, answer.target))
                    return {"run": str(run.id), "pair": probed.pair.id, "cell": cell}
    raise DisqError(f"The run of {model} has been deleted, and its matrices with it.")
