"""Colours that readers with any colour vision can tell apart, on light or dark."""

import textwrap
from html import escape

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


def literal(text: str) -> str:
    """Plotly reads HTML tags in any text, and %{…} in some."""
    return escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: str, width: int, lines: int = 8, indent: int = 0) -> str:
    rows = textwrap.wrap(text, width, max_lines=lines, placeholder="…", initial_indent=" " * indent)
    return "<br>".join(literal(row.strip()) for row in rows)
