"""How far each rater agrees with the others."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

from disq_core.statistics.agreement import MAX_CONFUSION_LABELS, RatedItem, label_name
from disq_core.statistics.bootstrap import Bootstrap, levels_of
from disq_core.statistics.estimate import Estimate

MAX_RATERS = 500


@dataclass(frozen=True, kw_only=True)
class Reliability:
    """`agreement` is the share of an item's other raters who gave the same label, averaged.

    `confusion` counts the others' labels by this rater's own. `seconds` is a median.
    """

    items: int
    agreement: Estimate
    confusion: Mapping[str, Mapping[str, int]]
    seconds: float | None

    def commonest_slip(self) -> str | None:
        slips = [(n, a, b) for a, row in self.confusion.items() for b, n in row.items() if a != b]
        count, theirs, other = max(slips, default=(0, "", ""))
        return f"{theirs} where another gave {other}, {count:,}×" if count else None


def reliabilities(
    items: Sequence[RatedItem], seed: int, seconds: Mapping[str, Sequence[float]]
) -> dict[str, Reliability]:
    """Of the `MAX_RATERS` with the most items."""
    rated: dict[str, list[tuple[RatedItem, Counter[Hashable]]]] = defaultdict(list)
    for item in items:
        counts = Counter(item.labels.values())
        for rater in item.labels:
            rated[rater].append((item, counts))
    small = len({label for item in items for label in item.labels.values()}) <= MAX_CONFUSION_LABELS
    by_rater = {}
    for rater in sorted(sorted(rated, key=lambda name: -len(rated[name]))[:MAX_RATERS]):
        shared = [(item, counts) for item, counts in rated[rater] if len(item.labels) > 1]
        same = [
            (counts[item.labels[rater]] - 1) / (len(item.labels) - 1) for item, counts in shared
        ]
        confusion: dict[str, Counter[str]] = defaultdict(Counter)
        for item, counts in shared if small else ():
            theirs = item.labels[rater]
            others = {label_name(label): n - (label == theirs) for label, n in counts.items()}
            confusion[label_name(theirs)] += Counter(others)
        units = [{**item.units, "items": str(n)} for n, (item, _) in enumerate(shared)]
        bootstrap, why = Bootstrap(levels_of(units), seed), "nobody else rated their items"
        by_rater[rater] = Reliability(
            items=len(rated[rater]),
            agreement=bootstrap.share(same, [1] * len(same), empty=why, n=len(same)),
            confusion=dict(sorted(confusion.items())),
            seconds=median(seconds[rater]) if seconds.get(rater) else None,
        )
    return by_rater
