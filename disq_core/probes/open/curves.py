"""A run's rates as the threshold moves."""

from collections.abc import Mapping

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from disq_core.probes.open.summary import LINKS, RATES
from disq_core.probes.summary.metrics import Summary
from disq_core.report.charts import looks
from disq_core.report.palette import literal

_PANELS = {metric.name: metric.title for metric in (LINKS, *RATES) if metric.compared}


def curves_figure(summaries: Mapping[str, Summary]) -> go.Figure:
    """Dotted lines are the chance levels."""
    figure = make_subplots(
        rows=2, cols=3, subplot_titles=list(_PANELS.values()), vertical_spacing=0.2
    )
    for (name, summary), (colour, symbol) in zip(summaries.items(), looks(), strict=False):
        curves = summary.details["curves"]
        for index, panel in enumerate(_PANELS):
            where = {"row": index // 3 + 1, "col": index % 3 + 1}
            shared = {"x": curves["threshold"], "legendgroup": name, **where}
            figure.add_scatter(
                y=curves[panel],
                name=literal(name),
                mode="lines+markers",
                line={"color": colour},
                marker={"symbol": symbol, "size": 5},
                showlegend=index == 0,
                **shared,
            )
            if f"{panel}_chance" in curves:
                figure.add_scatter(
                    y=curves[f"{panel}_chance"],
                    name=f"{literal(name)}, by chance",
                    mode="lines",
                    line={"color": colour, "dash": "dot", "width": 1.5},
                    showlegend=index == 1,
                    **shared,
                )
            figure.update_xaxes(title={"text": "threshold", "standoff": 4}, range=[0, 1], **where)
            figure.update_yaxes(rangemode="tozero", tickformat=".0%" if index else None, **where)
    figure.update_annotations(font_size=13)
    figure.update_layout(
        height=500, margin={"l": 8, "r": 8, "t": 30, "b": 8}, legend={"x": 0.7, "y": 0.36}
    )
    return figure
