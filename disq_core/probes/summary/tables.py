"""The tables and the chart of a run's summary, from its probe's metrics."""

from collections.abc import Callable, Iterable, Mapping, Sequence

import plotly.graph_objects as go

from disq_core.probes.summary.metrics import Metric, Part, Summary
from disq_core.report.charts import parts_figure
from disq_core.report.table import Cell, Table, counted

Row = list[Cell]
PARTS_RESAMPLED = (
    "A row's intervals resample its documents, or its pairs where it has fewer than 10."
)


def summary_table(summaries: Mapping[str, Summary], rows: Sequence[Row], note: str) -> Table:
    """A column a run."""
    return Table(
        key="summary", title="Summary", columns=["Figure", *summaries], rows=rows, note=note.strip()
    )


def metric_rows(summaries: Mapping[str, Summary], metrics: Iterable[Metric]) -> list[Row]:
    runs, rows = [summary.overall for summary in summaries.values()], []
    for metric in (metric for metric in metrics if metric.tabled):
        rows.append([metric.title, *(metric.cell(run.figures[metric.name]) for run in runs)])
        if metric.chance:
            rows.append(["… by chance", *(metric.cell(run.chance[metric.name]) for run in runs)])
    return rows


def metric_cells(part: Part, metrics: Iterable[Metric]) -> dict[str, Cell]:
    """A slice's row, by column."""
    cells = {}
    for metric in (m for m in metrics if m.measure and m.compared and m.tabled):
        cells[metric.title] = metric.cell(part.figures[metric.name])
        if metric.chance:
            cells[f"{metric.title} by chance"] = metric.cell(part.chance[metric.name])
    return cells


def slice_tables(
    summary: Summary, run: str, cells: Callable[[Part], Mapping[str, Cell]], note: str = ""
) -> list[Table]:
    def left_out(by: str) -> str:
        count = summary.overall.pairs - sum(part.pairs for part in summary.slices[by].values())
        return f"In no row: {counted(count, 'pair')} with no {by}." if count else ""

    return [
        Table(
            key=f"by-{by}",
            title=f"By {by}: {run}" if run else f"By {by}",
            columns=[by.capitalize(), *cells(summary.overall)],
            rows=[[name, *cells(part).values()] for name, part in parts.items()],
            note=f"{note} {left_out(by)}".strip(),
        )
        for by, parts in summary.slices.items()
        if parts
    ]


def sense_figure(summaries: Mapping[str, Summary], metric: Metric) -> go.Figure:
    """On all pairs, then by sense."""
    values = {
        name: {
            title: part.figures[metric.name]
            for title, part in {"All pairs": own.overall, **own.slices["sense"]}.items()
        }
        for name, own in summaries.items()
    }
    fixed = {name: at for name, at in metric.baselines.items() if not isinstance(at, str)}
    return parts_figure(values, metric.title, baselines=fixed, share=metric.percent)
