"""Widgets to choose with. Where their value lives in the URL, the view can be linked to."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.components.session import go
from pages.components.text import notice

T = TypeVar("T")


def _bound(key: str, value: Any, params_of: Callable[[Any], Mapping[str, Any]]) -> dict[str, Any]:
    """The arguments of a widget that shows `value`, and writes a new one into the URL."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: go(**params_of(st.session_state[key]))}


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

    def params_of(chosen: str) -> dict[str, Any]:
        dropped = resets(by_text.get(chosen)) if callable(resets) else resets
        return {param: chosen or None} | dict.fromkeys(dropped)

    widget |= _bound(f"pick-{param}", texts[current], params_of)
    titles = {text: options[value] for text, value in by_text.items()}
    st.selectbox(label, list(titles), format_func=lambda text: titles.get(text, ""), **widget)
    return current


def view_switch(views: Sequence[str], default: str | None = None, param: str = "view") -> str:
    """Tabs of which only the open one is computed."""

    def slug(view: str) -> str:
        return view.lower().replace(" ", "-")

    asked = st.query_params.get(param)
    current = next((view for view in views if slug(view) == asked), default or views[0])
    bound = _bound(f"switch-{param}", current, lambda view: {param: slug(view)})
    title = param.capitalize()
    st.segmented_control(title, views, required=True, label_visibility="collapsed", **bound)
    return current


def switch(label: str, param: str, **widget: Any) -> bool:
    """Streamlit's own binding to the address would leave no entry for Back to return to."""
    is_on = st.query_params.get(param) == "true"
    widget |= _bound(f"toggle-{param}", is_on, lambda on: {param: "true" if on else None})
    st.toggle(label, **widget)
    return is_on


def search_box(placeholder: str, resets: Sequence[str]) -> str:
    """Its text lives in the URL alone, so a link to another view never brings it along."""
    typed = st.query_params.get("search", "")
    bound = _bound("searched", typed, lambda text: {"search": text or None} | dict.fromkeys(resets))
    st.text_input("Search", type="search", placeholder=placeholder, **bound)
    return typed


def folded(label: str) -> DeltaGenerator | None:
    """An expander while it is open, so that what it holds is made only then."""
    fold = st.expander(label, key=f"fold-{label}", on_change="rerun")
    return fold if fold.open else None


def link_to(page: str, label: str, **params: str) -> None:
    st.page_link(
        f"pages/{page}.py", label=label, query_params=params, icon=":material/arrow_forward:"
    )


def open_page(page: str, **params: Any) -> None:
    """A parameter that is None is left out."""
    given = {name: str(value) for name, value in params.items() if value is not None}
    st.switch_page(f"pages/{page}.py", query_params=given)


def one_page(everything: Sequence[T], size: int) -> Sequence[T]:
    """With the buttons to turn the page, if there are several."""
    page = st.pagination(math.ceil(len(everything) / size)) if len(everything) > size else 1
    return everything[(page - 1) * size : page * size]
