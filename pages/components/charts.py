"""Showing a figure, with buttons that save it."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st

from pages.components.text import static

_save_buttons = st.components.v2.component(
    "disq_save_figure", js=static("save_figure.js"), isolate_styles=False
)


def show_figure(figure: go.Figure, key: str, file_name: str, **options: Any) -> None:
    """The browser draws the SVG or PNG, so the server needs no browser of its own."""
    with st.container(key=f"figure-{key}", gap=None):
        st.plotly_chart(figure, key=key, config={"displayModeBar": False}, **options)
        _save_buttons(
            data={"container": f"st-key-figure-{key}", "name": file_name}, key=f"save-{key}"
        )
