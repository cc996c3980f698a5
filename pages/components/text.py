"""Putting text on a page.

Streamlit reads Markdown, LaTeX and emoji codes in its labels, captions and alerts, and no escaping
turns all of that off. So text from a corpus, a rater or an error goes through here, as HTML.
"""

import re
from functools import cache
from html import escape
from pathlib import Path

import streamlit as st

from disq_core.drawing.readings import READING_STYLE
from disq_core.report.render import table_html
from disq_core.report.table import Table, with_values

STATIC = Path(__file__).with_name("static")
_MOST_COLUMNS = 7
# A message names the command's flag, where a page has a control.
_CONTROLS = (
    ("use --skip-invalid", "tick “Skip invalid rows”"),
    ("use --format text", "choose the Format “text”"),
    ("Leave out --format", "Clear the Format"),
    (r"with (--column \w+=HEADER ?)+, or in the app", "in the lists above"),
    (r"with --ratings \(.*?Columns of ratings\.", "under “Columns of ratings”."),
    ("with --raters", "under “Only these raters”"),
    ("with --order(, or in the app)?", "under “Labels in order”"),
    ("say --no-header", "tick the box above"),
    ("say --column item=HEADER", "choose the item's column"),
    (r"Say --layout ([\w-]+)", r"Choose the Layout “\1”"),
    (r"(?:say )?--layout ([\w-]+)", r"choose the Layout “\1”"),
    (r" The app has the same choices\.", ""),
    ("with --encoding or in the app", "in the list above"),
    ("--thinking-tokens", "“Tokens to think first”"),
    ("with --request", "under “More fields of the request”"),
    ("--dtype", "“Number type”"),
    ("with --articles", "with `disq import --articles`"),
)


@cache
def static(*names: str | Path) -> str:
    """Of files in the static folder, or anywhere by their full path."""
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)


def apply_style() -> None:
    st.html(f"<style>{static('style.css')}{READING_STYLE}</style>")
    with st.container(key="unseen"):
        st.html(
            f"<script>{static('history.js', 'focus.js')}</script>", unsafe_allow_javascript=True
        )


def tag(name: str, text: str, css: str = "") -> str:
    return f'<{name} class="{css}">{escape(text)}</{name}>'


def notice(text: str, kind: str = "info") -> None:
    """`kind` is info, success, warning or error."""
    for flag, control in _CONTROLS if kind in ("error", "warning") else ():
        text = re.sub(flag, control, text)
    role = "alert" if kind == "error" else "status"
    st.html(f'<div class="disq-notice {kind}" role="{role}">{escape(text)}</div>')


def paragraph(text: str) -> None:
    st.html(tag("p", text, "disq-text"))


def findings(*sentences: str) -> None:
    st.html(
        f'<div class="disq-findings">{"".join(tag("p", sentence) for sentence in sentences)}</div>'
    )


def aside(text: str) -> None:
    st.html(tag("p", text, "disq-text disq-muted"))


def progress_bar(fraction: float | None, text: str) -> None:
    value = "" if fraction is None else f' value="{fraction:.4f}"'
    bar = f'<progress{value} aria-label="Progress"></progress>'
    st.html(f'<div class="disq-progress">{bar}{tag("span", text)}</div>')


def show_wide_tables(*tables: Table) -> None:
    """Without their empty columns, and in parts that fit a laptop's screen."""
    show_tables(*(part for table in tables for part in with_values(table).in_parts(_MOST_COLUMNS)))


def show_tables(*tables: Table) -> None:
    if tables:
        st.html("".join(map(table_html, tables)))


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"
