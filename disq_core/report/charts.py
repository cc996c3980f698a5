"""Charts of estimates with their intervals, in colours that any colour vision can tell apart."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import count
from typing import Any

import plotly.graph_objects as go

from disq_core.statistics.estimate import Estimate

LINES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7")
EMPTY = "rgba(128, 138, 152, 0.13)"
_COLOURS = (*LINES, "#56b4e9", "#d55e00", "#8c8c8c")
_SYMBOLS = ("circle", "square", "diamond", "cross", "triangle-up", "x")
_YARDSTICK = ("#7a8494", "diamond-tall")
_LABEL = 48
_RULE = {"color": "rgba(128, 138, 152, 0.9)", "width": 1.5, "dash": "dot"}


def literal(text: str) -> str:
    """Plotly reads HTML tags in any text, and %{…} in some."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: str, width: int, lines: int = 8) -> str:
    rows = textwrap.wrap(text, width, max_lines=lines, placeholder="…")
    return "<br>".join(literal(row.strip()) for row in rows)


def looks() -> Iterator[tuple[str, str]]:
    """A colour and a symbol for each model in turn. No two of the first 42 share both."""
    return ((_COLOURS[n % len(_COLOURS)], _SYMBOLS[n % len(_SYMBOLS)]) for n in count())


def ranking_chart(
    values: Mapping[str, Estimate],
    title: str,
    *,
    yardsticks: Mapping[str, Estimate],
    share: bool = False,
) -> go.Figure:
    """Each of the `yardsticks` has a grey row, and a line up through the models' rows."""
    rows = [*values, *yardsticks]
    figure = _frame(rows, title, share, height=80 + 32 * len(rows))
    for row, ((name, estimate), look) in enumerate(zip(values.items(), looks(), strict=False)):
        _dots(figure, name, {name: estimate}, [row], look, share, showlegend=False)
    for row, (name, estimate) in enumerate(yardsticks.items(), len(values)):
        _dots(figure, name, {name: estimate}, [row], _YARDSTICK, share, showlegend=False)
        at = estimate.value
        figure.add_shape(type="line", y0=-0.5, y1=row, x0=at, x1=at, line=_RULE, layer="below")
    return figure


def parts_chart(
    values: Mapping[str, Mapping[str, Estimate]],
    title: str,
    *,
    whole: float | None = None,
    share: bool = False,
    clickable: bool = False,
) -> go.Figure:
    """`values` has, for each model, the figure on each part of the pairs, and `whole` that on all.

    If it is `clickable`, a click anywhere on a row sends that row's number.
    """
    parts = list(next(iter(values.values())))
    least = 34 if any(len(part) > _LABEL for part in parts) else 26
    height = 120 + len(parts) * max(least, 12 + 9 * len(values))
    figure = _frame(parts, title, share, height=height)
    for number, ((name, estimates), look) in enumerate(zip(values.items(), looks(), strict=False)):
        shift = 0.7 * ((number + 0.5) / len(values) - 0.5)
        rows = [row + shift for row in range(len(parts))]
        _dots(figure, name, estimates, rows, look, share, showlegend=len(values) > 1)
    band = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "layer": "below"}
    band |= {"fillcolor": "rgba(128, 138, 152, 0.09)", "line": {"width": 0}}
    bands = [band | {"y0": row - 0.5, "y1": row + 0.5} for row in range(0, len(parts), 2)]
    figure.update_layout(shapes=bands)
    if whole is not None:
        figure.add_shape(type="line", yref="paper", y0=0, y1=1, x0=whole, x1=whole, line=_RULE)
        at = {"x": whole, "y": 1, "yref": "paper", "yanchor": "bottom"}
        figure.add_annotation(text="all pairs", showarrow=False, font_size=12, **at)
    if clickable:
        _cover(figure, len(parts))
    return figure


def _cover(figure: go.Figure, rows: int) -> None:
    """A shape sends no clicks, so a clear bar lies over each row, on an axis of its own."""
    numbers = list(range(rows))
    figure.update_traces(customdata=numbers, unselected={"marker": {"opacity": 1}})
    figure.add_bar(
        name="rows",
        x=[1] * rows,
        y=numbers,
        customdata=numbers,
        xaxis="x2",
        orientation="h",
        width=1,
        marker={"color": "rgba(0, 0, 0, 0)", "line": {"width": 0}},
        hovertemplate="List these pairs<extra></extra>",
        showlegend=False,
    )
    hidden = {"overlaying": "x", "visible": False, "range": [0, 1], "fixedrange": True}
    figure.update_layout(xaxis2=hidden)


def _frame(rows: Sequence[str], title: str, share: bool, *, height: int) -> go.Figure:
    figure = go.Figure()
    figure.update_layout(
        height=height,
        margin={"l": 8, "r": 8, "t": 22, "b": 8},
        xaxis={"title": {"text": title, "standoff": 12}, "showgrid": True, "automargin": True}
        | {"tickformat": ".1~%" if share else None, "fixedrange": True, "zeroline": False},
        yaxis={
            "tickvals": list(range(len(rows))),
            "ticktext": [wrapped(row, _LABEL, lines=2) for row in rows],
        }
        | {"range": [len(rows) - 0.5, -0.5], "showgrid": False, "zeroline": False}
        | {"fixedrange": True, "automargin": True},
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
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
