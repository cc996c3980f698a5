"""A comparison as a leaderboard: the ranking, the paired tests, and breakdowns of each figure."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.probes.comparison import Comparison
from disq_core.probes.open.tables import NAMES, resampled
from disq_core.probes.summary.metrics import Standings
from disq_core.probes.summary.tables import are_scores
from disq_core.probes.true_false.remarks import coverage_note
from disq_core.probes.true_false.score import COIN
from disq_core.probes.true_false.tables import SCORE_MEANING, SCORE_NAMES
from disq_core.report.table import Cell, Share, Table
from disq_core.report.words import counted, p_text
from disq_core.statistics.estimate import Difference, Estimate
from disq_core.studies.label.standings import LabelStandings

FIGURE_NAMES = (
    NAMES
    | SCORE_NAMES
    | {"correct": "Labelled Correct", "correct_links_per_pair": "Correct links per pair"}
)
SHARES = frozenset(
    {
        "symmetric",
        "contradiction",
        "symmetric_uncontradicted",
        "hallucination",
        "yes_rate",
        "correct",
    }
)
_LOWER_IS_BETTER = ("contradiction", "hallucination")
_FLAG_FIGURES = ("symmetric", "contradiction")
_LEVEL = 0.05


class Leaderboard:
    """Ranked by `figure`; by default the comparison's own choice."""

    def __init__(
        self,
        comparison: Comparison[Any],
        labels: LabelStandings | None = None,
        figure: str | None = None,
    ) -> None:
        self.comparison, self.labels = comparison, labels
        self.scored = are_scores(comparison.summaries)
        self.figures = {**comparison.figures, **(labels.figures if labels else {})}
        self._differences = {**comparison.differences, **(labels.differences if labels else {})}
        self.figure = figure or comparison.ranked_by
        if self.figure not in self.figures:
            raise DisqError(
                f"These runs have no figure {figure!r}. Choose from {', '.join(self.figures)}."
            )
        sign = 1 if self.figure in _LOWER_IS_BETTER else -1
        self._merit = {
            name: sign * estimate.value
            for name, estimate in self.figures[self.figure].items()
            if estimate.value is not None
        }
        self.ranking = sorted(comparison.summaries, key=lambda n: self._merit.get(n, float("inf")))

    def baselines(self) -> dict[str, float]:
        """What the ranking figure is for a model that understands nothing."""
        if self.figure in ("auc", "sense_auc"):
            return {"guessing": 0.5}
        blind = self._first.overall.text_blind.value if self.figure == "score" else None
        return {} if blind is None else {"text-blind": blind, "coin": COIN}

    @property
    def _first(self) -> Any:
        return next(iter(self.comparison.summaries.values()))

    def _rank(self, name: str) -> int | None:
        own = self._merit.get(name)
        return None if own is None else 1 + sum(other < own for other in self._merit.values())

    def _beaten(self, name: str) -> str:
        """The ranks of the runs that this one is ahead of by more than chance would explain."""
        rivals = (
            d.second if d.first == name else d.first
            for d in self._differences[self.figure]
            if name in (d.first, d.second) and d.p is not None and d.p < _LEVEL
        )
        ranks = {self._rank(rival) or 0 for rival in rivals}
        return ", ".join(str(rank) for rank in sorted(ranks) if rank > (self._rank(name) or 0))

    def table(self) -> Table:
        hidden = _FLAG_FIGURES if self.scored else ()
        others = [f for f in self.figures if f != self.figure and f not in hidden]
        thresholds = (
            {} if self.scored else {n: s.threshold for n, s in self.comparison.summaries.items()}
        )
        rows: list[list[Cell]] = [
            [
                self._rank(name),
                name + (f" at {thresholds[name]:.2f}" if len(set(thresholds.values())) > 1 else ""),
                _cell(self.figure, self.figures[self.figure].get(name)),
                self._beaten(name),
                *(_cell(figure, self.figures[figure].get(name)) for figure in others),
            ]
            for name in self.ranking
        ]
        titles = [FIGURE_NAMES[figure] for figure in others]
        return Table(
            key="leaderboard",
            title="Leaderboard",
            columns=["Rank", "Model", FIGURE_NAMES[self.figure], "Ahead of", *titles],
            rows=rows,
            note=self._note(),
        )

    def _note(self) -> str:
        comparison, first = self.comparison, self._first
        parts = [
            f"On {counted(comparison.pairs, 'shared pair')}.",
            resampled(comparison.unit),
            f"Ahead of: the ranks that it beats in a paired test, at p < {_LEVEL} after Holm's "
            "correction.",
        ]
        if self.scored and (blind := first.overall.text_blind.value) is not None:
            parts += [
                SCORE_MEANING,
                f"A coin scores {COIN}, and a model that never reads the text {blind:.3f}.",
                coverage_note(first),
            ]
        elif not self.scored:
            parts.append(f"Flags are shares of the links above the threshold {first.threshold}.")
        if self.labels:
            parts.append(
                f"Labels are the raters' in the study {self.labels.study}, weighted back to the "
                "links that it drew from, at the threshold 0.5."
            )
        return " ".join(filter(None, parts))

    def tests(self, *figures: str) -> Table:
        return Table(
            key="differences",
            title="Paired tests",
            columns=["Figure", "Runs", "Difference", "p"],
            rows=[
                [FIGURE_NAMES[f], *_test(f, d)]
                for f in figures
                for d in self._in_order(self._differences[f])
            ],
            note=f"A paired bootstrap over {self.comparison.unit}, on "
            f"{counted(self.comparison.pairs, 'shared pair')}. With more than two runs, p is "
            "Holm-corrected within each figure.",
        )

    def _in_order(self, differences: Sequence[Difference]) -> list[Difference]:
        """Each as the higher-ranked run minus the lower, from the top of the ranking down."""
        place = self.ranking.index
        turned = (d if place(d.first) < place(d.second) else _turned(d) for d in differences)
        return sorted(turned, key=lambda d: (place(d.first), place(d.second)))

    def parts(self, figure: str) -> dict[str, Mapping[str, Standings]]:
        """The ways in which a figure can be broken down."""
        ways = {"sense": self.comparison.by_sense, "type": self.comparison.by_type}
        return {
            by: own for by, own in ways.items() if any(figure in s.figures for s in own.values())
        }

    def breakdowns(self, figure: str) -> list[Table]:
        """Of `figure`, or where it has no parts of the first figure that has."""
        figure = self.broken_down(figure)
        tables = [self._breakdown(figure, by, parts) for by, parts in self.parts(figure).items()]
        return tables + self._by_flag()

    def broken_down(self, figure: str) -> str:
        return next((f for f in (figure, *self.figures) if self.parts(f)), figure)

    def _breakdown(self, figure: str, by: str, parts: Mapping[str, Standings]) -> Table:
        return Table(
            key=f"{figure}-by-{by}".replace("_", "-"),
            title=f"{FIGURE_NAMES[figure]}, by {by}",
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
                    *(_cell(figure, part.figures[figure][run]) for run in self.ranking),
                    self._orders(part.differences[figure]),
                ]
                for name, part in parts.items()
            ],
            note=f"Higher than: “1 > 2” says that model (1) has a higher figure "
            f"than model (2), at p < {_LEVEL} after Holm's correction within the row.",
        )

    def _orders(self, differences: Sequence[Difference]) -> str:
        place = {name: number for number, name in enumerate(self.ranking, 1)}
        below: dict[int, list[int]] = {}
        for d in differences:
            if d.p is not None and d.p < _LEVEL and d.estimate.value:
                high, low = (d.first, d.second) if d.estimate.value > 0 else (d.second, d.first)
                below.setdefault(place[high], []).append(place[low])
        return "; ".join(f"{n} > {', '.join(map(str, sorted(below[n])))}" for n in sorted(below))

    def _by_flag(self) -> list[Table]:
        if self.scored:
            title, note = "Flags", "Shares of each model's answers of yes."
            rows = {FIGURE_NAMES[f]: self.figures[f] for f in _FLAG_FIGURES}
        elif self.labels:
            title = "Labelled Correct, by flag"
            note = f"Among each model's links with the flag, in the study {self.labels.study}."
            rows = {FIGURE_NAMES[flag]: own for flag, own in self.labels.by_flag.items()}
        else:
            return []
        cells = [
            [flag, *(_cell("correct", own.get(run)) for run in self.ranking)]
            for flag, own in rows.items()
        ]
        return [
            Table(
                key="by-flag", title=title, columns=["Flag", *self.ranking], rows=cells, note=note
            )
        ]

    def all_tables(self) -> list[Table]:
        tables, tests = [self.table(), self.tests(*self.figures)], []
        for figure in self.figures:
            for by, parts in self.parts(figure).items():
                tables.append(self._breakdown(figure, by, parts))
                tests += [
                    [FIGURE_NAMES[figure], name, *_test(figure, difference)]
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
        return [*tables, *([by_part] if tests else []), *self._by_flag()]


def _cell(figure: str, estimate: Estimate | None) -> Cell:
    return Share(estimate) if estimate and figure in SHARES else estimate


def _turned(difference: Difference) -> Difference:
    old = difference.estimate
    value, low, high = (None if end is None else -end for end in (old.value, old.high, old.low))
    estimate = replace(old, value=value, low=low, high=high)
    return replace(difference, first=difference.second, second=difference.first, estimate=estimate)


def _test(figure: str, difference: Difference) -> list[Cell]:
    p = difference.p
    return [
        f"{difference.first} − {difference.second}",
        _cell(figure, difference.estimate),
        "< 0.001" if p is not None and p < 0.0005 else p_text(p),
    ]
