"""How far raters agree. A missing rating is simply absent, never a category."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Any

import numpy as np
from scipy import sparse

from disq_core.statistics.bootstrap import MIN_UNITS, Bootstrap, levels_of
from disq_core.statistics.coefficients import Counts, cohen_kappa
from disq_core.statistics.estimate import Estimate, undefined

LEVELS = ("nominal", "ordinal", "interval")
# A crowd has thousands of rater pairs, most with a handful of shared items.
MAX_RATER_PAIRS = 45
MAX_CONFUSION_LABELS = 30

NO_OVERLAP = "no item has been rated by two raters"
ONE_LABEL = "everyone chose one label, so agreement beyond chance cannot be told"
MAX_RATERS = 500


@dataclass(frozen=True, kw_only=True)
class RatedItem:
    """`units` names what the item belongs to, widest first, as {"documents": …, "pairs": …}."""

    labels: Mapping[str, Hashable]
    units: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class RaterPair:
    first: str
    second: str
    kappa: Estimate


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """Each n counts the items with two or more ratings. `unit` is what the intervals resample."""

    level: str
    items: int
    raters: int
    ratings: int
    unit: str
    raw_agreement: Estimate
    alpha: Estimate
    fleiss_kappa: Estimate
    gwet_ac1: Estimate
    cohen_kappa: tuple[RaterPair, ...]
    rater_pairs: int
    labels: tuple[str, ...]
    confusion: list[list[int]]
    by_document: Mapping[str, "Agreement"]

    @property
    def level_name(self) -> str:
        return "MASI distance" if self.level == "masi" else self.level


def measure_agreement(
    items: Sequence[RatedItem],
    *,
    level: str = "nominal",
    labels: Sequence[Hashable] | None = None,
    seed: int = 0,
    details: bool = True,
    pairs: bool = True,
) -> Agreement:
    """`labels` is the scale, in order; by default the labels that were used, sorted.

    At the level "masi", a label is a frozenset. Only α depends on the level. `details` adds
    the figures for each document and, with `pairs`, for each pair of raters.
    """
    items = [item for item in items if item.labels]
    if labels is None:
        used: set[Any] = {label for item in items for label in item.labels.values()}
        labels = sorted(used, key=sorted if level == "masi" else None)
    bootstrap = _bootstrap(items, seed)
    counts = Counts([list(item.labels.values()) for item in items], labels, bootstrap)
    paired, n = counts.paired, int(counts.paired.sum())
    why = ONE_LABEL if n else NO_OVERLAP
    if len(set(counts.ratings[paired])) > 1:
        fleiss = undefined("the items do not all have the same number of ratings", n)
    else:
        fleiss = bootstrap.estimate(counts.fleiss_kappa(), paired, empty=why, n=n)
    closest, rater_pairs = _overlaps(items) if details and pairs else ([], 0)
    small = len(labels) <= MAX_CONFUSION_LABELS and level != "masi"
    return Agreement(
        level=level,
        items=len(items),
        raters=len({rater for item in items for rater in item.labels}),
        ratings=int(counts.ratings.sum()),
        unit=bootstrap.unit,
        raw_agreement=bootstrap.share(counts.agreement, paired, empty=NO_OVERLAP, n=n),
        alpha=bootstrap.estimate(counts.alpha(level), paired, empty=why, n=n),
        fleiss_kappa=fleiss,
        gwet_ac1=bootstrap.estimate(counts.gwet_ac1(), paired, empty=why, n=n),
        cohen_kappa=tuple(_rater_pair(a, b, items, seed) for a, b in closest),
        rater_pairs=rater_pairs,
        labels=tuple(label_name(label) for label in labels) if small else (),
        confusion=counts.confusion() if small else [],
        by_document={
            name: measure_agreement(
                of_document, level=level, labels=labels, seed=seed, details=False
            )
            for name, of_document in (_few_documents(items) if details else {}).items()
        },
    )


def _few_documents(items: Sequence[RatedItem]) -> dict[str, list[RatedItem]]:
    """The twice-rated items by document, where there are several but too few to resample."""
    documents = defaultdict(list)
    for item in items:
        if "documents" in item.units and len(item.labels) > 1:
            documents[item.units["documents"]].append(item)
    return dict(sorted(documents.items())) if 1 < len(documents) < MIN_UNITS else {}


def _bootstrap(items: Sequence[RatedItem], seed: int) -> Bootstrap:
    """Only units that hold a twice-rated item count towards the ten that a level needs."""
    for unit, keys in levels_of([item.units for item in items]).items():
        overlap = {key for key, item in zip(keys, items, strict=True) if len(item.labels) > 1}
        if len(overlap) >= MIN_UNITS:
            return Bootstrap({unit: keys}, seed)
    return Bootstrap({"items": range(len(items))}, seed)


def _overlaps(items: Sequence[RatedItem]) -> tuple[list[tuple[str, str]], int]:
    """The pairs of raters who share the most items, and how many pairs share any."""
    names = sorted({rater for item in items for rater in item.labels})
    number = {name: n for n, name in enumerate(names)}
    raters = np.array([number[rater] for item in items for rater in item.labels], dtype=np.intp)
    rows = np.repeat(np.arange(len(items)), [len(item.labels) for item in items])
    rated = sparse.csr_array((np.ones(len(rows)), (raters, rows)), shape=(len(names), len(items)))
    best: list[tuple[float, int, int]] = []
    total, step = 0, max(1, 1_000_000 // max(1, len(names)))
    for start in range(0, len(names), step):
        shared = np.triu((rated[start : start + step] @ rated.T).toarray(), start + 1)
        total += int(np.count_nonzero(shared))
        floor = -best[-1][0] if len(best) == MAX_RATER_PAIRS else 0
        first, second = np.nonzero(shared > floor)
        top = np.argsort(-shared[first, second], kind="stable")[:MAX_RATER_PAIRS]
        best += [
            (-shared[a, b], start + a, b) for a, b in zip(first[top], second[top], strict=True)
        ]
        best = sorted(best)[:MAX_RATER_PAIRS]
    return sorted((names[a], names[b]) for _, a, b in best), total


def _rater_pair(first: str, second: str, items: Sequence[RatedItem], seed: int) -> RaterPair:
    items = [item for item in items if first in item.labels and second in item.labels]
    bootstrap = _bootstrap(items, seed)
    draws = cohen_kappa(
        [item.labels[first] for item in items], [item.labels[second] for item in items], bootstrap
    )
    kappa = bootstrap.estimate(draws, [True] * len(items), empty=ONE_LABEL, n=len(items))
    return RaterPair(first=first, second=second, kappa=kappa)


def label_name(label: Hashable) -> str:
    if isinstance(label, frozenset):
        return ", ".join(map(str, sorted(label))) or "none"
    return f"{label:g}" if isinstance(label, float) else str(label)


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
    labelled = [item for item in items if item.labels]
    paired = np.flatnonzero([len(item.labels) > 1 for item in labelled])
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
        if 0 < len(shared) == len(paired):
            # Of two raters, this figure is the raw agreement, and should have the same interval.
            bootstrap = _bootstrap(labelled, seed).part(paired)
        else:
            units = [{**item.units, "items": str(n)} for n, (item, _) in enumerate(shared)]
            bootstrap = Bootstrap(levels_of(units), seed)
        why = "nobody else rated their items"
        by_rater[rater] = Reliability(
            items=len(rated[rater]),
            agreement=bootstrap.share(same, [1] * len(same), empty=why, n=len(same)),
            confusion=dict(sorted(confusion.items())),
            seconds=median(seconds[rater]) if seconds.get(rater) else None,
        )
    return by_rater
