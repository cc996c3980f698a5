"""Coloured rectangles with text in them, as Plotly bars.

A heatmap trace is a bitmap in an SVG, and sends no clicks. Bars are shapes, and their text shrinks
to fit, so that nothing overprints on a phone.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

CLEAR = "rgba(0, 0, 0, 0)"
PLAIN_LAYOUT = {
    "barmode": "overlay",
    "paper_bgcolor": CLEAR,
    "plot_bgcolor": CLEAR,
    "hovermode": "closest",
    "hoverlabel": {"align": "left"},
    "dragmode": False,
}


class Tile(NamedTuple):
    """From its left and top. `text` and `tip` are Plotly's HTML; a click sends the `key`."""

    x: float
    y: float
    width: float
    height: float
    fill: str
    text: str = ""
    ink: str = ""
    tip: str = ""
    key: str = ""


def tile_trace(
    tiles: Sequence[Tile], name: str = "", size: int = 12, **options: Any
) -> dict[str, Any]:
    """Those with no `tip` let the pointer through to the ones beneath."""
    x, y, width, height, fill, text, ink, tip, key = zip(*tiles, strict=True)
    font = {"size": size} | ({"color": ink} if all(ink) else {})
    return {
        "type": "bar",
        "name": name,
        "x": x,
        "offset": 0,
        "width": width,
        "base": y,
        "y": height,
        "marker": {"color": fill[0] if len(set(fill)) == 1 else fill, "line": {"width": 0}},
        "text": text,
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "insidetextfont": font,
        "hovertext": tip,
        "hoverinfo": "text" if any(tip) else "skip",
        "customdata": key,
        "unselected": {"marker": {"opacity": 1}},
        "showlegend": False,
    } | options


def tile_chart(traces: Sequence[dict[str, Any]], **layout: Any) -> go.Figure:
    return go.Figure(data=traces, layout={"template": "none"} | PLAIN_LAYOUT | layout)
