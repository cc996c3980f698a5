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
from disq_core.report.agreement import agreement_finding, alt_test_table, reliability_table
from disq_core.report.table import Table, with_values
from disq_core.statistics.alt_test import EPSILON, check_epsilon
from disq_core.studies.ratings.file import file_agreement
from disq_core.studies.ratings.layout import LAYOUTS, Choices, recognised
from pages.components.data.importing import encoding_field
from pages.components.downloads import table_downloads
from pages.components.forms import Form
from pages.components.study.report import main_figures
from pages.components.text import aside, findings, notice, shorten, show_tables

_ROWS, _COLUMNS = 4, 8
_LEVELS = {
    "nominal": "Categories (nominal)",
    "ordinal": "Steps in an order (ordinal)",
    "interval": "Measurements (interval)",
}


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
    "Measure how far raters agree, in ratings that were made elsewhere. Upload a table with the "
    "columns `item`, `rater` and `label`, a table with a column for each rater, or an export of "
    "Label Studio, Prodigy, MTurk, Qualtrics or Google Forms."
)
form = Form("agreement")
upload = form.upload("Ratings as CSV, TSV, xlsx or JSON, or a zip of them")
first, second, third = st.columns(3)
level = form.choice("The labels are", _LEVELS, widget=first.selectbox)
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
    epsilon = form.field(st.number_input, "How much better a rater may be (ε)", EPSILON, step=0.05)
if upload:
    # Each choice starts over with a new file.
    key = f"{upload.name}-{zlib.crc32(upload.data)}"
    of_file, in_doubt = form.part(key), f"in-doubt-{key}"
    with st.expander("How the file is read", expanded=in_doubt in st.session_state):
        left, right = st.columns([2, 3], vertical_alignment="bottom")
        with left:
            encoding = encoding_field(of_file)
        bare = of_file.field(right.checkbox, "The first row holds ratings, and no header", False)
        file, sheet = replace(upload, encoding=encoding), None
        try:
            sheet = read_sheet(unpack([file])[0], headed=not bare, may_repeat=True)
            found = file_agreement(
                file,
                choices(of_file, sheet, listed(raters), headed=not bare),
                level=level,
                order=listed(order) if level == "ordinal" else (),
                models=by_models and replace(by_models, encoding=encoding),
                epsilon=check_epsilon(round(epsilon, 4)),
            )
        except DisqError as question:
            # The fields that answer it must be in view, and stay so.
            if in_doubt not in st.session_state:
                st.session_state[in_doubt] = True
                st.rerun()
            notice(str(question), "warning")
            if sheet:
                show_tables(preview(recognised(sheet).sheet, {}))
            st.stop()
        show_tables(preview(found.layouts[0].sheet, found.layouts[0].roles()))
    findings(agreement_finding(found.agreement))
    name = f"agreement-{Path(upload.name).stem}"
    if found.by_rater:
        main_figures(reliability_table(found.by_rater, {}), name)
    if found.models:
        show_tables(with_values(alt_test_table(found.models)))
    aside(" ".join(found.notes))
    with st.expander("Every table"):
        show_tables(*map(with_values, found.tables()))
    table_downloads(found.tables(), name)
