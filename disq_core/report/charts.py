"""Charts of estimates with their intervals, in colours that any colour vision can tell apart."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import count
from typing import Any

import plotly.graph_objects as go

from disq_core.statistics.estimate import Estimate

LINES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
STRENGTH = ((0, "#eef5fc"), (0.5, "#9ecae1"), (0.75, "#3f8cc4"), (1, "#08407f"))
DIFFERENCE = (
    (0, "#a84f05"),
    (0.25, "#f1a340"),
    (0.5, "#f4f4f4"),
    (0.75, "#7fb4d8"),
    (1, "#08407f"),
)
EMPTY = "rgba(128, 138, 152, 0.13)"
_COLOURS = (*LINES, "#56b4e9", "#d55e00", "#8c8c8c")
_SYMBOLS = ("circle", "square", "diamond", "cross", "triangle-up", "x")
_RULE = {"color": "rgba(128, 138, 152, 0.9)", "width": 1.5, "dash": "dot"}


def literal(text: str) -> str:
    """Plotly reads HTML tags in any text, and %{…} in some."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: str, width: int, lines: int = 8, indent: int = 0) -> str:
    rows = textwrap.wrap(text, width, max_lines=lines, placeholder="…", initial_indent=" " * indent)
    return "<br>".join(literal(row.strip()) for row in rows)


def looks() -> Iterator[tuple[str, str]]:
    """A colour and a symbol for each model in turn. No two of the first 42 share both."""
    return ((_COLOURS[n % len(_COLOURS)], _SYMBOLS[n % len(_SYMBOLS)]) for n in count())


def ranking_figure(
    values: Mapping[str, Estimate],
    title: str,
    *,
    baselines: Mapping[str, float],
    share: bool = False,
) -> go.Figure:
    figure = _frame(list(values), title, share, height=80 + 34 * len(values))
    for row, ((name, estimate), look) in enumerate(zip(values.items(), looks(), strict=False)):
        _dots(figure, name, {name: estimate}, [row], look, share, showlegend=False)
    _rules(figure, baselines)
    return figure


def parts_figure(
    values: Mapping[str, Mapping[str, Estimate]],
    title: str,
    *,
    baselines: Mapping[str, float],
    share: bool = False,
) -> go.Figure:
    """`values` has, for each model, the figure on each part of the pairs."""
    parts = list(next(iter(values.values())))
    height = 120 + len(parts) * max(26, 12 + 9 * len(values))
    figure = _frame(parts, title, share, height=height)
    for number, ((name, own), look) in enumerate(zip(values.items(), looks(), strict=False)):
        shift = 0.7 * ((number + 0.5) / len(values) - 0.5)
        rows = [row + shift for row in range(len(parts))]
        _dots(figure, name, own, rows, look, share, showlegend=len(values) > 1)
    for row in range(0, len(parts), 2):
        band = {"fillcolor": "rgba(128, 138, 152, 0.09)", "line_width": 0, "layer": "below"}
        figure.add_shape(type="rect", xref="paper", x0=0, x1=1, y0=row - 0.5, y1=row + 0.5, **band)
    _rules(figure, baselines)
    return figure


def _frame(rows: Sequence[str], title: str, share: bool, *, height: int) -> go.Figure:
    figure = go.Figure()
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 22, "b": 8},
        xaxis={"title": {"text": title, "standoff": 6}, "showgrid": True, "automargin": True}
        | {"tickformat": ".0%" if share else None, "fixedrange": True, "zeroline": False},
        yaxis={"tickvals": list(range(len(rows))), "ticktext": [literal(row) for row in rows]}
        | {"range": [len(rows) - 0.5, -0.5], "showgrid": False, "zeroline": False}
        | {"fixedrange": True, "automargin": True},
        legend={"yanchor": "top", "y": 1},
        hovermode="closest",
        dragmode=False,
    )
    return figure


def _dots(
    figure: go.Figure,
    name: str,
    values: Mapping[str, Estimate],
    rows: Sequence[float],
    look: tuple[str, str],
    share: bool,
    **options: Any,
) -> None:
    def reach(value: float | None, end: float | None) -> float:
        return 0.0 if value is None or end is None else abs(end - value)

    (colour, symbol), estimates = look, values.values()
    figure.add_scatter(
        x=[estimate.value for estimate in estimates],
        y=list(rows),
        name=literal(name),
        mode="markers",
        marker={"color": colour, "symbol": symbol, "size": 9},
        error_x={"array": [reach(e.value, e.high) for e in estimates], "color": colour, "width": 0}
        | {"arrayminus": [reach(e.value, e.low) for e in estimates], "thickness": 2},
        text=[literal(part) for part in values],
        hovertemplate="%{text}: %{x:" + (".1%" if share else ".3f") + "}",
        **options,
    )


def _rules(figure: go.Figure, baselines: Mapping[str, float]) -> None:
    for name, value in baselines.items():
        figure.add_shape(type="line", yref="paper", y0=0, y1=1, x0=value, x1=value, line=_RULE)
        figure.add_annotation(
            x=value, y=1, yref="paper", yanchor="bottom", text=name, showarrow=False, font_size=12
        )
