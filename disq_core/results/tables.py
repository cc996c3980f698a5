"""Figures as tables: of the whole, and of its slices."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from disq_core.probes.flags import FLAGS
from disq_core.probes.metrics import RIGHT_PAIRS, Metric
from disq_core.probes.readings import NAMES, Confusion
from disq_core.report.table import (
    FEW,
    LEVEL,
    Cell,
    Table,
    cell_parts,
    counted,
    is_clear,
    p_text,
    resampled,
)
from disq_core.results.figures import Figures, Part
from disq_core.results.records import wording_spread
from disq_core.statistics.estimate import Difference

TIES = "Where people's votes tie, a pair stands under the model's relation if that is among them."
_MAIN_OTHERS = 3
_SLICES_RESAMPLED = (
    "A row's intervals resample its documents, or its pairs where it has fewer than 10."
)


def _cells(figures: Figures, part: Part, run: str, metrics: Sequence[Metric]) -> dict[str, Cell]:
    """By title, with each chance level after its figure."""
    cells: dict[str, Cell] = {"Pairs": part.pairs}
    for metric in metrics:
        if metric.name in part.figures and figures.has_value(metric):
            cells[metric.title] = metric.cell(part.figures[metric.name][run])
            if metric.chance:
                cells[f"{metric.title}, by chance"] = metric.cell(part.chance[metric.name][run])
    return cells


def method_note(figures: Figures) -> str:
    note = figures.probe.scoring.note(figures.summary(figures.runs[0]))
    return f"{resampled(figures.whole.unit)} {note}".strip()


def main_table(figures: Figures, metric: Metric, runs: Sequence[str]) -> Table:
    """The few figures that matter: `metric` with its interval and baselines, and the next few."""
    others = [
        other
        for place, other in enumerate(figures.beside(metric))
        # With one flag shown and not another, a model could look better than it is.
        if place < _MAIN_OTHERS or (other.name in FLAGS and figures.probe.asks_every_cell)
    ]
    values, rows = figures.whole.figures, list[list[Cell]]()
    for run in runs:
        rest = (cell_parts(other.cell(values[other.name].get(run)))[0] for other in others)
        rows.append([run, metric.cell(values[metric.name].get(run)), *rest])
    for title, baseline in figures.baselines(metric, runs[0]).items():
        rows.append([f"({title})", metric.cell(baseline), *("" for _ in others)])
    return Table(
        key="main",
        columns=["Model", metric.title, *(other.title for other in others)],
        rows=rows,
        note=f"{metric.meaning} Brackets hold 95% intervals.".strip(),
    )


def meanings(figures: Figures) -> list[str]:
    return [m.meaning for m in figures.metrics.values() if m.meaning and figures.has_value(m)]


def summary_table(figures: Figures) -> Table:
    """A column a run. A figure that no run has is left out."""
    metrics = [metric for metric in figures.probe.scoring.metrics if metric.tabled]
    columns = [_cells(figures, figures.whole, run, metrics) for run in figures.runs]
    rows: list[list[Cell]] = [[title, *(run[title] for run in columns)] for title in columns[0]]
    if figures.probe.asks_every_cell:
        rows.append(["Threshold", *(f"{at:.2f}" for at in figures.thresholds.values())])
    return Table(
        key="summary",
        title="Summary",
        columns=["Figure", *figures.runs],
        rows=rows,
        note=method_note(figures),
    )


def slice_tables(figures: Figures) -> list[Table]:
    """Every figure on each slice: a table for each way to cut and each run."""
    metrics = [m for m in figures.probe.scoring.metrics if m.compared or m.baselines]
    several, tables = len(figures.runs) > 1, []
    for way, parts in figures.slices.items():
        outside = figures.whole.pairs - sum(part.pairs for part in parts.values())
        note = f" In no row: {counted(outside, 'pair')} with no {way}." if outside else ""
        for number, run in enumerate(figures.runs if parts else (), 1):
            cells = {name: _cells(figures, part, run, metrics) for name, part in parts.items()}
            tables.append(
                Table(
                    key=f"by-{way}-{number}" if several else f"by-{way}",
                    title=f"Every figure, by {way}: {run}",
                    columns=[way.capitalize(), *next(iter(cells.values()))],
                    rows=[[name, *row.values()] for name, row in cells.items()],
                    note=_SLICES_RESAMPLED + note,
                )
            )
    return tables


def wording_tables(figures: Figures) -> list[Table]:
    """One table, or none where there is one wording."""
    spreads = {run: spread for run in figures.runs if (spread := wording_spread(figures, run))}
    columns = [[*spread["scores"], spread["mean"]] for spread in spreads.values()]
    if not columns:
        return []
    metric = figures.leader
    names = ["Main", *(f"Paraphrase {n}" for n in range(1, len(figures.wordings))), "Mean"]
    table = Table(
        key="paraphrases",
        title=f"{metric.title}, by wording",
        columns=["Wording", *spreads],
        rows=[[name, *map(metric.cell, row)] for name, *row in zip(names, *columns, strict=True)],
        note="All other figures are the main wording's.",
    )
    return [table]


def summary_tables(figures: Figures) -> list[Table]:
    return [summary_table(figures), *slice_tables(figures), *wording_tables(figures)]


def metric_table(figures: Figures, way: str, metric: Metric) -> Table:
    """One figure on each slice, with its tests. Between runs, the largest differences lead."""
    runs, parts = figures.runs, figures.slices[way]
    with_ties = metric is RIGHT_PAIRS and len(runs) == 1 and any(p.tied for p in parts.values())
    rows: list[list[Cell]] = []
    for name, part in parts.items() if len(runs) == 1 else by_gap(parts, metric).items():
        values = [metric.cell(part.figures[metric.name][run]) for run in runs]
        counts = [part.pairs, part.tied] if with_ties else [part.pairs]
        rows.append([name, *counts, *values, *_tests(part, metric, runs)])
    if len(runs) == 1:
        heads, note = (
            [metric.title, "p"],
            "p tests a group against the other pairs, if they are enough.",
        )
    elif len(runs) == 2:
        heads, note = [*runs, " − ".join(runs), "p"], "p is from a paired bootstrap."
    else:
        heads = [*runs, "Clearly highest"]
        note = f"A model is clearly highest where it is above each other one at p < {LEVEL}."
    note += " The tests are Holm-corrected over the rows."
    if all(row[-1] is None for row in rows):
        note = "No group is large enough for a test."
    return Table(
        key=f"{metric.name}-by-{way}".replace("_", "-"),
        title=f"{metric.title}, by {way}" + (f": {runs[0]}" if len(runs) == 1 else ""),
        columns=[way.capitalize(), "Pairs", *(["With tied votes"] if with_ties else []), *heads],
        rows=rows,
        note=f"{note} A test takes {counted(FEW, 'case')}. {_SLICES_RESAMPLED}",
    )


def by_gap(parts: Mapping[str, Part], metric: Metric) -> dict[str, Part]:
    """The largest difference first. Slices that are too small to be tested come last."""

    def rank(name: str) -> tuple[bool, float]:
        test = widest(parts[name], metric)
        return test.p is None, -abs(test.estimate.value or 0)

    return {name: parts[name] for name in sorted(parts, key=rank)}


def widest(part: Part, metric: Metric) -> Difference:
    tests = part.differences[metric.name]
    return max(tests, key=lambda test: (test.p is not None, abs(test.estimate.value or 0)))


def _tests(part: Part, metric: Metric, runs: Sequence[str]) -> list[Cell]:
    def shown(p: float | None) -> Cell:
        return None if p is None else p_text(p)

    tests = part.differences[metric.name]
    if len(runs) == 1:
        return [shown(part.unusual.get(metric.name))]
    if len(runs) == 2:
        gap, p = tests[0].estimate, tests[0].p
        # Where a test has too few cases, so has an interval.
        if p is None and gap.value is not None:
            gap = replace(gap, low=None, high=None, reason=f"an interval needs {FEW} cases")
        return [metric.cell(gap), shown(p)]
    higher = [
        test.first if (test.estimate.value or 0) > 0 else test.second
        for test in tests
        if is_clear(test.p)
    ]
    return [next((run for run in runs if higher.count(run) == len(runs) - 1), "")]


def confusion_table(counts: Confusion, model: str) -> Table:
    tops = [name for name in NAMES if any(name in row for row in counts.values())]
    return Table(
        key="confusion",
        title=f"The data's relation against that of {model}",
        columns=["The data", *tops, "All"],
        rows=[
            [people, *(row.get(top, 0) for top in tops), sum(row.values())]
            for people, row in counts.items()
        ],
        note=f"In pairs. The columns are the model's top relation. {TIES}",
    )
