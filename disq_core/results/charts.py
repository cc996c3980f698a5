"""The charts of whole runs: against their baselines, by slice, and against people's relations."""

from collections.abc import Sequence

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from disq_core.drawing.panels import INK
from disq_core.drawing.tiles import Tile, tile_chart, tile_trace
from disq_core.probes.answers import THRESHOLD, THRESHOLDS
from disq_core.probes.metrics import Metric
from disq_core.probes.readings import NAMES, OTHER, Confusion
from disq_core.report.charts import EMPTY, literal, looks, parts_chart, ranking_chart
from disq_core.report.table import FEW, counted
from disq_core.results.figures import Figures
from disq_core.results.findings import mistake_text

_RIGHT, _WRONG = "0, 158, 115", "213, 94, 0"


def baselines_chart(figures: Figures, metric: Metric, runs: Sequence[str]) -> go.Figure:
    """A figure of these runs, in this order, beside its baselines."""
    values = figures.whole.figures[metric.name]
    return ranking_chart(
        {run: values[run] for run in runs if run in values},
        metric.title,
        yardsticks=figures.baselines(metric, runs[0]),
        share=metric.shown_as == "share",
    )


def lead_chart(figures: Figures) -> go.Figure:
    """The leading figure beside its baselines; where that is a flag, each flag beside chance."""
    if not figures.leader.chance:
        return baselines_chart(figures, figures.leader, figures.runs)
    flags, whole, values = [m for m in figures.metrics.values() if m.chance], figures.whole, {}
    for run in figures.runs:
        values[run] = {flag.title: whole.figures[flag.name][run] for flag in flags}
        values[f"{run}, by chance"] = {flag.title: whole.chance[flag.name][run] for flag in flags}
    return parts_chart(values, "Share of links", share=True)


def sorted_slices(figures: Figures, way: str, metric: Metric) -> list[str]:
    """From the highest figure down, by the runs' sum. Those with few cases come after the rest."""

    def place(name: str) -> tuple[bool, float]:
        estimates = figures.slices[way][name].figures[metric.name].values()
        return min(e.n for e in estimates) < FEW, -sum(e.value or 0 for e in estimates)

    return sorted(figures.slices[way], key=place)


def slices_chart(
    figures: Figures, way: str, metric: Metric, *, clickable: bool = False
) -> go.Figure:
    """A click on a row sends its place among the `sorted_slices`."""
    parts, runs = figures.slices[way], figures.runs
    values = {
        run: {
            f"{name} ({counted(parts[name].pairs, 'pair')})": parts[name].figures[metric.name][run]
            for name in sorted_slices(figures, way, metric)
        }
        for run in runs
    }
    title, whole = metric.title, None
    if len(runs) == 1:
        title += f": {literal(runs[0])}"
        whole = figures.whole.figures[metric.name][runs[0]].value
    share = metric.shown_as == "share"
    return parts_chart(values, title, whole=whole, share=share, clickable=clickable)


def detail_chart(figures: Figures) -> go.Figure:
    """The rates as the threshold moves; where it cannot, the leading figure by sense."""
    if not figures.probe.asks_every_cell:
        return slices_chart(figures, "sense", figures.leader)
    names = figures.details[figures.runs[0]]["curves"]
    panels = [metric for metric in figures.compared if metric.name in names]
    titles = [metric.title for metric in panels]
    chart = make_subplots(rows=2, cols=3, subplot_titles=titles, vertical_spacing=0.2)
    for run, (colour, symbol) in zip(figures.runs, looks(), strict=False):
        curves = figures.details[run]["curves"]
        for index, metric in enumerate(panels):
            where = {"row": index // 3 + 1, "col": index % 3 + 1}
            # Weaker links are never tried with unrelated sentences.
            start = THRESHOLDS.index(THRESHOLD) if metric.name == "hallucination" else 0
            shared = {"x": curves["threshold"][start:], "legendgroup": run, **where}
            chart.add_scatter(
                y=curves[metric.name][start:],
                name=literal(run),
                mode="lines+markers",
                line={"color": colour},
                marker={"symbol": symbol, "size": 5},
                showlegend=index == 0,
                **shared,
            )
            if metric.chance:
                chart.add_scatter(
                    y=curves[f"{metric.name}_chance"],
                    name=f"{literal(run)}, by chance",
                    mode="lines",
                    line={"color": colour, "dash": "dot", "width": 1.5},
                    showlegend=index == 1,
                    **shared,
                )
            chart.update_yaxes(tickformat=".1~%" if metric.shown_as == "share" else None, **where)
    chart.update_xaxes(title={"text": "threshold", "standoff": 4}, range=[0, 1], automargin=True)
    chart.update_yaxes(rangemode="tozero", automargin=True)
    chart.update_annotations(font_size=13)
    margin = {"l": 8, "r": 8, "t": 30, "b": 8}
    return chart.update_layout(height=500, margin=margin, legend={"x": 0.7, "y": 0.36})


def confusion_chart(counts: Confusion, model: str) -> go.Figure:
    """Shaded by the number of pairs. A click on a cell sends its two relations."""
    read = {top for row in counts.values() for top in row}
    rows = list(counts)
    columns = [name for name in NAMES if name in read or name in counts.keys() - {OTHER}]
    most, tiles = max(max(row.values()) for row in counts.values()), []
    for y, people in enumerate(rows):
        for x, top in enumerate(columns):
            tile = Tile(x - 0.47, y - 0.46, 0.94, 0.92, EMPTY, ink=INK)
            if count := counts[people].get(top):
                depth = 0.15 + 0.55 * (count / most) ** 0.6
                tile = tile._replace(
                    fill=f"rgba({_RIGHT if top == people else _WRONG}, {depth:.2f})",
                    text=f"{count:,}",
                    tip=f"{counted(count, 'pair')}: {mistake_text(people, top)}",
                    key=f"{people} {top}",
                )
            tiles.append(tile)
    axis = {"fixedrange": True, "automargin": True, "showgrid": False, "zeroline": False}
    return tile_chart(
        [tile_trace(tiles, "cells")],
        height=150 + 30 * max(len(rows), 6),  # the axis title needs six rows
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        xaxis=axis
        | {"tickvals": list(range(len(columns))), "ticktext": columns, "tickangle": -90}
        | {"range": [-0.5, len(columns) - 0.5], "side": "top"}
        | {"title": {"text": f"{literal(model)} reads", "standoff": 8}},
        yaxis=axis
        | {"tickvals": list(range(len(rows))), "range": [len(rows) - 0.5, -0.5]}
        | {"ticktext": [f"{name} ({sum(counts[name].values()):,})" for name in rows]}
        | {"title": {"text": "The data says", "standoff": 8}},
    )
