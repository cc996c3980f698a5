"""The gold of the chosen cell, and what the owner's keys on the heatmap do."""

from collections.abc import Mapping
from typing import Any

from disq_core.corpus.cells import CellPlace
from disq_core.errors import DisqError
from disq_core.probes.answers import ProbedPair
from disq_core.probes.matrix import Place
from disq_core.probes.relations import NONE, RELATIONS, explained
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.browsing import pair_position, probed_pair
from disq_workflows.runs.gold import set_gold, undo_gold
from pages.components.text import notice

GOLD_KEYS = [
    (NONE, "0", "No relation"),
    *(
        (name, key, explained(name, "the first", "The second event"))
        for name, key in zip(RELATIONS, "123456789QWETYIO", strict=True)
    ),
]


def show_gold(probed: ProbedPair, shown: Place) -> None:
    """`shown` is the chosen cell, in either panel."""
    for cell in probed.gold.get(_forwards(shown[0], shown[1] or NONE), ()):
        notice(f"This cell's gold: {cell.text}, from {cell.origin}.")


def act_on_gold(user: User, run: Run, action: Mapping[str, Any]) -> None:
    """The action names its pair and its cell, as the page may have moved on since."""
    position = pair_position(user, run, action["pair"])
    if position is None or (probed := probed_pair(user, run, position)) is None:
        raise DisqError("This run no longer has that pair, so no gold was set.")
    place = _forwards(*action["cell"].split("-"))
    if action["action"] == "undo":
        undo_gold(user, run, probed.pair)
    elif set(place) <= {event.id for event in probed.events}:
        set_gold(user, run, probed, place, action["relation"], also=action["action"] == "add")


def _forwards(source: str, target: str) -> CellPlace:
    """The ids of sentence 1's events begin with A, and those of sentence 2's with B."""
    return min(source, target), max(source, target)
