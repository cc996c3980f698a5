"""Figures as a leaderboard: the ranking by one of them, and its paired tests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isclose

from disq_core.errors import DisqError
from disq_core.probes.flags import FLAG_TITLES
from disq_core.probes.metrics import RIGHT_PAIRS, Metric
from disq_core.report.table import LEVEL, Cell, Table, counted, is_clear, paired_cells, with_rows
from disq_core.results.figures import Figures
from disq_core.results.tables import method_note, metric_table, wording_tables
from disq_core.statistics.estimate import Difference, Estimate, undefined

_LABELLED_CORRECT = Metric("correct", "Labelled Correct", shown_as="share", case="labelled link")
_CORRECT_LINKS = Metric("correct_links_per_pair", "Correct links per pair", case="labelled link")


@dataclass(frozen=True, kw_only=True)
class StudyFigures:
    """What a label study says of the same runs, as in a `Part`.

    `by_flag` has the share labelled Correct among each run's links with a flag.
    `links_per_pair` are those that the study drew from, and `ties` its unresolved items.
    """

    study: str
    figures: Mapping[str, Mapping[str, Estimate]]
    differences: Mapping[str, tuple[Difference, ...]]
    by_flag: Mapping[str, Mapping[str, Estimate]]
    links_per_pair: Mapping[str, float]
    ties: int
    model_raters: int = 0

    def beside(self, figures: Figures) -> "StudyFigures":
        """Correct links per pair are left undefined where `figures` count other links."""
        counted_here = figures.whole.figures["links_per_pair"]
        rates = self.links_per_pair
        if all(isclose(counted_here[run].value or 0, rate) for run, rate in rates.items()):
            return self
        name = _CORRECT_LINKS.name
        other = undefined("the study drew its links at another threshold, or from other pairs")
        return replace(
            self,
            figures={**self.figures, name: dict.fromkeys(rates, other)},
            differences={**self.differences, name: ()},
        )

    def note(self) -> str:
        note = (
            f"Labels are the raters' in the study {self.study}, weighted back to the links that it "
            "drew from, at the threshold 0.5."
        )
        if self.ties:
            note += f" They are not final, with {counted(self.ties, 'item')} still tied."
        if self.model_raters:
            return f"{note} They are model-labelled by {self.model_raters:,} of its raters."
        return note

    def table(self, ranking: Sequence[str]) -> Table:
        return Table(
            key="by-flag",
            title="Labelled Correct, by flag",
            columns=["Flag", *ranking],
            rows=[
                [FLAG_TITLES[flag], *(_LABELLED_CORRECT.cell(runs.get(run)) for run in ranking)]
                for flag, runs in self.by_flag.items()
            ],
            note=f"Among each model's links with the flag, in the study {self.study}.",
        )


def with_labels(figures: Figures, labels: StudyFigures | None) -> Figures:
    if labels is None:
        return figures
    labels = labels.beside(figures)
    whole = replace(
        figures.whole,
        figures={**figures.whole.figures, **labels.figures},
        differences={**figures.whole.differences, **labels.differences},
    )
    added = {metric.name: metric for metric in (_LABELLED_CORRECT, _CORRECT_LINKS)}
    return replace(figures, whole=whole, metrics={**figures.metrics, **added})


class Leaderboard:
    """Ranked by the metric named `by`, or else by the probe's own choice."""

    def __init__(
        self, figures: Figures, labels: StudyFigures | None = None, by: str | None = None
    ) -> None:
        figures = with_labels(figures, labels)
        self.figures, self.labels = figures, labels
        choices = {metric.name: metric for metric in figures.compared}
        if by is not None and by not in choices:
            raise DisqError(f"These runs have no figure {by!r}. Choose from {', '.join(choices)}.")
        self.metric = choices[by] if by else figures.leader
        # Without votes, right pairs are the agreement over again, so they are not tested.
        self.tested = [m for m in choices.values() if m is not RIGHT_PAIRS or m is self.metric]
        sign = 1 if self.metric.lower_is_better else -1
        self._merit = {
            run: sign * estimate.value
            for run, estimate in figures.whole.figures[self.metric.name].items()
            if estimate.value is not None
        }
        self.ranking = sorted(figures.runs, key=lambda run: self._merit.get(run, float("inf")))

    def _rank(self, run: str) -> int | None:
        merit = self._merit.get(run)
        return None if merit is None else 1 + sum(other < merit for other in self._merit.values())

    def _beaten(self, run: str) -> str:
        """The runs that this one is ahead of by more than chance would explain."""
        tests = self.in_order(self.figures.whole.differences[self.metric.name])
        return ", ".join(t.second for t in tests if t.first == run and is_clear(t.p))

    def table(self, notes: Sequence[str] = ()) -> Table:
        rows = [self._row(run) for run in self.ranking]
        sentences = [
            f"On {counted(self.figures.whole.pairs, 'shared pair')}. Clearly ahead of: the models "
            f"that it beats in a paired test, at p < {LEVEL} after Holm's correction.",
            method_note(self.figures),
            *notes,
            self.labels.note() if self.labels else "",
        ]
        return Table(
            key="leaderboard",
            title="Leaderboard",
            columns=list(rows[0]),
            rows=[list(row.values()) for row in rows],
            note=" ".join(filter(None, sentences)),
        )

    def _row(self, run: str) -> dict[str, Cell]:
        """By the columns' titles."""
        values, thresholds = self.figures.whole.figures, self.figures.thresholds
        threshold = f"{thresholds[run]:.2f}"
        row: dict[str, Cell] = {
            "Rank": self._rank(run),
            "Model": f"{run} at {threshold}" if len(set(thresholds.values())) > 1 else run,
            self.metric.title: self.metric.cell(values[self.metric.name].get(run)),
            "Clearly ahead of": self._beaten(run),
        }
        for metric in self.figures.beside(self.metric):
            row[metric.title] = metric.cell(values[metric.name].get(run))
        if self.figures.probe.asks_every_cell:
            row["Threshold"] = threshold
        return row

    def tests(self, *metrics: Metric) -> Table:
        whole = self.figures.whole
        return Table(
            key="differences",
            title="Paired tests",
            columns=["Figure", "Runs", "Difference", "p"],
            rows=[
                [metric.title, *paired_cells(t, metric.cell)]
                for metric in filter(self.figures.has_value, metrics)
                for t in self.in_order(whole.differences[metric.name])
            ],
            note=f"A paired bootstrap over {whole.unit}, on {counted(whole.pairs, 'shared pair')}. "
            "For a figure that counts the pairs read rightly, p is McNemar's if that is larger. "
            "With more than two runs, p is Holm-corrected within each figure.",
        )

    def duels(self) -> list[Table]:
        """Who is right where the other is wrong: one table, or none if no pair has an answer."""
        rows: list[list[Cell]] = [
            [duel.first, duel.second, duel.only_first, duel.only_second, duel.both, duel.neither]
            for duel in self.figures.duels
            if duel.both + duel.only_first + duel.only_second + duel.neither
        ]
        table = Table(
            key="who-is-right",
            title="Who is right",
            columns=["A", "B", "A right, B wrong", "B right, A wrong", "Both right", "Both wrong"],
            rows=rows,
            note=f"The numbers are pairs. {RIGHT_PAIRS.meaning}",
        )
        return with_rows(table)

    def in_order(self, tests: Sequence[Difference]) -> list[Difference]:
        """Each as the higher-ranked run minus the lower, from the top of the ranking down."""
        place = self.ranking.index
        turned = (t if place(t.first) < place(t.second) else t.turned() for t in tests)
        return sorted(turned, key=lambda test: (place(test.first), place(test.second)))

    def breakdowns(self, *metrics: Metric) -> list[Table]:
        """Those of `metrics` that the slices have, on each slice; then by wording and by flag."""
        tables = [
            metric_table(self.figures, way, metric)
            for metric in filter(self.figures.has_value, metrics)
            for way, parts in self.figures.slices.items()
            if any(metric.name in part.differences for part in parts.values())
        ]
        tables += wording_tables(self.figures)
        return [*tables, self.labels.table(self.ranking)] if self.labels else tables

    def slice_tests(self) -> list[Table]:
        """The paired tests of the ranking figure on each slice: one table, or none."""
        metric = self.metric
        rows: list[list[Cell]] = [
            [metric.title, name, *paired_cells(t, metric.cell)]
            for parts in self.figures.slices.values()
            for name, part in parts.items()
            for t in self.in_order(part.differences.get(metric.name, ()))
            if t.p is not None
        ]
        table = Table(
            key="differences-by-sense",
            title="Paired tests, by sense",
            columns=["Figure", "Pairs of", "Runs", "Difference", "p"],
            rows=rows,
            note="p is Holm-corrected over all the senses, and likewise over types and documents.",
        )
        return with_rows(table)

    def all_tables(self, notes: Sequence[str] = ()) -> list[Table]:
        tables = [self.table(notes), self.tests(*self.tested), *self.breakdowns(*self.tested)]
        return [*tables, *self.slice_tests(), *self.duels()]
