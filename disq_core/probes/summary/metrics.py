"""Figures with their resamples kept, so that one computation gives intervals and paired tests."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from disq_core.statistics.bootstrap import Bootstrap, Floats, divide
from disq_core.statistics.estimate import Difference, Estimate


@dataclass(frozen=True)
class Measure:
    estimate: Estimate
    draws: Floats


@dataclass(frozen=True, kw_only=True)
class Measured:
    """One run's figures on some pairs, and the bootstrap that they were drawn with."""

    bootstrap: Bootstrap
    pairs: int
    figures: Mapping[str, Measure]

    def estimates(self) -> dict[str, Estimate]:
        return {name: measure.estimate for name, measure in self.figures.items()}


@dataclass(frozen=True, kw_only=True)
class Standings:
    """For each figure, every run's value, and the paired test between every two runs."""

    pairs: int
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]


class Totals:
    """Columns of counts, a row a pair, summed for all resamples at once."""

    def __init__(self, bootstrap: Bootstrap, columns: Mapping[str, ArrayLike]) -> None:
        self.bootstrap = bootstrap
        self.columns = {name: np.asarray(column, dtype=float) for name, column in columns.items()}
        sums = bootstrap.sums(np.column_stack(list(self.columns.values())))
        self.sums = dict(zip(columns, sums.T, strict=True))

    def measure(self, draws: Floats, of: str, *, empty: str) -> Measure:
        """A figure that rests on the things counted in the column `of`."""
        present, n = self.columns[of] > 0, round(self.sums[of][0])
        return Measure(self.bootstrap.estimate(draws, present, empty=empty, n=n), draws)

    def ratio(self, above: str, below: str, *, empty: str) -> Measure:
        return self.measure(divide(self.sums[above], self.sums[below]), below, empty=empty)

    def share(self, part: str, whole: str, *, empty: str) -> Measure:
        ratio = self.ratio(part, whole, empty=empty)
        present = self.columns[whole] > 0
        return replace(ratio, estimate=self.bootstrap.bounded(ratio.estimate, present))


def standings(runs: Mapping[str, Measured], figures: tuple[str, ...]) -> Standings:
    """The runs were measured on the same pairs, under the same resamples."""
    first = next(iter(runs.values()))
    known = [figure for figure in figures if figure in first.figures]
    return Standings(
        pairs=first.pairs,
        figures={f: {name: run.figures[f].estimate for name, run in runs.items()} for f in known},
        differences={
            figure: first.bootstrap.differences(
                {name: run.figures[figure].draws for name, run in runs.items()},
                np.ones(first.pairs, dtype=bool),
                empty="the figure is undefined for one of the runs",
                n=first.pairs,
            )
            for figure in known
        },
    )
