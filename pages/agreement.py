"""Agreement in a file of ratings made elsewhere."""

import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import streamlit as st

from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.cells import display
from disq_core.files.sheets import Sheet, read_sheet
from disq_core.files.source import SourceFile
from disq_core.report.table import Table
from disq_core.statistics.agreement import LEVELS
from disq_core.statistics.replacing import EPSILON
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import LAYOUTS, Choices
from disq_core.studies.ratings.tools import opened
from pages.components.downloads import table_downloads
from pages.components.text import aside, show_tables

_ROWS, _COLUMNS = 4, 8


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def choices(sheet: Sheet, key: str, raters: list[str], *, headed: bool) -> Choices:
    headers = opened(sheet, has_items=True).sheet.headers
    how: dict[str, Any] = {"index": None, "placeholder": "As found"}
    first, *others = st.columns([2, 1, 1, 1])
    layout = first.selectbox(
        "Layout",
        list(LAYOUTS),
        format_func=lambda name: f"{name}: {LAYOUTS[name]}",
        key=f"layout-{key}",
        **how,
    )
    named = {
        name: place.selectbox(f"Column of the {name}", headers, key=f"{name}-{key}", **how)
        for name, place in zip(("item", "rater", "label"), others, strict=True)
    }
    ignored = st.multiselect(
        "Columns to leave out", headers, key=f"ignored-{key}", placeholder="None"
    )
    columns = {name: header for name, header in named.items() if header}
    return Choices(layout=layout, columns=columns, raters=raters, ignored=ignored, headed=headed)


def preview(sheet: Sheet, roles: Mapping[str, str]) -> Table:
    """The columns that are read come first."""
    headers = sorted(sheet.headers, key=lambda header: header not in roles)[:_COLUMNS]
    return Table(
        title="The first rows",
        columns=[f"{h} ({roles.get(h, 'not read')})" if roles else h for h in headers],
        rows=[[display(row.cells.get(h))[:60] for h in headers] for row in sheet.rows[:_ROWS]],
    )


st.title("Agreement between raters", anchor=False)
st.caption(
    "For ratings made elsewhere; a study run here has these figures in its report. It reads a "
    "table with the columns `item`, `rater` and `label`, one with a column for each rater, and "
    "the exports of Label Studio, Prodigy, MTurk, Qualtrics and Google Forms. An empty cell is a "
    "missing rating. With a `doc` column, intervals resample documents."
)
upload = st.file_uploader("Ratings as CSV, TSV, xlsx or JSON, or a zip of them")
first, second, third = st.columns(3)
level = first.selectbox(
    "Level",
    LEVELS,
    help="**nominal**: labels only differ. **ordinal**: they have an order. **interval**: they are "
    "numbers whose differences matter.",
)
order = second.text_input(
    "Labels in order", placeholder="low, middle, high", disabled=level != "ordinal"
)
raters = third.text_input("Only these raters", placeholder="All of them")
with st.expander("May a model replace a rater?"):
    by_models = st.file_uploader("Models' labels for the same items, with each model as a rater")
    epsilon = st.number_input("ε, the lead that a rater may have", 0.0, 1.0, EPSILON, 0.05)
if upload:
    file = SourceFile(upload.name, upload.getvalue())
    # Each choice starts over with a new file.
    key = f"{file.name}-{zlib.crc32(file.data)}"
    headed = not st.checkbox("The first row holds ratings, and no header", key=f"headless-{key}")
    sheet = read_sheet(unpack([file])[0], headed=headed)
    chosen = choices(sheet, key, listed(raters), headed=headed)
    try:
        found = file_agreement(
            file,
            chosen,
            level=level,
            order=listed(order) if level == "ordinal" else (),
            models=SourceFile(by_models.name, by_models.getvalue()) if by_models else None,
            epsilon=round(epsilon, 4),
        )
    except DisqError:
        show_tables(preview(sheet, {}))
        raise
    show_tables(preview(found.layouts[0].sheet, found.layouts[0].roles()))
    for note in found.notes:
        aside(note)
    tables = found.tables()
    show_tables(*tables)
    table_downloads(tables, f"agreement-{Path(upload.name).stem}")
