"""Buttons that save a file or a figure. Each is made only when its button is pressed."""

import io
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from disq_core.report.latex import tables_latex
from disq_core.report.render import tables_zip
from disq_core.report.table import Table
from disq_workflows.access import User
from disq_workflows.exports import EXPORTS, Export, Subject
from pages.components.server.media import media_type_for
from pages.components.session import require_user
from pages.components.text import static

_save_buttons = st.components.v2.component(
    "disq_save_figure",
    js=static("save_figure.js") + "export default saveButtons;",
    isolate_styles=False,
)


def download(
    label: str, name: str, ending: str, make: Callable[[], bytes], *, primary: bool = False
) -> None:
    st.download_button(
        label,
        make,
        re.sub(r"[^\w.@-]+", "-", name).strip("-") + ending,
        media_type_for(require_user()),
        key=f"download-{label}-{name}",
        on_click="ignore",
        icon=":material/download:",
        type="primary" if primary else "secondary",
    )


def export_buttons(user: User, view: str, subject: Subject, name: str) -> None:
    """Those that `EXPORTS` has for this view. `name` stands for the subject in the files' names."""

    def content(export: Export, ending: str) -> bytes:
        export.write(user, subject, ending, out := io.BytesIO())
        return out.getvalue()

    for export in EXPORTS:
        if export.view == view and export.applies(user, subject):
            for ending, label in export.buttons.items():
                if label:
                    file_name = export.file_name.format(name=name)
                    download(label, file_name, ending, partial(content, export, ending))


def table_downloads(
    tables: Sequence[Table], name: str, page: Callable[[], bytes] | None = None
) -> None:
    """`page` makes the web page that has these tables too."""
    with st.container(horizontal=True):
        if page:
            download("Web page", name, ".html", page, primary=True)
        download("LaTeX tables", name, ".tex", lambda: tables_latex(tables, name))
        download("CSV tables", name, ".zip", lambda: tables_zip(tables))


def show_figure(
    figure: go.Figure, key: str, file_name: str, on_click: Callable[[Any], None] | None = None
) -> None:
    """The browser draws the SVG or PNG, so the server needs no browser of its own.

    `on_click` gets the `customdata` of what was clicked.
    """

    def clicked() -> None:
        st.session_state[f"clicks-{key}"] = clicks + 1
        for point in st.session_state[key]["selection"]["points"][:1]:
            if on_click and point.get("customdata", "") != "":
                on_click(point["customdata"])

    # Plotly fades all but what was clicked, until it is given another figure. This makes it one.
    clicks = st.session_state.get(f"clicks-{key}", 0)
    figure.update_layout(datarevision=clicks)
    options: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"} if on_click else {}
    with st.container(key=f"figure-{key}", gap=None):
        st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)
        _save_buttons(
            data={"container": f"st-key-figure-{key}", "name": file_name}, key=f"save-{key}"
        )
