"""The fields for the options that probes and kinds of study declare."""

from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from disq_core.options import Option


def option_fields(options: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    return {
        option.name: _field(option, given.get(option.name, option.default)) for option in options
    }


def _field(option: Option, value: Any) -> Any:
    label, default, names, hint = option.label, option.default, list(option.choices), option.hint
    title = option.choices.__getitem__
    if isinstance(default, bool):
        return st.checkbox(label, value, help=hint)
    if isinstance(default, tuple):
        return st.multiselect(label, names, value, title, help=hint) or list(default)
    if names:
        return st.selectbox(label, names, names.index(value), title, help=hint)
    if isinstance(default, float):
        return st.slider(label, option.low, option.high, value, 0.05, help=hint)
    if isinstance(default, int):
        return st.number_input(label, option.low, option.high, value, help=hint)
    typed = st.text_input(label, value or "", help=hint, placeholder=option.placeholder)
    return typed.strip() or default
