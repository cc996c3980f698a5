"""What raters said: as a list of a study's items, and of the answers in one pair's matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import Connection

from db import results, runs, studies
from db.rating import collected
from db.runs import Run
from db.studies import MAIN, Study
from disq_core.errors import DisqError
from disq_core.probes.answers import Answer, ProbedPair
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


def answers_shown(
    connection: Connection, run: Run, item: Item
) -> Iterator[tuple[ProbedPair, Answer]]:
    """The run's answers that the item shows, each with its pair."""
    position = results.position_of(connection, run, item.hidden["pair"])
    for probed in results.read(connection, run, [] if position is None else [position]):
        yield from ((probed, answer) for answer in probed.answers if shows(item, probed, answer))


def matrix_place(user: User, study: Study, item: Item, model: str) -> dict[str, str]:
    """The run, pair and cell in which the model gave the item's answer."""
    (run_id,) = (drawn.id for drawn in study.design.runs if drawn.name == model)
    with user.read() as connection:
        for run in runs.find(connection, id=run_id):
            for probed, answer in answers_shown(connection, run, item):
                cell = place_name((answer.source, answer.target))
                return {"run": str(run.id), "pair": probed.pair.id, "cell": cell}
    raise DisqError(f"The run of {model} has been deleted, and its matrices with it.")


class LinkLabel(NamedTuple):
    """`given` counts the raters' labels, and `final` is the one that the item ends up with."""

    study: str
    given: Counter[str]
    final: str
    adjudicated: bool


Labelled = dict[Answer, list[LinkLabel]]


def link_labels(user: User, probed: ProbedPair) -> Labelled:
    """From any study that showed the same question and answer, whichever run gave it."""
    labels = defaultdict(list)
    with user.read() as connection:
        for study in studies.visible(connection):
            for item, label in _labels_of_pair(connection, study, probed.pair.id):
                for answer in (a for a in probed.answers if shows(item, probed, a)):
                    labels[answer].append(label)
    return dict(labels)


def _labels_of_pair(
    connection: Connection, study: Study, pair_id: str
) -> Iterator[tuple[Item, LinkLabel]]:
    if not study.design.runs:
        return
    kind, items = study.contract, studies.read_items(connection, study.id, MAIN, f"{pair_id}/")
    decisions = collected.read_decisions(connection, study.id) if items else {}
    for item_id, item in items.items():
        responses = collected.read_responses(connection, study.id, role=MAIN, item_id=item_id)
        values = {str(r.person_id): r.value for r in responses if r.counted}
        judged = JudgedItem(item=item, responses=values, decision=decisions.get(item_id))
        if (final := kind.responses.outcome(judged)) is not None:
            counts = Counter(map(kind.responses.describe, values.values()))
            yield item, LinkLabel(study.name, counts, str(final), judged.decision is not None)
