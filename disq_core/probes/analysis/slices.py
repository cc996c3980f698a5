"""Every figure on each slice of one run, or of several on their shared pairs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from disq_core.probes.analysis.parts import Columns, cut, known_way, ways
from disq_core.probes.comparison import Standings, compared_figures, standings
from disq_core.probes.contract import Probe
from disq_core.probes.summary.metrics import RIGHT_PAIRS, Measured, Metric, Part, Summary, Totals
from disq_core.probes.summary.tables import PARTS_RESAMPLED
from disq_core.probes.summary.tallies import Index, Tallies
from disq_core.report.plain import plain
from disq_core.report.table import FEW, Cell, Table, counted, p_text
from disq_core.statistics.bootstrap import holm
from disq_core.statistics.estimate import Difference, Estimate

Tests = Mapping[str, Mapping[str, float | None]]
"""By figure, each slice's p."""


@dataclass(frozen=True, kw_only=True)
class Slicing:
    """`parts` is by run, then by slice; so are `summaries`, where whole ones were asked for.

    `unusual` tests a lone run's slices against the whole run, and `standings` sets runs against
    each other. Either way, a figure's tests on all slices are Holm-corrected together.
    `tied` counts each slice's pairs that have several right readings.
    """

    probe: Probe
    by: str
    title: str
    overall: Mapping[str, Part]
    parts: Mapping[str, Mapping[str, Part]]
    summaries: Mapping[str, Mapping[str, Summary]]
    standings: Mapping[str, Standings]
    unusual: Tests
    tied: Mapping[str, int]

    def values(self, figure: str) -> dict[str, dict[str, Estimate]]:
        """By run, then by slice."""
        return {
            run: {name: part.figures[figure] for name, part in own.items()}
            for run, own in self.parts.items()
        }

    def usual_metric(self) -> Metric:
        """The share of right pairs where there is one, else the first figure that has a value."""
        figures = next(iter(self.overall.values())).figures
        wanted = (RIGHT_PAIRS.name, *compared_figures(self.probe))
        summed = [self.probe.metric(name) for name in wanted if name in figures]
        summed = [metric for metric in summed if metric.measure]
        return next((m for m in summed if figures[m.name].value is not None), summed[-1])

    def gaps(self, figure: str) -> list[tuple[str, Difference]]:
        """The largest first; those of slices that are too small to be tested come last."""
        found = [(n, d) for n, own in self.standings.items() for d in own.differences[figure]]
        return sorted(found, key=lambda gap: (gap[1].p is None, -abs(gap[1].estimate.value or 0)))

    def records(self, run: str) -> dict[str, Any]:
        """The `slices` of a summary's JSON."""
        return {name: self.probe.summary_record(own) for name, own in self.summaries[run].items()}

    def record(self) -> dict[str, Any]:
        """What a command's JSON gains beside the summaries. The keys are public."""
        tests = (
            {"slice_tests": self.unusual} if len(self.parts) == 1 else {"slices": self.standings}
        )
        return dict(plain({"sliced_by": self.by, **tests}))

    def table(self, metric: Metric) -> Table:
        """Of one figure, with its tests."""
        values, lone = self.values(metric.name), len(self.parts) == 1
        sizes = {name: part.pairs for name, part in next(iter(self.parts.values())).items()}
        rows: list[list[Cell]]
        if lone:
            ((_, own),), tests = values.items(), self.unusual.get(metric.name, {})
            heads = [metric.title, "p"]
            rows = [[n, sizes[n], metric.cell(own[n]), _p(tests.get(n))] for n in sizes]
            test = "p tests a slice against the whole run"
            if metric.name == RIGHT_PAIRS.name and any(self.tied.values()):
                heads = ["With tied votes", *heads]
                rows = [
                    [*row[:2], self.tied[n], *row[2:]] for n, row in zip(sizes, rows, strict=True)
                ]
        else:
            heads = ["A", "B", f"{metric.title}: A", f"{metric.title}: B", "A − B", "p"]
            rows = [
                [
                    *(name, sizes[name], d.first, d.second),
                    *map(metric.cell, (values[d.first][name], values[d.second][name], d.estimate)),
                    _p(d.p),
                ]
                for name, d in self.gaps(metric.name)
            ]
            if len(values) == 2:
                heads, rows = [*values, *heads[-2:]], [row[:2] + row[4:] for row in rows]
                heads[2] = " − ".join(values)
            test = "The largest differences come first. p is from a paired bootstrap"
        return Table(
            key=f"{metric.name}-slices".replace("_", "-"),
            title=f"{metric.title}, by {self.by}" + f": {next(iter(values))}" * lone,
            columns=[self.title, "Pairs", *heads],
            rows=rows,
            note=f"{test}, Holm-corrected over the rows; a slice needs {counted(FEW, 'case')} "
            f"for a test. {PARTS_RESAMPLED}",
        )

    def all_figures(self) -> list[Table]:
        """A table a run."""

        def cells(part: Part) -> dict[str, Cell]:
            shown = [m for m in self.probe.metrics if not m.tabled and m.name in part.figures]
            more = {m.title: m.cell(part.figures[m.name]) for m in shown}
            return self.probe.part_cells(part) | more

        return [
            Table(
                key=f"slices-{number}" if len(self.parts) > 1 else "slices",
                title=f"Every figure, by {self.by}: {run}",
                columns=[self.title, *cells(self.overall[run])],
                rows=[[name, *cells(part).values()] for name, part in own.items()],
                note=PARTS_RESAMPLED,
            )
            for number, (run, own) in enumerate(self.parts.items(), 1)
        ]


def _p(p: float | None) -> Cell:
    return None if p is None else p_text(p)


def slice_runs(
    probe: Probe,
    runs: Mapping[str, Tallies],
    thresholds: Mapping[str, float],
    by: str,
    columns: Columns,
    *,
    whole: bool,
) -> Slicing:
    """The runs have the same rows. Without `whole`, only metrics with a `measure` are given."""
    by, first = known_way(by, columns), next(iter(runs.values()))
    indexes = cut(probe, first, by, columns)

    def light(tallies: Tallies, run: str) -> Measured:
        everyone = np.arange(len(tallies.rows))
        return Measured(probe.metrics, probe.totals(tallies, everyone, thresholds[run]))

    summaries: dict[str, dict[str, Summary]] = {run: {} for run in runs}
    measured: dict[str, dict[str, Measured]] = {name: {} for name in indexes}
    for name, index in indexes.items():
        rows = first.rows.part(index)
        for run, tallies in runs.items():
            own = replace(tallies.only(index, rows), left_out={})
            if whole:
                summaries[run][name], measured[name][run], _ = probe.measure(own, thresholds[run])
            else:
                measured[name][run] = light(own, run)
    overall = {
        run: probe.measure(own, thresholds[run])[1] if whole else light(own, run)
        for run, own in runs.items()
    }
    return Slicing(
        probe=probe,
        by=by,
        title=ways(columns)[by],
        overall={run: own.part() for run, own in overall.items()},
        parts={run: {name: own[run].part() for name, own in measured.items()} for run in runs},
        summaries=summaries,
        tied={name: int(first.outcomes["tied"][index].sum()) for name, index in indexes.items()},
        standings=_standings(probe, measured) if len(runs) > 1 else {},
        unusual={}
        if len(runs) > 1
        else _unusual(probe, overall[next(iter(runs))], measured, indexes),
    )


def _standings(probe: Probe, slices: Mapping[str, Mapping[str, Measured]]) -> dict[str, Standings]:
    figures = compared_figures(probe)
    found = {name: standings(own, figures, corrected=False) for name, own in slices.items()}
    tests: dict[str, dict[str, tuple[Difference, ...]]] = {name: {} for name in found}
    for figure in next(iter(found.values())).figures if found else ():
        corrected = iter(
            holm(
                [
                    d.p
                    if min(own.figures[figure][r].n for r in (d.first, d.second)) >= FEW
                    else None
                    for own in found.values()
                    for d in own.differences[figure]
                ]
            )
        )
        for name, own in found.items():
            tests[name][figure] = tuple(
                replace(d, p=next(corrected)) for d in own.differences[figure]
            )
    return {name: replace(own, differences=tests[name]) for name, own in found.items()}


def _unusual(
    probe: Probe,
    whole: Measured,
    slices: Mapping[str, Mapping[str, Measured]],
    indexes: Mapping[str, Index],
) -> Tests:
    bootstrap = whole.totals.bootstrap
    paired = [
        Totals(bootstrap.part(indexes[name]), part.totals.columns)
        for name, own in slices.items()
        for part in own.values()
    ]
    found = {}
    for metric in probe.metrics:
        if metric.measure and metric.compared:
            everyone = whole.figures[metric.name]
            tests = [
                bootstrap.unusual(part.draws, everyone.draws, n / everyone.estimate.n)
                if (n := part.estimate.n) >= FEW
                else None
                for part in map(metric.measure, paired)
            ]
            found[metric.name] = dict(zip(slices, holm(tests), strict=True))
    return found
