"""The columns of a user's file that mean nothing to us, such as a genre. They are in `meta`."""

from collections.abc import Iterable, Mapping
from typing import Any

from disq_core.files.cells import display

MOST_COLUMNS = 200
"""Keys past so many are data, such as raters' ids. They stay in `meta` alone."""


def own_names(metas: Iterable[Mapping[str, Any]]) -> list[str]:
    """In the order in which they first have a value."""
    names: dict[str, None] = {}
    for meta in metas:
        if len(names) < MOST_COLUMNS and not meta.keys() <= names.keys():
            names |= dict.fromkeys(name for name, value in meta.items() if own_text(value))
    return list(names)[:MOST_COLUMNS]


def own_text(value: Any) -> str:
    """Empty for nested records, such as the votes or the gold cells."""
    if isinstance(value, str):
        return value.strip()
    first = value[0] if isinstance(value, list) and value else value
    return "" if isinstance(first, dict) else display(value).strip()


def own_columns(meta: Mapping[str, Any]) -> dict[str, str]:
    return {name: own_text(meta[name]) for name in own_names([meta])}
