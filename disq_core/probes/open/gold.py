"""How a run's links fare against gold cells."""

from collections import defaultdict
from collections.abc import Sequence

from disq_core.corpus.cells import OWNER, STUDY, CellPlace, GoldCell, gold_cells, gold_holds
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import Summary
from disq_core.probes.flags import Link
from disq_core.probes.metrics import Measure, Metric, Totals
from disq_core.probes.relations import LINKING
from disq_core.report.table import counted
from disq_core.statistics.estimate import undefined

_SOURCES = {"file_gold": "the imported file", "study_gold": "studies", "owner_gold": OWNER}
COUNTS = ("judged_links", "right_links", "unjudged_links", "found_gold")
CONSTANTS = ("gold", "sought_gold", "unmatched_gold", "model_gold", *_SOURCES)
"""Counts that are the same at every threshold, and so are stored once."""
_NO_GOLD = "no pair that counts has gold cells"


def gold_ceilings(probed: ProbedPair, links: Sequence[Link]) -> dict[str, list[float]]:
    """For each thing that is counted, the threshold from which it no longer does."""
    ceilings: dict[str, list[float]] = {name: [] for name in (*COUNTS, *CONSTANTS)}
    strongest: dict[tuple[CellPlace | None, str], float] = defaultdict(float)
    for answer in (link.answer for link in links):
        verdict, made = probed.gold_verdict(answer), (probed.place(answer), probed.forwards(answer))
        strongest[made] = max(strongest[made], answer.strength)
        ceilings["unjudged_links" if verdict is None else "judged_links"].append(answer.strength)
        if verdict:
            ceilings["right_links"].append(answer.strength)
    asked = {probed.forwards(answer) for answer in probed.answers}.intersection(LINKING)
    sought = set()
    for cell in gold_cells(probed.pair):
        for name in ("gold", _source(cell)):
            ceilings[name].append(1)
        if cell.model_labelled:
            ceilings["model_gold"].append(1)
        if not (places := cell.places(probed.events)):
            ceilings["unmatched_gold"].append(1)
        standing = tuple(p for p in places if gold_holds(probed.gold[p], cell.relation))
        if standing and cell.relation in asked and cell.holds is not False:
            sought.add((standing, cell.relation))
    for standing, relation in sought:
        ceilings["sought_gold"].append(1)
        ceilings["found_gold"].append(max(strongest[place, relation] for place in standing))
    return ceilings


def _source(cell: GoldCell) -> str:
    if cell.source == OWNER:
        return "owner_gold"
    return "study_gold" if cell.source.startswith(STUDY) else "file_gold"


def details(totals: Totals) -> dict[str, int]:
    """How many gold cells come from where."""
    return {name: round(totals.columns[name].sum()) for name in (*_SOURCES, "model_gold")}


def note(summary: Summary) -> str:
    counts = summary.details["gold"]
    parts = [f"{counts[name]:,} from {title}" for name, title in _SOURCES.items() if counts[name]]
    if not parts:
        return ""
    return (
        f"Gold cells: {', '.join(parts)}. A link that the gold says nothing of is unjudged, and "
        "counts as neither right nor wrong."
    )


def warnings(summary: Summary) -> list[str]:
    if by_models := summary.details["gold"]["model_gold"]:
        cells = counted(by_models, "gold cell")
        return [f"The links' precision and recall rest on model-labelled gold ({cells})."]
    return []


def _pooling(summaries: Sequence[Summary]) -> str:
    shares = [
        f"{share:.0%} of the links of {summary.name}"
        for summary in summaries
        if summary.details["gold"]["study_gold"]
        if (share := summary.figures["unjudged_links"].value)
    ]
    if not shares:
        return ""
    return f"The gold, which comes from a study, does not judge {' or '.join(shares)}."


def _unjudged(totals: Totals) -> Measure:
    links = totals.columns["judged_links"] + totals.columns["unjudged_links"]
    if not totals.columns["gold"].any():
        return Measure(undefined(_NO_GOLD), totals.sums["unjudged_links"])
    shares = totals.with_columns(part=totals.columns["unjudged_links"], whole=links)
    return shares.share("part", "whole", empty="there are no links")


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
        lambda t: _share(t, "right_links", "judged_links", "the gold judges no link"),
        shown_as="share",
        meaning="Precision is the share of links that are right, among those that the gold judges. "
        "One label judges a link in both directions. Gold from a study favours the models that it "
        "drew from.",
        leads=True,
        case="judged link",
        caveat=_pooling,
    ),
    Metric(
        "link_recall",
        "Links' recall",
        lambda t: _share(t, "found_gold", "sought_gold", "no gold cell could have had its link"),
        shown_as="share",
        meaning="Recall is the share of the gold's relations for which the model makes a link.",
        case="gold relation",
        caveat=_pooling,
    ),
    Metric(
        "unjudged_links",
        "Links that are unjudged",
        _unjudged,
        shown_as="share",
        meaning="A link is unjudged if the gold says nothing of it. It is not counted as wrong.",
        compared=False,
    ),
    Metric(
        "unmatched_gold",
        "Gold cells that no event matched",
        _unmatched,
        shown_as="count",
        compared=False,
    ),
)
