"""Colours and marks that readers with any colour vision can tell apart, on light or dark."""

import textwrap
from collections.abc import Sequence
from html import escape

from disq_core.corpus.pair import Event

# Okabe and Ito's palette, in an order that keeps neighbours apart.
_HUES = (
    (230, 159, 0), (0, 158, 115), (204, 121, 167), (150, 150, 150),
    (86, 180, 233), (213, 94, 0), (215, 200, 40), (120, 110, 220),
)  # fmt: skip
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
MARKS = {
    "symmetric": ("circle", "●"),
    "contradiction": ("x", "✖"),
    "hallucination": ("triangle-up", "▲"),
}
"""Each flag's Plotly symbol, and the same shape as a character."""


def tints(events: Sequence[Event]) -> dict[str, str]:
    """By event id. Sentence 2 starts half-way round, so its tints differ from sentence 1's."""
    found = {}
    for side in (1, 2):
        for index, event in enumerate(e for e in events if e.side == side):
            red, green, blue = _HUES[(index + 4 * (side - 1)) % len(_HUES)]
            found[event.id] = f"rgba({red}, {green}, {blue}, 0.3)"
    return found


def literal(text: str) -> str:
    """Plotly reads HTML tags in any text, and %{…} in some."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: str, width: int, lines: int = 8, indent: int = 0) -> str:
    rows = textwrap.wrap(text, width, max_lines=lines, placeholder="…", initial_indent=" " * indent)
    return "<br>".join(literal(row.strip()) for row in rows)
