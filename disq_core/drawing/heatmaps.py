"""The matrix as a Plotly heatmap for a file or a notebook, with its sentences and whole texts."""

import textwrap
from typing import Any

from disq_core.corpus.pair import Event
from disq_core.drawing.panels import INK, SHADES, Panel, Stripes, flags_key, hues, panels, with_gold
from disq_core.drawing.tiles import PLAIN_LAYOUT, Tile, tile_trace
from disq_core.probes.answers import ProbedPair
from disq_core.probes.matrix import Place, place_name
from disq_core.report.charts import EMPTY, literal, wrapped

# Heights are in pixels, and widths in columns.
_STRIPE, _HEAD, _TITLE, _LEGEND, _GAP = 21, 34, 26, 64, 0.02
# The pixels of a line, a letter, a column and the whole.
_LINE, _LETTER, _COLUMN, _LEAST_WIDTH = 15, 6, 190, 720


class _Drawing:
    def __init__(self, probed: ProbedPair, stripes: Stripes) -> None:
        self._probed, self._stripes, both = probed, stripes, panels(probed.events, stripes)
        self._columns = max(len(panel.columns) for panel in both)
        self._labels = max(0.8, 0.42 * self._columns)
        self.width = max(_LEAST_WIDTH, round(_COLUMN * (self._columns + self._labels)))
        self._hues = hues(probed.events)
        self.heads: list[Tile] = []
        self.cells: dict[Place, Tile] = {}
        self.notes: list[dict[str, Any]] = []
        self.bottom = 0
        self._add_sentences()
        for panel in both:
            self._add(panel)

    def _add_sentences(self) -> None:
        across = self._columns + self._labels
        for side in (1, 2):
            lines = _lines(self._probed.pair.sentence(side), self.width // _LETTER - 3)
            text, height = f"<b>{side}</b> {'<br>'.join(lines)}", _LINE * len(lines) + 10
            self.heads.append(
                Tile(-self._labels, self.bottom, across - _GAP, height - 2, EMPTY, text, INK)
            )
            self.bottom += height

    def _add(self, panel: Panel) -> None:
        note = {"x": 0, "xref": "paper", "xanchor": "left", "y": self.bottom + _TITLE - 10}
        self.notes.append(note | {"text": f"<b>{panel.title}</b>", "showarrow": False})
        self.bottom += _TITLE
        texts = [self._text(column, 1) for column in panel.columns]
        height = _height(*texts)
        for x, (column, text) in enumerate(zip(panel.columns, texts, strict=True)):
            self._head(column, x, 1, height, text)
        self.bottom += height
        for row in panel.rows:
            places = [panel.place(row, column) for column in panel.columns]
            most = max(len(self._stripes.get(place, ())) for place in places)
            text = self._text(row, self._labels)
            height = max(_height(text), _STRIPE * most + 2)
            self._head(row, -self._labels, self._labels, height, text)
            for x, place in enumerate(places):
                tips = (wrapped(stripe.tip, 60, 3) for stripe in self._stripes.get(place, ()))
                named = {"tip": "<br>".join(tips) or "No relation", "key": place_name(place)}
                self.cells[place] = Tile(x, self.bottom, 1 - _GAP, height - 2, EMPTY, **named)
            self.bottom += height

    def _text(self, event: Event | None, width: float) -> str:
        """Of a head that is `width` columns wide."""
        if event is None:
            return "no event"
        pixels = self.width * width / (self._columns + self._labels)
        lines = "<br>".join(_lines(event.text, int(pixels / _LETTER) - len(event.id) - 1))
        return f"<b>{literal(event.id)}</b> {lines}"

    def _head(self, event: Event | None, x: float, width: float, height: int, text: str) -> None:
        fill = "#e6e8eb"
        if event is not None:
            fill = "rgb({}, {}, {})".format(*(round(178 + 0.3 * c) for c in self._hues[event.id]))
        self.heads.append(Tile(x, self.bottom, width - _GAP, height - 2, fill, text, INK))

    def stripes(self) -> list[dict[str, Any]]:
        """A trace for each shade, so that the legend is the scale."""
        tiles: dict[Any, list[Tile]] = {shade: [] for shade in SHADES}
        for place, of_cell in self._stripes.items():
            cell = self.cells[place]
            height = (cell.height + 1) / len(of_cell)
            for n, (text, shade, _) in enumerate(of_cell):
                box = cell.x, cell.y + n * height, cell.width, height - 1
                tiles.setdefault(shade, []).append(Tile(*box, shade.fill, literal(text), shade.ink))
        return [
            tile_trace(of_shade, literal(shade.name), showlegend=True)
            for shade, of_shade in tiles.items()
            if of_shade
        ]

    def chart(self, legend: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Its traces and its layout."""
        hidden = {"visible": False, "fixedrange": True}
        flags = flags_key(self._stripes)
        key = "   ".join(flags) + "<br>" if flags else ""
        below = _LEGEND + 16 if key else _LEGEND
        traces = [
            tile_trace(self.heads, "events", size=11),
            tile_trace(list(self.cells.values()), "cells"),
            *self.stripes(),
        ]
        return traces, {
            "height": self.bottom + below,
            "margin": {"l": 2, "r": 2, "t": 0, "b": below, "pad": 0},
            "xaxis": hidden | {"range": [-self._labels, self._columns]},
            "yaxis": hidden | {"range": [self.bottom + 2, 0]},
            "annotations": self.notes,
            "showlegend": True,
            "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top", "font": {"size": 11}}
            | {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal"}
            | {"title": {"text": key + literal(legend), "side": "top", "font": {"size": 12}}},
        }


def heatmap_parts(
    probed: ProbedPair, stripes: Stripes, legend: str, threshold: float
) -> dict[str, Any]:
    """A figure's `data` and `layout`. Making a `Figure` of them takes many times as long."""
    drawing = _Drawing(probed, with_gold(probed, stripes))
    traces, layout = drawing.chart(f"{legend} (threshold {threshold:g})")
    return {"data": traces, "layout": PLAIN_LAYOUT | layout | {"width": drawing.width}}


def _lines(text: str, letters: int) -> list[str]:
    """A word that is longer than a line stays whole, and its tile's text shrinks to fit."""
    lines = textwrap.wrap(text, max(8, letters), break_long_words=False, break_on_hyphens=False)
    return list(map(literal, lines))


def _height(*texts: str) -> int:
    return max(_HEAD, *(_LINE * (text.count("<br>") + 1) + 4 for text in texts))
