"""Widgets to choose with. Where their value lives in the URL, the view can be linked to."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components.session import go
from pages.components.text import notice

T = TypeVar("T")


def pick(
    label: str,
    param: str,
    options: Mapping[Any, str],
    *,
    default: Any = None,
    resets: Sequence[str] | Callable[[Any], Sequence[str]] = (),
    what: str = "",
    **widget: Any,
) -> Any:
    """A select box over `options`, value → text. Changing it drops the parameters `resets`.

    `resets` may be a function of the new value. With `what`, an address that names no option
    is told so.
    """
    by_text = {"" if value is None else str(value): value for value in options}
    texts = {value: text for text, value in by_text.items()}
    fallback = default if default in options else next(iter(options))
    current = by_text.get(st.query_params.get(param, texts[fallback]), fallback)
    if what and (asked := st.query_params.get(param)) and asked not in by_text:
        notice(f"There is no {what} {asked!r} here, so another is shown.", "warning")
    key = f"pick-{param}"
    st.session_state[key] = texts[current]

    def changed() -> None:
        chosen = st.session_state[key]
        dropped = resets(by_text.get(chosen)) if callable(resets) else resets
        go(**{param: chosen or None} | dict.fromkeys(dropped))

    st.selectbox(
        label,
        list(by_text),
        format_func=lambda text: options.get(by_text.get(text), ""),
        key=key,
        on_change=changed,
        **widget,
    )
    return current


def view_switch(views: Sequence[str], default: str | None = None, param: str = "view") -> str:
    """Tabs of which only the open one is computed."""
    by_slug = {view.lower().replace(" ", "-"): view for view in views}
    current = by_slug.get(st.query_params.get(param, ""), default or views[0])
    key = f"switch-{param}"
    st.session_state[key] = current
    st.segmented_control(
        param.capitalize(),
        views,
        required=True,
        key=key,
        label_visibility="collapsed",
        on_change=lambda: go(**{param: st.session_state[key].lower().replace(" ", "-")}),
    )
    return current


def switch(label: str, param: str, **widget: Any) -> bool:
    """Streamlit's own binding to the address would leave no entry for Back to return to."""
    key = f"toggle-{param}"
    is_on = st.session_state[key] = st.query_params.get(param) == "true"
    st.toggle(
        label,
        key=key,
        on_change=lambda: go(**{param: "true" if st.session_state[key] else None}),
        **widget,
    )
    return is_on


def search_box(placeholder: str, resets: Sequence[str]) -> str:
    """Its text lives in the URL alone, so a link to another view never brings it along."""
    typed = st.session_state["searched"] = st.query_params.get("search", "")
    st.text_input(
        "Search",
        key="searched",
        type="search",
        placeholder=placeholder,
        on_change=lambda: go(search=st.session_state["searched"] or None, **dict.fromkeys(resets)),
    )
    return typed


def folded(label: str) -> DeltaGenerator | None:
    """An expander while it is open, so that what it holds is made only then."""
    fold = st.expander(label, key=f"fold-{label}", on_change="rerun")
    return fold if fold.open else None


def link_to(page: str, label: str, **params: str) -> None:
    st.page_link(
        f"pages/{page}.py", label=label, query_params=params, icon=":material/arrow_forward:"
    )


def one_page(everything: Sequence[T], size: int) -> Sequence[T]:
    """With the buttons to turn the page, if there are several."""
    page = st.pagination(math.ceil(len(everything) / size)) if len(everything) > size else 1
    return everything[(page - 1) * size : page * size]
