"""An article's questions as arcs, and how far their answers lie."""

from collections import Counter
from collections.abc import Sequence
from itertools import cycle

import numpy as np
import plotly.graph_objects as go

from disq_core.corpus.article import AnchorQuestion, distance_of
from disq_core.dcqa.material import ASKER
from disq_core.report.charts import LINES, literal, wrapped

_LONGEST_BAR = 20
# A longer article shows the stretch with the selected question, and can be dragged to the rest.
_IN_VIEW = 36
_STRETCH = 24


def arc_figure(
    questions: Sequence[AnchorQuestion], sentences: Sequence[str], selected: str | None = None
) -> go.Figure:
    """From anchor to answer, one colour a rater; every other rater hangs below the line."""
    placed = [question for question in questions if distance_of(question)]
    raters = sorted({str(question.meta.get(ASKER, "")) for question in placed})
    last = max([len(sentences), *(max(question.answers) for question in placed)])
    figure, turn, seen = go.Figure(), np.linspace(0, np.pi, 25), Counter[tuple[int, int, int]]()
    heights = [0.0]
    for index, (rater, colour) in enumerate(zip(raters, cycle(LINES))):
        side, xs, ys, tops = -1 if index % 2 else 1, [], [], []
        for question in (q for q in placed if str(q.meta.get(ASKER, "")) == rater):
            for answer in question.answers:
                anchor = question.anchor or 0
                seen[side, anchor, answer] += 1
                # The square root keeps short arcs readable beside long ones; twins stack.
                height = side * ((answer - anchor) ** 0.5 + 0.22 * (seen[side, anchor, answer] - 1))
                heights.append(height)
                x = (anchor + answer) / 2 - (answer - anchor) / 2 * np.cos(turn)
                y = height * np.sin(turn)
                xs += [*x, None]
                ys += [*y, None]
                tops.append(((anchor + answer) / 2, height, question))
                if question.id == selected:
                    bold = {"color": colour, "width": 4.5}
                    figure.add_scatter(
                        x=x, y=y, mode="lines", line=bold, hoverinfo="skip", showlegend=False
                    )
        shared = {"name": literal(rater), "legendgroup": str(index), "opacity": 0.65}
        line = {"color": colour, "width": 1.4, "dash": "solid" if index < 2 else "dot"}
        figure.add_scatter(
            x=xs, y=ys, mode="lines", line=line, hoverinfo="skip", showlegend=bool(rater), **shared
        )
        figure.add_scatter(
            x=[x for x, _, _ in tops],
            y=[y for _, y, _ in tops],
            customdata=[question.id for *_, question in tops],
            hovertext=[wrapped(question.text, 60) for *_, question in tops],
            hoverinfo="text",
            mode="markers",
            marker={"color": colour, "size": 9, "symbol": "triangle-right"},
            unselected={"marker": {"opacity": 1}},
            showlegend=False,
            **shared,
        )
    # A faulty file can name sentence 999999999; only numbers that matter are drawn.
    numbers = sorted(
        {*range(1, min(last, 500) + 1), *(n for q in placed for n in (q.anchor or 1, *q.answers))}
    )
    view = _view(last, next((q for q in placed if q.id == selected), None))
    whole = view[1] - view[0] >= last
    roomy = view[1] - view[0] <= _IN_VIEW + 10
    figure.add_scatter(
        x=numbers,
        y=[0] * len(numbers),
        text=numbers,
        hovertext=[
            f"{n}. " + wrapped(sentences[n - 1], 60) if n <= len(sentences) else str(n)
            for n in numbers
        ],
        hoverinfo="text",
        mode="markers+text" if roomy else "markers",
        marker={"size": 19 if roomy else 6, "color": "#dfe4ea"},
        textfont={"size": 10, "color": "#14202e"},
        unselected={"marker": {"opacity": 1}, "textfont": {"color": "#14202e"}},
        showlegend=False,
    )
    figure.update_layout(
        height=260 if len(raters) > 1 else 180,
        margin={"l": 4, "r": 4, "t": 4, "b": 4 if roomy else 24},
        xaxis={"visible": not roomy, "showgrid": False, "range": view, "fixedrange": whole},
        yaxis={
            "visible": False,
            "fixedrange": True,
            "range": (min(heights) - 0.4, max(heights) + 0.4),
        },
        legend={"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0},
        hovermode="closest",
        hoverlabel={"align": "left"},
        dragmode=False if whole else "pan",
    )
    return figure


def _view(last: int, selected: AnchorQuestion | None) -> tuple[float, float]:
    if last <= _IN_VIEW or selected is None:
        return 0.4, last + 0.6
    start = min(((selected.anchor or 1) - 1) // _STRETCH * _STRETCH, last - _IN_VIEW)
    return start + 0.4, max(start + _IN_VIEW, *selected.answers) + 0.6


def distance_figure(questions: Sequence[AnchorQuestion]) -> go.Figure:
    counts = Counter(min(d, _LONGEST_BAR) for question in questions if (d := distance_of(question)))
    steps = range(1, max([5, *counts]) + 1)
    names = [f"{step}+" if step == _LONGEST_BAR else str(step) for step in steps]
    figure = go.Figure(go.Bar(x=names, y=[counts[step] for step in steps], marker_color=LINES[0]))
    figure.update_layout(
        height=280,
        margin={"l": 60, "r": 8, "t": 8, "b": 44},
        xaxis={"type": "category", "title": "Sentences from anchor to answer", "fixedrange": True},
        yaxis={"title": "Questions", "fixedrange": True},
    )
    return figure
