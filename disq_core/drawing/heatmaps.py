"""The matrix as a heatmap, with a stripe for each link."""

import textwrap
from collections.abc import Collection, Sequence
from typing import Any

import plotly.graph_objects as go

from disq_core.corpus.pair import Event
from disq_core.drawing.panels import INK, MARKS, SHADES, Panel, Stripes, hues, panels, with_gold
from disq_core.drawing.tiles import PLAIN_LAYOUT, Tile, tile_chart, tile_trace
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.matrix import Place, place_name
from disq_core.report.charts import EMPTY, literal, wrapped

# Heights are in pixels, and widths in columns.
_STRIPE, _HEAD, _TITLE, _LEGEND, _GAP = 21, 34, 26, 64, 0.02
# In a file, the pixels of a line, a letter, a column and the whole.
_LINE, _LETTER, _COLUMN, _LEAST_WIDTH = 15, 6, 190, 720
_CHOSEN = "#e69f00"
# In a line of a head, by the number of columns.
_LETTERS = {1: 34, 2: 26, 3: 19}


class _Drawing:
    """A `whole` one is for a file: it has the sentences, and cuts no text short."""

    def __init__(
        self, probed: ProbedPair, stripes: Stripes, both: Sequence[Panel], *, whole: bool
    ) -> None:
        self._probed, self._stripes, self._whole = probed, stripes, whole
        self._columns = max(len(panel.columns) for panel in both)
        self._labels = max(0.8, 0.42 * self._columns)
        self.width = max(_LEAST_WIDTH, round(_COLUMN * (self._columns + self._labels)))
        self._hues = hues(probed.events)
        self.heads: list[Tile] = []
        self.cells: dict[Place, Tile] = {}
        self.notes: list[dict[str, Any]] = []
        self.bottom = 0
        if whole:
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
        letters = _LETTERS.get(len(panel.columns), 14)
        texts = [self._text(column, 1, letters) for column in panel.columns]
        height = _height(*texts)
        for x, (column, text) in enumerate(zip(panel.columns, texts, strict=True)):
            self._head(column, x, 1, height, text)
        self.bottom += height
        for row in panel.rows:
            places = [panel.place(row, column) for column in panel.columns]
            most = max(len(self._stripes.get(place, ())) for place in places)
            text = self._text(row, self._labels, max(24, letters))
            height = max(_height(text), _STRIPE * most + 2)
            self._head(row, -self._labels, self._labels, height, text)
            for x, place in enumerate(places):
                tips = (wrapped(stripe.tip, 60, 3) for stripe in self._stripes.get(place, ()))
                named = {"tip": "<br>".join(tips) or "No relation", "key": place_name(place)}
                self.cells[place] = Tile(x, self.bottom, 1 - _GAP, height - 2, EMPTY, **named)
            self.bottom += height

    def _text(self, event: Event | None, width: float, letters: int) -> str:
        """Of a head that is `width` columns wide, and on a screen has so many `letters` a line."""
        if event is None:
            return "no event"
        if self._whole:
            pixels = self.width * width / (self._columns + self._labels)
            lines = "<br>".join(_lines(event.text, int(pixels / _LETTER) - len(event.id) - 1))
            return f"<b>{literal(event.id)}</b> {lines}"
        word = self._probed.pair.sentence(event.side)[slice(*event.predicate)]
        # A long event is known by its predicate, which a cut must not lose.
        said = event.text
        if word in said and len(said) > 2 * letters - 6:
            at = said.index(word)
            said = "…" + said[at:] if at + len(word) > 2 * letters - 12 else said
        lines = wrapped(said, letters, lines=2, indent=len(event.id) + 1)
        return f"<b>{literal(event.id)}</b> {lines}"

    def _head(self, event: Event | None, x: float, width: float, height: int, text: str) -> None:
        tip, fill = "The answer overlaps no event", "#e6e8eb"
        if event is not None:
            tip = wrapped(event.text, 50)
            fill = "rgb({}, {}, {})".format(*(round(178 + 0.3 * c) for c in self._hues[event.id]))
        self.heads.append(Tile(x, self.bottom, width - _GAP, height - 2, fill, text, INK, tip))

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

    def outline(self, place: Place, dash: str) -> dict[str, Any]:
        x, y, width, height, *_ = self.cells[place]
        line = {"color": _CHOSEN, "width": 3, "dash": dash}
        box = {"x0": x, "x1": x + width, "y0": y, "y1": y + height}
        return {"type": "rect", "line": line, **box}

    def chart(self, legend: str) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Its traces and its layout."""
        hidden = {"visible": False, "fixedrange": True}
        key = _key([stripe.text for of_cell in self._stripes.values() for stripe in of_cell])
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


def heatmap(
    probed: ProbedPair,
    stripes: Stripes,
    legend: str,
    threshold: float = THRESHOLD,
    *,
    selected: Place | None = None,
    beside: Collection[Place] = (),
) -> go.Figure:
    """`beside` are the places used in the heatmaps next to it, so that they have the same cells.

    The mirror of the `selected` cell gets a dotted line. The layout's `meta` has the figure that a
    download saves in this one's place, which names the `threshold` of the stripes.
    """
    stripes = with_gold(probed, stripes)
    both = panels(probed.events, {*stripes, *beside, *filter(None, [selected])})
    drawing, whole = (_Drawing(probed, stripes, both, whole=whole) for whole in (False, True))
    outlines = [drawing.outline(selected, "solid")] if selected else []
    if selected and selected[1]:
        outlines.append(drawing.outline((selected[1], selected[0]), "dot"))
    traces, layout = whole.chart(f"{legend} (threshold {threshold:g})")
    saved = {"data": traces, "layout": PLAIN_LAYOUT | layout | {"width": whole.width}}
    traces, layout = drawing.chart(legend)
    return tile_chart(traces, shapes=outlines, meta={"saved": saved}, **layout)


def _lines(text: str, letters: int) -> list[str]:
    """A word that is longer than a line stays whole, and its tile's text shrinks to fit."""
    lines = textwrap.wrap(text, max(8, letters), break_long_words=False, break_on_hyphens=False)
    return list(map(literal, lines))


def _height(*texts: str) -> int:
    return max(_HEAD, *(_LINE * (text.count("<br>") + 1) + 4 for text in texts))


def _key(texts: Sequence[str]) -> str:
    """Of the flags that are there."""
    used = [f"{mark} {flag}" for flag, mark in MARKS.items() if any(mark in t for t in texts)]
    return "   ".join(used) + ("<br>" if used else "")
