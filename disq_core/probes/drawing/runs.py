"""The charts of whole runs: against their baselines, by slice, and against people's relations."""

from collections.abc import Mapping

import plotly.graph_objects as go

from disq_core.probes.analysis.findings import baselines_of, mistake_text
from disq_core.probes.analysis.slices import Slicing
from disq_core.probes.contract import Probe
from disq_core.probes.drawing.panels import INK, PAPER
from disq_core.probes.drawing.tiles import Tile, tile_figure, tile_trace
from disq_core.probes.readings import OTHER
from disq_core.probes.summary.metrics import Metric, Summary
from disq_core.probes.summary.outcomes import NAMES, Confusion
from disq_core.report.charts import EMPTY, literal, parts_figure, ranking_figure
from disq_core.report.table import Table, counted

_RIGHT, _WRONG = (0, 121, 88), (178, 74, 0)
TIES = "Where people's votes tie, a pair stands under the model's relation if that is among them."


def lead_figure(probe: Probe, summaries: Mapping[str, Summary]) -> go.Figure:
    """The leading figure beside its baselines; where that is a flag, each flag beside chance."""
    metric = probe.leader(summaries.values())
    if metric.chance:
        flags = [one for one in probe.metrics if one.chance]
        values = {
            title: {flag.title: own[flag.name] for flag in flags}
            for name, run in summaries.items()
            for title, own in (
                (name, run.overall.figures),
                (f"{name}, by chance", run.overall.chance),
            )
        }
        return parts_figure(values, "Share of links", baselines={}, share=True)
    own = {name: summary.overall.figures[metric.name] for name, summary in summaries.items()}
    yardsticks = baselines_of(metric, next(iter(summaries.values())))
    return ranking_figure(own, metric.title, yardsticks=yardsticks, share=metric.percent)


def slices_figure(slicing: Slicing, metric: Metric) -> go.Figure:
    """A click on a row sends its place among the slices."""
    sizes = {name: part.pairs for name, part in next(iter(slicing.parts.values())).items()}
    values = {
        run: {
            f"{name} ({counted(sizes[name], 'pair')})": estimate for name, estimate in own.items()
        }
        for run, own in slicing.values(metric.name).items()
    }
    whole = [part.figures[metric.name].value for part in slicing.overall.values()]
    baselines = {"all pairs": whole[0]} if len(whole) == 1 and whole[0] is not None else {}
    title = metric.title + f": {literal(next(iter(values)))}" * (len(values) == 1)
    return parts_figure(values, title, baselines=baselines, share=metric.percent, clickable=True)


def confusion_figure(counts: Confusion, model: str) -> go.Figure:
    """Shaded by the number of pairs. A click on a cell sends its two relations."""
    read = {top for row in counts.values() for top in row}
    rows, columns = (
        list(counts),
        [name for name in NAMES if name in read or name in counts.keys() - {OTHER}],
    )
    most, tiles = max(max(row.values()) for row in counts.values()), []
    for y, people in enumerate(rows):
        for x, top in enumerate(columns):
            tile = Tile(x - 0.47, y - 0.46, 0.94, 0.92, EMPTY, ink=INK)
            if count := counts[people].get(top):
                depth = 0.12 + 0.88 * (count / most) ** 0.6
                mixed = (
                    round(255 - depth * (255 - c)) for c in (_RIGHT if top == people else _WRONG)
                )
                tile = tile._replace(
                    fill="rgb({}, {}, {})".format(*mixed),
                    text=f"{count:,}",
                    ink=PAPER if depth > 0.7 else INK,
                    tip=f"{counted(count, 'pair')}: {mistake_text(people, top)}",
                    key=f"{people} {top}",
                )
            tiles.append(tile)
    axis = {"fixedrange": True, "automargin": True, "showgrid": False, "zeroline": False}
    return tile_figure(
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
        | {"title": {"text": "People or the gold say", "standoff": 8}},
    )


def confusion_table(counts: Confusion, model: str) -> Table:
    tops = [name for name in NAMES if any(name in row for row in counts.values())]
    return Table(
        key="confusion",
        title=f"People's relation against that of {model}",
        columns=["People or the gold", *tops, "All"],
        rows=[
            [people, *(row.get(top, 0) for top in tops), sum(row.values())]
            for people, row in counts.items()
        ],
        note=f"In pairs. The columns are the model's top relation. {TIES}",
    )
