"""Agreement in a file of ratings made elsewhere."""

import zlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import streamlit as st

from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.cells import display
from disq_core.files.sheets import Sheet, read_sheet
from disq_core.report.table import Table
from disq_core.statistics.agreement import LEVELS
from disq_core.statistics.alt_test import EPSILON, check_epsilon
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import LAYOUTS, Choices, recognised
from pages.components.data.importing import encoding_field
from pages.components.downloads import table_downloads
from pages.components.forms import Form
from pages.components.text import aside, notice, shorten, show_tables

_ROWS, _COLUMNS = 4, 8


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def choices(form: Form, sheet: Sheet, raters: list[str], *, headed: bool) -> Choices:
    export = recognised(sheet)
    headers, as_found = export.sheet.headers, {"": "As found"}
    first, *others = st.columns([2, 1, 1, 1])
    layouts = {name: f"{name}: {meaning}" for name, meaning in LAYOUTS.items()}
    layout = form.choice("Layout", as_found | layouts, widget=first.selectbox) or None
    titles = as_found | {header: header for header in headers}
    named = {
        name: form.choice(f"Column of the {name}", titles, widget=place.selectbox)
        for name, place in zip(("item", "rater", "label"), others, strict=True)
    }

    def with_question(header: str) -> str:
        question = export.questions.get(header, "")
        return shorten(header if question in header else f"{header}: {question}", 100)

    ratings = form.choices(
        "Columns of ratings",
        {h: with_question(h) for h in headers if h not in export.columns.values()},
        placeholder="As found",
        help="Where a row has several ratings: a survey's questions, or a column for each rater.",
    )
    columns = {name: header for name, header in named.items() if header}
    return Choices(layout=layout, columns=columns, raters=raters, ratings=ratings, headed=headed)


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
form = Form("agreement")
upload = form.upload("Ratings as CSV, TSV, xlsx or JSON, or a zip of them")
first, second, third = st.columns(3)
level = form.choice(
    "Level",
    LEVELS,
    widget=first.selectbox,
    help="**nominal**: labels only differ. **ordinal**: they have an order. **interval**: they are "
    "numbers whose differences matter.",
)
order = form.field(
    second.text_input,
    "Labels in order",
    "",
    placeholder="low, middle, high",
    disabled=level != "ordinal",
)
raters = form.field(third.text_input, "Only these raters", "", placeholder="All of them")
with st.expander("May a model replace a rater?"):
    by_models = form.upload("Models' labels for the same items, with each model as a rater")
    epsilon = form.field(st.number_input, "ε, the lead that a rater may have", EPSILON, step=0.05)
if upload:
    # Each choice starts over with a new file.
    of_file = form.part(f"{upload.name}-{zlib.crc32(upload.data)}")
    left, right = st.columns([2, 3], vertical_alignment="bottom")
    with left:
        encoding = encoding_field(of_file)
    headed = not of_file.field(right.checkbox, "The first row holds ratings, and no header", False)
    file = replace(upload, encoding=encoding)
    sheet = read_sheet(unpack([file])[0], headed=headed, may_repeat=True)
    chosen = choices(of_file, sheet, listed(raters), headed=headed)
    try:
        found = file_agreement(
            file,
            chosen,
            level=level,
            order=listed(order) if level == "ordinal" else (),
            models=by_models and replace(by_models, encoding=encoding),
            epsilon=check_epsilon(round(epsilon, 4)),
        )
    except DisqError as question:
        # Above the rows, and so beside the fields that answer it.
        notice(str(question), "warning")
        show_tables(preview(recognised(sheet).sheet, {}))
        st.stop()
    show_tables(preview(found.layouts[0].sheet, found.layouts[0].roles()))
    for note in found.notes:
        aside(note)
    tables = found.tables()
    show_tables(*tables)
    table_downloads(tables, f"agreement-{Path(upload.name).stem}")
