"""How a figure is defined. One computation on resamples gives its interval and its paired tests."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from disq_core.probes.tallies import Index, Tallies
from disq_core.report.table import Cell, Share
from disq_core.statistics.bootstrap import Bootstrap, Floats, divide
from disq_core.statistics.estimate import Estimate

T = TypeVar("T")


@dataclass(frozen=True)
class Measure:
    """`draws` is the figure as observed, and then on each resample.

    A baseline that only some pairs have holds the model's own draws on those pairs, as `rival`.
    """

    estimate: Estimate
    draws: Floats
    rival: Floats | None = None


class Totals:
    """The pairs of a run at `index`, as columns that are summed for all resamples at once."""

    def __init__(
        self,
        tallies: Tallies,
        index: Index,
        bootstrap: Bootstrap,
        columns: Mapping[str, ArrayLike],
        sums: Mapping[str, Floats] | None = None,
    ) -> None:
        self.tallies, self.index, self.bootstrap = tallies, index, bootstrap
        self.columns = {name: np.asarray(column, dtype=float) for name, column in columns.items()}
        self.sums = sums or bootstrap.named_sums(self.columns)
        self._cache: dict[object, Any] = {}

    def with_columns(self, **columns: ArrayLike) -> "Totals":
        """The same pairs and resamples, with these columns alone."""
        return Totals(self.tallies, self.index, self.bootstrap, columns)

    def cached(self, compute: Callable[["Totals"], T]) -> T:
        """For work that several figures share."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        result: T = self._cache[compute]
        return result

    def measure(self, draws: Floats, of: str, *, empty: str) -> Measure:
        """A figure that rests on the things counted in the column `of`, or else is `empty`."""
        present, cases = self.columns[of] > 0, round(self.sums[of][0])
        return Measure(self.bootstrap.estimate(draws, present, empty=empty, n=cases), draws)

    def ratio(self, above: str, below: str, *, empty: str) -> Measure:
        return self.measure(divide(self.sums[above], self.sums[below]), below, empty=empty)

    def share(self, part: str, whole: str, *, empty: str) -> Measure:
        draws, cases = divide(self.sums[part], self.sums[whole]), round(self.sums[whole][0])
        columns = self.columns[part], self.columns[whole]
        return Measure(self.bootstrap.share(*columns, empty=empty, n=cases, draws=draws), draws)

    def count(self, name: str) -> Measure:
        draws = self.sums[name]
        return Measure(Estimate(value=float(draws[0]), n=round(draws[0])), draws)


def _measured_elsewhere(totals: Totals) -> Measure:
    raise NotImplementedError("This figure comes from a study, and not from a run's tallies.")


@dataclass(frozen=True)
class Metric:
    """One figure. Listing it in a probe puts it in summaries, slices, leaderboards and tests."""

    name: str
    title: str
    measure: Callable[[Totals], Measure] = _measured_elsewhere
    _: KW_ONLY
    shown_as: Literal["number", "share", "count"] = "number"
    meaning: str = ""
    """Explains it and its baselines to a newcomer, in whole sentences."""
    case: str = ""
    """What it rests on, if more pairs alone would not add to that. It leads only with enough."""
    caveat: Callable[[Sequence[Any]], str] = lambda _: ""
    """From the runs' summaries, a sentence on what may put some of them at a disadvantage."""
    lower_is_better: bool = False
    leads: bool = False
    """Runs are ranked by the first of the metrics that lead which has a value."""
    baselines: Mapping[str, float | str] = field(default_factory=dict)
    """What it is tested against, by their titles: numbers, or the names of other metrics."""
    chance: Callable[[Totals], Measure] | None = None
    """The same figure after shuffling the run's own answers."""
    counts_right_pairs: Callable[[Totals], bool] = lambda _: False
    """Whether it is, on these pairs, the share read rightly. Its p then has McNemar's floor."""
    compared: bool = True
    """Whether runs are ranked and tested on it, which a baseline or a count is not."""
    tabled: bool = True
    """Whether it has a row or a column before it is asked for."""
    slow: bool = False
    """A slow figure is measured on the whole run, and on slices only when it is asked for."""
    group: str = ""
    """The key under which a summary's JSON has it."""

    def cell(self, estimate: Estimate | None) -> Cell:
        if estimate is None or self.shown_as == "number":
            return estimate
        return Share(estimate) if self.shown_as == "share" else estimate.n


def count_metric(name: str, title: str) -> Metric:
    return Metric(name, title, lambda totals: totals.count(name), shown_as="count", compared=False)


RIGHT_PAIRS = Metric(
    "right",
    "Pairs read rightly",
    lambda totals: totals.share("right", "judged", empty="no pair has a right answer to go by"),
    shown_as="share",
    meaning="A pair is read rightly if its reading is its sense, or has the most votes.",
    counts_right_pairs=lambda _: True,
    tabled=False,
    group="reading",
)
