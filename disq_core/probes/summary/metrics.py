"""A run's figures, with their resamples: one computation gives intervals and paired tests."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from disq_core.report.table import Cell, Share
from disq_core.statistics.bootstrap import Floats, Resampling, divide
from disq_core.statistics.estimate import Difference, Estimate

CHANCE = "chance"


@dataclass(frozen=True)
class Measure:
    """`draws` is the figure on each resample of `bootstrap`, which is over `pairs` pairs.

    A baseline that only some pairs have holds the model's draws on those, as `rival`.
    """

    estimate: Estimate
    draws: Floats
    bootstrap: Resampling
    pairs: int
    rival: Floats | None = None


class Totals:
    """Columns of counts, a row a pair, summed for all resamples at once."""

    def __init__(self, bootstrap: Resampling, columns: Mapping[str, ArrayLike]) -> None:
        self.bootstrap = bootstrap
        self.columns = {name: np.asarray(column, dtype=float) for name, column in columns.items()}
        sums = bootstrap.sums(np.column_stack(list(self.columns.values())))
        self.sums = dict(zip(columns, sums.T, strict=True))

    def measure(self, draws: Floats, of: str, *, empty: str) -> Measure:
        """A figure that rests on the things counted in the column `of`."""
        present, n = self.columns[of] > 0, round(self.sums[of][0])
        estimate = self.bootstrap.estimate(draws, present, empty=empty, n=n)
        return Measure(estimate, draws, self.bootstrap, len(present))

    def ratio(self, above: str, below: str, *, empty: str) -> Measure:
        return self.measure(divide(self.sums[above], self.sums[below]), below, empty=empty)

    def share(self, part: str, whole: str, *, empty: str) -> Measure:
        ratio = self.ratio(part, whole, empty=empty)
        present = self.columns[whole] > 0
        return replace(ratio, estimate=self.bootstrap.bounded(ratio.estimate, present))


@dataclass(frozen=True)
class Metric:
    """One figure. Listing it in a probe puts it in summaries, slices, leaderboards and tests.

    - `measure` gives it on any pairs' totals; without one it comes from `Probe.whole_run`.
    - `baselines` are what a model that understands nothing gets: numbers, or metrics by name.
    - `chance` is the same figure after shuffling the run's own answers, and is shown beside it.
    - One that is not `compared` stays out of slices' tables, leaderboards and tests, and one that
      is not `tabled` has no row or column until it is asked for.
    """

    name: str
    title: str
    measure: Callable[[Totals], Measure] | None = None
    _: KW_ONLY
    percent: bool = False
    lower_is_better: bool = False
    baselines: Mapping[str, float | str] = field(default_factory=dict)
    chance: Callable[[Totals], Measure] | None = None
    compared: bool = True
    tabled: bool = True

    def cell(self, estimate: Estimate | None) -> Cell:
        return Share(estimate) if estimate and self.percent else estimate


RIGHT_PAIRS = Metric(
    "right",
    "Pairs read rightly",
    lambda totals: totals.share("right", "judged", empty="no pair has a right answer to go by"),
    percent=True,
    tabled=False,
)
"""For the `metrics` of a probe that gives a `Reading`."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """The metrics on some pairs, by name. `unit` is what their intervals resample."""

    pairs: int
    unit: str
    figures: Mapping[str, Estimate]
    chance: Mapping[str, Estimate]


@dataclass(frozen=True, kw_only=True)
class Summary:
    """`slices` has the parts by each way to cut the run, and `details` what its probe adds.

    `against` tests each metric against its baselines and `CHANCE`, Holm-corrected by metric.
    """

    threshold: float
    overall: Part
    slices: Mapping[str, Mapping[str, Part]]
    details: Mapping[str, Any]
    against: Mapping[str, tuple[Difference, ...]]


class Measured:
    """A `Part` with its resamples, which are too large to be kept for long."""

    def __init__(self, metrics: Iterable[Metric], totals: Totals) -> None:
        self.totals, self._metrics = totals, list(metrics)
        self.pairs = len(next(iter(totals.columns.values())))
        self.figures = {m.name: m.measure(totals) for m in self._metrics if m.measure}

    @cached_property
    def _chance(self) -> dict[str, Measure]:
        return {m.name: m.chance(self.totals) for m in self._metrics if m.chance}

    def part(self) -> Part:
        return Part(
            pairs=self.pairs,
            unit=self.totals.bootstrap.unit,
            figures={name: measure.estimate for name, measure in self.figures.items()},
            chance={name: measure.estimate for name, measure in self._chance.items()},
        )

    def against(self) -> dict[str, tuple[Difference, ...]]:
        found = {}
        for metric in self._metrics:
            own = self.figures[metric.name]
            gaps = {name: self._gap(own, at) for name, at in metric.baselines.items()}
            gaps |= {CHANCE: own.draws - self._chance[metric.name].draws} if metric.chance else {}
            named = {(metric.name, name): gap for name, gap in gaps.items()}
            everyone = np.ones(own.pairs, dtype=bool)
            found[metric.name] = own.bootstrap.tests(named, everyone, empty="", n=own.estimate.n)
        return found

    def _gap(self, own: Measure, baseline: float | str) -> Floats:
        if not isinstance(baseline, str):
            return own.draws - baseline
        other = self.figures[baseline]
        return (own.draws if other.rival is None else other.rival) - other.draws


Slices = Mapping[str, Mapping[str, Measured]]
WholeRun = tuple[Mapping[str, Measure], Mapping[str, Any]]
"""The metrics that have no `measure`, and a summary's `details`."""
