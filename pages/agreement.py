"""Agreement in a file of ratings made elsewhere."""

from pathlib import Path

import streamlit as st

from disq_core.files.source import SourceFile
from disq_core.report.agreement import agreement_tables
from disq_core.statistics.agreement import LEVELS
from disq_core.studies.ratings.file import file_agreement
from pages.components.downloads import table_downloads
from pages.components.text import aside, show_tables


def listed(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


st.title("Agreement between raters", anchor=False)
st.caption(
    "For ratings made elsewhere; a study run here has these figures in its report. The table is "
    "either long, with the columns `item`, `rater` and `label`, or wide, with a column for each "
    "rater. An empty cell is a missing rating. With a `doc` column, intervals resample documents."
)
upload = st.file_uploader("Ratings as CSV, TSV, xlsx or JSON")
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
if upload:
    found = file_agreement(
        SourceFile(upload.name, upload.getvalue()),
        level=level,
        raters=listed(raters),
        order=listed(order) if level == "ordinal" else (),
    )
    for note in found.notes:
        aside(note)
    tables = agreement_tables(found.agreement)
    show_tables(*tables)
    table_downloads(tables, f"agreement-{Path(upload.name).stem}")
