"""A comparison as a leaderboard: the ranking, the paired tests, and breakdowns of each figure."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from disq_core.errors import DisqError
from disq_core.probes.comparison import Comparison, Standings
from disq_core.probes.summary.metrics import RIGHT_PAIRS, Metric
from disq_core.report.table import LEVEL, Cell, Table, counted, p_text, resampled
from disq_core.statistics.estimate import Difference, Estimate


@dataclass(frozen=True, kw_only=True)
class RatersStandings(ABC):
    """What a study says of the same runs: more figures, a sentence on them, and tables."""

    metrics: ClassVar[tuple[Metric, ...]]
    study: str
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]
    model_raters: int = 0

    @abstractmethod
    def note(self) -> str: ...

    @abstractmethod
    def tables(self, ranking: Sequence[str]) -> list[Table]: ...


class Leaderboard:
    """Ranked by `figure`; by default the comparison's own choice."""

    def __init__(
        self,
        comparison: Comparison,
        labels: RatersStandings | None = None,
        figure: str | None = None,
    ) -> None:
        self.comparison, self.labels, own = comparison, labels, comparison.overall
        metrics = (*comparison.probe.metrics, *(labels.metrics if labels else ()))
        self.metrics = {metric.name: metric for metric in metrics}
        self.figures = {**own.figures, **(labels.figures if labels else {})}
        self._differences = {**own.differences, **(labels.differences if labels else {})}
        self.figure = figure or comparison.leading()
        if self.figure not in self.figures:
            raise DisqError(
                f"These runs have no figure {figure!r}. Choose from {', '.join(self.figures)}."
            )
        sign = 1 if self.metrics[self.figure].lower_is_better else -1
        self._merit = {
            name: sign * estimate.value
            for name, estimate in self.figures[self.figure].items()
            if estimate.value is not None
        }
        self.ranking = sorted(comparison.summaries, key=lambda n: self._merit.get(n, float("inf")))

    def _rank(self, name: str) -> int | None:
        own = self._merit.get(name)
        return None if own is None else 1 + sum(other < own for other in self._merit.values())

    def _beaten(self, name: str) -> str:
        """The ranks of the runs that this one is ahead of by more than chance would explain."""
        rivals = (
            d.second if d.first == name else d.first
            for d in self._differences[self.figure]
            if name in (d.first, d.second) and d.p is not None and d.p < LEVEL
        )
        ranks = {self._rank(rival) or 0 for rival in rivals}
        return ", ".join(str(rank) for rank in sorted(ranks) if rank > (self._rank(name) or 0))

    def table(self) -> Table:
        others = [f for f in self.figures if f != self.figure and self.metrics[f].tabled]
        thresholds = {name: own.threshold for name, own in self.comparison.summaries.items()}
        rows: list[list[Cell]] = [
            [
                self._rank(name),
                name + (f" at {thresholds[name]:.2f}" if len(set(thresholds.values())) > 1 else ""),
                self.metrics[self.figure].cell(self.figures[self.figure].get(name)),
                self._beaten(name),
                *(self.metrics[figure].cell(self.figures[figure].get(name)) for figure in others),
            ]
            for name in self.ranking
        ]
        titles = [self.metrics[figure].title for figure in others]
        return Table(
            key="leaderboard",
            title="Leaderboard",
            columns=["Rank", "Model", self.metrics[self.figure].title, "Ahead of", *titles],
            rows=rows,
            note=self._note(),
        )

    def _note(self) -> str:
        comparison = self.comparison
        parts = [
            f"On {counted(comparison.overall.pairs, 'shared pair')}.",
            resampled(comparison.first.overall.unit),
            f"Ahead of: the ranks that it beats in a paired test, at p < {LEVEL} after Holm's "
            "correction.",
            comparison.probe.leaderboard_note(comparison.first),
            *comparison.notes,
            self.labels.note() if self.labels else "",
        ]
        return " ".join(filter(None, parts))

    def tests(self, *figures: str) -> Table:
        return Table(
            key="differences",
            title="Paired tests",
            columns=["Figure", "Runs", "Difference", "p"],
            rows=[
                [self.metrics[f].title, *self._test(f, d)]
                for f in figures
                for d in self._in_order(self._differences[f])
            ],
            note=f"A paired bootstrap over {self.comparison.first.overall.unit}, on "
            f"{counted(self.comparison.overall.pairs, 'shared pair')}. With more than two runs, "
            "p is Holm-corrected within each figure.",
        )

    def duels(self) -> list[Table]:
        """Who is right where the other is wrong: one table, or none if no pair has an answer."""
        tests = {(d.first, d.second): d for d in self._differences.get(RIGHT_PAIRS.name, ())}
        rows: list[list[Cell]] = [
            [
                *(d.first, d.second, d.only_first, d.only_second, d.both, d.neither),
                RIGHT_PAIRS.cell(tests[d.first, d.second].estimate),
                p_text(tests[d.first, d.second].p),
            ]
            for d in self.comparison.duels
            if d.both + d.only_first + d.only_second + d.neither
        ]
        counts = ["A right, B wrong", "B right, A wrong", "Both right", "Both wrong"]
        table = Table(
            key="who-is-right",
            title="Who is right",
            columns=["A", "B", *counts, "A − B", "p"],
            rows=rows,
            note="In pairs. A pair is right when the model's top relation is a most-voted one. "
            f"The test is a paired bootstrap over {self.comparison.first.overall.unit}, "
            "with a p no lower than McNemar's exact one, Holm-corrected over the rows.",
        )
        return [table] if rows else []

    def _in_order(self, differences: Sequence[Difference]) -> list[Difference]:
        """Each as the higher-ranked run minus the lower, from the top of the ranking down."""
        place = self.ranking.index
        turned = (d if place(d.first) < place(d.second) else _turned(d) for d in differences)
        return sorted(turned, key=lambda d: (place(d.first), place(d.second)))

    def parts(self, figure: str) -> dict[str, Mapping[str, Standings]]:
        """The ways in which a figure can be broken down."""
        ways = self.comparison.slices
        return {
            by: own for by, own in ways.items() if any(figure in s.figures for s in own.values())
        }

    def breakdowns(self, figure: str) -> list[Table]:
        """Of `figure`, or where it has no parts of the first figure that has."""
        figure = self.broken_down(figure)
        tables = [self._breakdown(figure, by, parts) for by, parts in self.parts(figure).items()]
        return tables + self._closing_tables()

    def broken_down(self, figure: str) -> str:
        return next((f for f in (figure, *self.figures) if self.parts(f)), figure)

    def _breakdown(self, figure: str, by: str, parts: Mapping[str, Standings]) -> Table:
        return Table(
            key=f"{figure}-by-{by}".replace("_", "-"),
            title=f"{self.metrics[figure].title}, by {by}",
            columns=[
                by.capitalize(),
                "Pairs",
                *(f"({n}) {run}" for n, run in enumerate(self.ranking, 1)),
                "Higher than",
            ],
            rows=[
                [
                    name,
                    part.pairs,
                    *(self.metrics[figure].cell(part.figures[figure][run]) for run in self.ranking),
                    self._orders(part.differences[figure]),
                ]
                for name, part in parts.items()
            ],
            note=f"Higher than: “1 > 2” says that model (1) has a higher figure "
            f"than model (2), at p < {LEVEL} after Holm's correction within the row.",
        )

    def _orders(self, differences: Sequence[Difference]) -> str:
        place = {name: number for number, name in enumerate(self.ranking, 1)}
        below: dict[int, list[int]] = {}
        for d in differences:
            if d.p is not None and d.p < LEVEL and d.estimate.value:
                high, low = (d.first, d.second) if d.estimate.value > 0 else (d.second, d.first)
                below.setdefault(place[high], []).append(place[low])
        return "; ".join(f"{n} > {', '.join(map(str, sorted(below[n])))}" for n in sorted(below))

    def _closing_tables(self) -> list[Table]:
        ranked = {name: self.comparison.summaries[name] for name in self.ranking}
        own = self.comparison.probe.leaderboard_tables(ranked)
        return own + (self.labels.tables(self.ranking) if self.labels else [])

    def _test(self, figure: str, d: Difference) -> list[Cell]:
        return [f"{d.first} − {d.second}", self.metrics[figure].cell(d.estimate), p_text(d.p)]

    def all_tables(self) -> list[Table]:
        tables, tests = [self.table(), self.tests(*self.figures)], []
        for figure in self.figures:
            for by, parts in self.parts(figure).items():
                tables.append(self._breakdown(figure, by, parts))
                tests += [
                    [self.metrics[figure].title, name, *self._test(figure, difference)]
                    for name, part in parts.items()
                    if figure == self.broken_down(self.figure)
                    for difference in self._in_order(part.differences[figure])
                ]
        by_part = Table(
            key="differences-by-sense",
            title="Paired tests, by sense",
            columns=["Figure", "Pairs of", "Runs", "Difference", "p"],
            rows=tests,
            note="p is Holm-corrected within each sense.",
        )
        return [*tables, *([by_part] if tests else []), *self._closing_tables(), *self.duels()]


def _turned(difference: Difference) -> Difference:
    old = difference.estimate
    value, low, high = (None if end is None else -end for end in (old.value, old.high, old.low))
    estimate = replace(old, value=value, low=low, high=high)
    return replace(difference, first=difference.second, second=difference.first, estimate=estimate)
