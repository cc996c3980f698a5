"""A pair's heatmap on a page. It is HTML, which is drawn far sooner than a Plotly chart."""

import threading
from collections.abc import Callable, Collection, Mapping
from html import escape
from typing import Any

import streamlit as st

from disq_core.drawing.heatmaps import heatmap_parts
from disq_core.drawing.html_matrices import matrix_html
from disq_core.drawing.panels import Stripes, with_gold
from disq_core.probes.answers import ProbedPair
from disq_core.probes.matrix import Place, place_name
from pages.components.matrices.gold_control import GOLD_KEYS
from pages.components.session import attempt, go
from pages.components.text import static

_CONFIRMED = "heatmap-confirmed"
# Streamlit starts a new run while the last is still acting, and a later key builds on an earlier.
_in_order = threading.Lock()
_heatmap = st.components.v2.component(
    "disq_heatmap", js=static("save_figure.js", "heatmap.js"), isolate_styles=False
)


def _button(place: Place, drawn: str) -> str:
    name = escape(place_name(place))
    return f'<button data-cell="{name}" aria-description="Cell {name}">{drawn}</button>'


def _box(_: Place, drawn: str) -> str:
    return f"<div>{drawn}</div>"


def heatmap_preview(probed: ProbedPair, stripes: Stripes) -> str:
    return matrix_html(probed, with_gold(probed, stripes), _box)


def show_heatmap(
    probed: ProbedPair,
    stripes: Stripes,
    whose: str,
    threshold: float,
    *,
    key: str,
    selected: Place | None = None,
    beside: Collection[Place] = (),
    on_gold: Callable[[Mapping[str, Any]], None] | None = None,
    previews: Mapping[str, Mapping[str, str]] | None = None,
) -> None:
    """With a `selected` cell, a click chooses another. `beside` are the places that the heatmaps
    next to it use, so that they all have the same cells. With `on_gold`, keys set gold.

    `previews` has the `heading` and the `heatmap` of the `previous` and the `next` pair.
    """

    def acted() -> None:
        with _in_order:
            for action in st.session_state[key].actions or ():
                if action["number"] <= st.session_state.get(_CONFIRMED, 0):
                    continue
                # Streamlit may end this run at any use of its state, so none lies between the two.
                st.session_state[_CONFIRMED] = action["number"]
                if on_gold and action["action"] != "choose":
                    attempt(on_gold, action)
                if action["pair"] == st.query_params.get("pair"):
                    go(cell=action["cell"])

    empty: Stripes = dict.fromkeys([*beside, *filter(None, [selected])], ())
    data = {
        "html": matrix_html(
            probed, {**empty, **with_gold(probed, stripes)}, _button if selected else _box
        ),
        "previews": previews or {},
        "run": st.query_params.get("run"),
        "pair": probed.pair.id,
        "keys": GOLD_KEYS if on_gold else None,
        "confirmed": st.session_state.get(_CONFIRMED, 0),
        "selected": selected and place_name(selected),
        "figure": heatmap_parts(probed, stripes, f"Links of {whose}", threshold),
        "name": f"{whose}-{probed.pair.id}",
    }
    with st.container(key=f"figure-{key}"):
        _heatmap(data=data, key=key, on_actions_change=acted)
