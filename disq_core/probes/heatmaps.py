"""The matrix as a heatmap: alone, beside other models', or as a difference."""

from collections.abc import Mapping, Sequence
from math import ceil, nan
from typing import Any

import plotly.graph_objects as go

from disq_core.corpus.pair import Event, Pair
from disq_core.probes.matrix import Matrix, Place
from disq_core.report.charts import DIFFERENCE, EMPTY, STRENGTH, literal, wrapped

# Okabe and Ito's palette, in an order that keeps neighbours apart.
_HUES = (
    (230, 159, 0), (0, 158, 115), (204, 121, 167), (150, 150, 150),
    (86, 180, 233), (213, 94, 0), (215, 200, 40), (120, 110, 220),
)  # fmt: skip
MARKS = {
    "symmetric": ("circle", "●"),
    "contradiction": ("x", "✖"),
    "hallucination": ("triangle-up", "▲"),
}
"""Each flag's Plotly symbol, and the same shape as a character."""
_INK, _PAPER = "#14202e", "#ffffff"
_CLEAR = "rgba(0, 0, 0, 0)"
_TOP, _BOTTOM = 62, 30


def tints(events: Sequence[Event]) -> dict[str, str]:
    """By event id. Sentence 2 starts half-way round, so its tints differ from sentence 1's."""
    found = {}
    for side in (1, 2):
        for index, event in enumerate(e for e in events if e.side == side):
            red, green, blue = _HUES[(index + 4 * (side - 1)) % len(_HUES)]
            found[event.id] = f"rgba({red}, {green}, {blue}, 0.3)"
    return found


class _Grid:
    """A square of events, with one more column for the answers that overlap none."""

    def __init__(self, pair: Pair, matrix: Matrix, *, full_labels: bool) -> None:
        self.events, self.places = matrix.events, matrix.places()
        self._row = {event.id: index for index, event in enumerate(self.events)}
        size = len(self.events)
        self._row_height = max(40, min(72, 330 // size))
        self.crowded = size > 6
        self.figure = go.Figure()
        self._label_axes(pair, full_labels)
        hidden = {"visible": False, "fixedrange": True}
        self.figure.update_layout(
            template="none",
            height=_TOP + _BOTTOM + size * self._row_height,
            margin={"l": 178 if full_labels else 100, "r": 4, "t": _TOP, "b": _BOTTOM, "pad": 0},
            xaxis=hidden | {"range": [-0.5, size + 0.65]},
            yaxis=hidden | {"range": [size - 0.5, -0.5]},
            paper_bgcolor=_CLEAR,
            plot_bgcolor=_CLEAR,
            legend={"orientation": "h", "xanchor": "right", "x": 1, "y": 0, "yanchor": "top"}
            | {"itemclick": False, "itemdoubleclick": False, "font": {"size": 12}},
            hovermode="closest",
            hoverdistance=30,
            hoverlabel={"align": "left"},
            dragmode=False,
        )
        self._heat(
            dict.fromkeys(self.places, 0), colorscale=[[0, EMPTY], [1, EMPTY]], showscale=False
        )

    def at(self, place: Place) -> tuple[float, int]:
        source, target = place
        return len(self.events) + 0.15 if target is None else self._row[target], self._row[source]

    def _label_axes(self, pair: Pair, full: bool) -> None:
        tint, size = tints(self.events), len(self.events)
        notes: list[dict[str, Any]] = []
        top = {"y": 1, "yref": "paper", "yanchor": "bottom", "yshift": 3}
        for index, event in enumerate(self.events):
            word = pair.sentence(event.side)[slice(*event.predicate)]
            name = f"<b>{literal(event.id)}</b>"
            own = {"bgcolor": tint[event.id], "borderpad": 2, "hovertext": wrapped(event.text, 50)}
            row = wrapped(event.text, 27, lines=2, indent=4) if full else _cut(word, 11)
            notes.append(
                own
                | {"x": 0, "xref": "paper", "xanchor": "right", "xshift": -4, "y": index}
                | {"text": f"{name} {row}", "align": "left", "width": 166 if full else 88}
            )
            column = name if self.crowded else f"{name}<br>{_cut(word, min(14, 60 // (size + 1)))}"
            notes.append(own | top | {"x": index, "text": column})
        notes.append(top | {"x": size + 0.15, "text": "no<br>event"})
        heading = {"xref": "paper", "font": {"size": 12}}
        notes.append(
            top | heading | {"x": 0, "xanchor": "right", "xshift": -6, "text": "Asked about"}
        )
        notes.append(top | heading | {"x": 0.5, "yshift": 40, "text": "Holds the answer"})
        self.figure.update_layout(
            annotations=[{"showarrow": False, "font": {"size": 11}} | note for note in notes]
        )

    def _heat(self, values: Mapping[Place, float], **style: Any) -> None:
        size = len(self.events)
        # An empty sliver of a column sets "no event" off from the square.
        edges = [index - 0.5 for index in range(size + 1)] + [size - 0.35, size + 0.65]
        grid: list[list[float | None]] = [[None] * (size + 2) for _ in range(size)]
        for place, value in values.items():
            x, y = self.at(place)
            grid[y][ceil(x)] = value
        self.figure.add_heatmap(
            z=grid, x=edges, y=list(range(size)), xgap=2, ygap=2, hoverinfo="skip", **style
        )

    def paint(self, values: Mapping[Place, float], scale: Any, low: float, title: str) -> None:
        bar = {"thickness": 9, "len": 0.9, "outlinewidth": 0, "tickfont": {"size": 11}, "xpad": 4}
        bar["title"] = {"text": title, "side": "right", "font": {"size": 12}}
        self._heat(values, colorscale=scale, zmin=low, zmax=1, colorbar=bar)

    def write(self, texts: Mapping[Place, str], dark: set[Place], lift: float) -> None:
        self.figure.add_scatter(
            x=[self.at(place)[0] for place in texts],
            y=[self.at(place)[1] - lift for place in texts],
            text=list(texts.values()),
            mode="text",
            textfont={
                "size": 10 if self.crowded else 11 if len(self.events) > 4 else 12,
                "color": [_PAPER if place in dark else _INK for place in texts],
            },
            hoverinfo="skip",
            showlegend=False,
        )

    def mark_flags(self, matrix: Matrix) -> None:
        for flag, (symbol, _) in MARKS.items():
            spots = [
                (x + 0.26 * (cell.flags.index(flag) - (len(cell.flags) - 1) / 2), y + 0.27)
                for place, cell in matrix.cells.items()
                if flag in cell.flags
                for x, y in [self.at(place)]
            ]
            # Plotly leaves a trace with no points out of the legend.
            xs, ys = zip(*(spots or [(nan, nan)]), strict=True)
            self.figure.add_scatter(
                x=xs,
                y=ys,
                name=flag,
                mode="markers",
                marker={"symbol": symbol, "size": 9, "color": _PAPER}
                | {"line": {"color": _INK, "width": 1}},
                unselected={"marker": {"opacity": 1}},
                hoverinfo="skip",
                showlegend=True,
            )

    def cover(self, tips: Mapping[Place, str]) -> None:
        """A heatmap sends no clicks, so an all but invisible square lies over each cell."""
        self.figure.add_scatter(
            x=[self.at(place)[0] for place in self.places],
            y=[self.at(place)[1] for place in self.places],
            customdata=[place_name(place) for place in self.places],
            hovertext=[tips[place] for place in self.places],
            hoverinfo="text",
            mode="markers",
            marker={"symbol": "square", "size": 34, "color": "rgba(128, 128, 128, 0.01)"},
            showlegend=False,
            name="cells",
        )


def place_name(place: Place) -> str:
    return f"{place[0]}-{place[1] or 'none'}"


def matrix_figure(
    pair: Pair, matrix: Matrix, *, selected: Place | None = None, full_labels: bool = True
) -> go.Figure:
    """The scale is always 0 to 1, so any two of these figures can be compared by colour."""
    grid = _Grid(pair, matrix, full_labels=full_labels)
    grid.paint({place: cell.value for place, cell in matrix.cells.items()}, STRENGTH, 0, "strength")
    texts = {}
    for place, cell in matrix.cells.items():
        more = f" +{len(cell.links) - 1}" if len(cell.links) > 1 and len(grid.events) < 5 else ""
        relation = cell.links[0].answer.relation.partition("-")[0]
        texts[place] = f"{relation[:5]}." if grid.crowded and len(relation) > 6 else relation + more
    grid.write(texts, {place for place, cell in matrix.cells.items() if cell.value > 0.7}, 0.1)
    grid.mark_flags(matrix)
    grid.cover({place: _tip(matrix, place) for place in grid.places})
    if selected:
        x, y = grid.at(selected)
        line = {"color": "#e69f00", "width": 3}
        grid.figure.add_shape(
            type="rect", x0=x - 0.48, x1=x + 0.48, y0=y - 0.48, y1=y + 0.48, line=line
        )
    return grid.figure


def difference_figure(pair: Pair, first: Matrix, second: Matrix) -> go.Figure:
    """`first` minus `second`, cell by cell. They must have the same events."""
    grid = _Grid(pair, first, full_labels=False)
    gaps = {
        place: first.value(place) - second.value(place) for place in (*first.cells, *second.cells)
    }
    grid.paint(gaps, DIFFERENCE, -1, "difference")
    dark = {place for place, gap in gaps.items() if abs(gap) > 0.7}
    grid.write({place: f"{gap:+z.2f}" for place, gap in gaps.items()}, dark, 0)
    grid.cover({p: f"{first.value(p):.2f} − {second.value(p):.2f}" for p in grid.places})
    return grid.figure


def _tip(matrix: Matrix, place: Place) -> str:
    if place not in matrix.cells:
        return "No link"
    return "<br>".join(
        f"<b>{link.answer.relation}</b> {link.answer.strength:.2f} {_cut(link.answer.text, 40)}"
        for link in matrix.cells[place].links
    )


def _cut(text: str, width: int) -> str:
    return literal(text if len(text) <= width else text[: width - 1] + "…")
