"""A field's value as text, and the guard that keeps a spreadsheet from running it as a formula."""

import json
import re
import unicodedata
from collections.abc import Collection, Mapping
from typing import Any

from disq_core.errors import DisqError
from disq_core.files.json_values import embedded_json

# Text that already starts with the guard gets another, so that taking one off is always right.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def field_text(value: Any, field: str) -> str:
    if isinstance(value, dict | list):
        raise DisqError(f"{field} must be text, not {display(value)[:40]}")
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return display(value).strip()


def name_key(name: str) -> str:
    """Equal for one person's name, whatever its case, spacing and way of storing accents."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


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


def guard(text: str) -> str:
    return f"'{text}" if _needs_guard(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _NUMBER.fullmatch(text)
