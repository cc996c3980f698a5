"""How a run's links fare against gold cells."""

from collections import defaultdict
from collections.abc import Sequence

from disq_core.corpus.cells import gold_cells
from disq_core.probes.answers import ProbedPair
from disq_core.probes.flags import Link
from disq_core.probes.metrics import Measure, Metric, Totals
from disq_core.probes.relations import LINKING
from disq_core.statistics.estimate import undefined

COUNTS = ("judged_links", "right_links", "gold", "sought_gold", "found_gold", "unmatched_gold")
_NO_GOLD = "no pair that counts has gold cells"


def gold_ceilings(probed: ProbedPair, links: Sequence[Link]) -> dict[str, list[float]]:
    """For each thing that one of `COUNTS` counts, the threshold from which it no longer does."""
    made = defaultdict(list)
    for answer in (link.answer for link in links):
        ends = (answer.source, answer.target)
        place = ends if probed.event(answer.source).side == 1 else ends[::-1]
        made[place].append((probed.forwards(answer), answer.strength))
    asked = {probed.forwards(answer) for answer in probed.answers}.intersection(LINKING)
    ceilings: dict[str, list[float]] = {name: [] for name in COUNTS}
    holding = defaultdict(set)
    for cell in gold_cells(probed.pair):
        ceilings["gold"].append(1)
        places = cell.places(probed.events)
        for place in places:
            holding[place].add(cell.relation)
        if not places:
            ceilings["unmatched_gold"].append(1)
        elif cell.relation in asked:
            finding = (s for place in places for r, s in made[place] if r == cell.relation)
            ceilings["sought_gold"].append(1)
            ceilings["found_gold"].append(max(finding, default=0))
    for place, relations in holding.items():
        ceilings["judged_links"] += [strength for _, strength in made[place]]
        ceilings["right_links"] += [strength for r, strength in made[place] if r in relations]
    return ceilings


def _share(totals: Totals, part: str, whole: str, empty: str) -> Measure:
    return totals.share(part, whole, empty=empty if totals.columns["gold"].any() else _NO_GOLD)


def _unmatched(totals: Totals) -> Measure:
    if totals.columns["gold"].any():
        return totals.count("unmatched_gold")
    return Measure(undefined(_NO_GOLD), totals.sums["unmatched_gold"])


METRICS = (
    Metric(
        "link_precision",
        "Links' precision",
        lambda t: _share(t, "right_links", "judged_links", "no link lies in a gold cell"),
        shown_as="share",
        leads=True,
    ),
    Metric(
        "link_recall",
        "Links' recall",
        lambda t: _share(t, "found_gold", "sought_gold", "no gold cell could have had its link"),
        shown_as="share",
    ),
    Metric(
        "unmatched_gold",
        "Gold cells that no event matched",
        _unmatched,
        shown_as="count",
        compared=False,
    ),
)
