"""The values of a record's fields, whether JSON typed them or a spreadsheet did not."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.json_values import embedded_json


def field_text(value: Any, field: str) -> str:
    if isinstance(value, dict | list):
        raise DisqError(f"{field} must be text, not {display(value)[:40]}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return display(value).strip()


def display(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def other_cells(cells: Mapping[str, Any], used: Collection[str]) -> dict[str, Any]:
    """A record's `meta`: its unused columns, with the `meta` of our own exports opened out."""
    meta = {header: value for header, value in cells.items() if header not in used}
    exported = embedded_json(meta.get("meta"))
    if isinstance(exported, dict) or exported in (None, ""):
        meta.pop("meta", None)
        return (exported or {}) | meta
    return meta
