"""What raters said of the answers in one pair's matrix."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection

from db import studies
from db.rating import collected
from db.studies import MAIN, Study
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.studies.items import Item, JudgedItem
from disq_core.studies.sampling import shows
from disq_workflows.access import User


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
