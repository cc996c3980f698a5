"""What raters said of the answers in one pair's matrix."""

from collections import Counter, defaultdict
from typing import NamedTuple

from db import studies
from db.rating import collected
from db.studies import MAIN
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.studies.items import JudgedItem
from disq_core.studies.sampling import shown_answer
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
    found, shown = defaultdict(list), [(a, shown_answer(probed, a)) for a in probed.answers]
    with user.read() as connection:
        for study in (
            candidate for candidate in studies.visible(connection) if candidate.design.runs
        ):
            kind = study.contract
            items = studies.read_items(connection, study.id, MAIN, f"{probed.pair.id}/")
            decisions = collected.read_decisions(connection, study.id) if items else {}
            for number, item in items.items():
                responses = collected.read_responses(
                    connection, study.id, role=MAIN, item_id=number
                )
                said = {
                    str(response.person_id): response.value
                    for response in responses
                    if response.counted
                }
                judged = JudgedItem(item=item, responses=said, decision=decisions.get(number))
                if (final := kind.responses.outcome(judged)) is None:
                    continue
                given = Counter(map(kind.responses.describe, said.values()))
                label = LinkLabel(study.name, given, str(final), judged.decision is not None)
                for answer in (answer for answer, same in shown if same == item.shown):
                    found[answer].append(label)
    return dict(found)
