"""JSON and JSON Lines, with the line on which each record starts."""

import json
import math
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from disq_core.errors import DisqError
from disq_core.files import limits

_COMMENTS = r"(?:\s*+(?://|#)[^\r\n]*+)*+"
_OPENING = re.compile(
    _COMMENTS + r"""\s*(\{\s*(["'}]|\w+\s*:|//|/\*|$)|\[\s*([\[\]{"]|//|/\*|$))"""
)
_GAP = re.compile(_COMMENTS + r"\s*+")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True)
class JsonRecord:
    """A value at the top of a file or in its top array. A broken line has only a `fault`."""

    line: int
    value: Any
    fault: str | None = None


def looks_like_json(text: str) -> bool:
    return _OPENING.match(text) is not None


def json_records(name: str, text: str) -> list[JsonRecord]:
    """In JSON Lines, a broken line spoils only itself."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _records(text, 1)
    except json.JSONDecodeError as error:
        lines = [(n, x) for n, x in enumerate(text.split("\n"), 1) if not _GAP.fullmatch(x)]
        whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if lines[0][1].lstrip().startswith("[") or whole * 2 < len(lines):
            raise DisqError(f"{name}, line {error.lineno}: {_cause(error)}.") from None
    records = []
    for number, line in lines:
        try:
            records += _records(line.rstrip().removesuffix(","), number)
        except json.JSONDecodeError as error:
            records.append(JsonRecord(number, None, _cause(error)))
    return records


def embedded_json(cell: Any) -> Any:
    """The list or object that a cell of a spreadsheet holds as JSON, else the cell itself."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            value = _DECODER.decode(cell)
            return cell if storage_fault(value) else value
    return cell


def _records(text: str, line: int) -> list[JsonRecord]:
    """`json` decodes each record apart, as no library says on which line one of an array starts."""
    records, at, counted, in_array = [], 0, 0, False
    while (at := _past_gap(text, at)) < len(text) or in_array:
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        line, counted = line + text.count("\n", counted, at), at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except RecursionError:
            raise json.JSONDecodeError(f"Nested over {limits.JSON_DEPTH} deep", text, at) from None
        except ValueError as error:
            raise json.JSONDecodeError(
                getattr(error, "msg", str(error)), text, getattr(error, "pos", at)
            ) from None
        records.append(JsonRecord(line, value, storage_fault(value)))
        if in_array and not text.startswith("]", at := _past_gap(text, at)):
            if not text.startswith(",", at):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, at)
            at += 1
    return records


def _past_gap(text: str, at: int) -> int:
    return gap.end() if (gap := _GAP.match(text, at)) else at


def _cause(error: json.JSONDecodeError) -> str:
    return f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"


def storage_fault(value: Any, depth: int = 0) -> str | None:
    """What JSON can spell but a database cannot store."""
    if isinstance(value, str):
        bad = _UNSTORABLE.search(value)
        return f"\\u{ord(bad[0]):04x} is not a character of text" if bad else None
    if not isinstance(value, dict | list):
        return None
    if depth >= limits.JSON_DEPTH:
        return f"the JSON is nested over {limits.JSON_DEPTH} deep"
    for part in [*value, *value.values()] if isinstance(value, dict) else value:
        if fault := storage_fault(part, depth + 1):
            return fault
    return None


def _object(members: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in members:
        if result.setdefault(key, value) != value:
            raise ValueError(f"The key {key!r} has two values in the record")
    return result


def _float(text: str) -> float | None:
    """pandas writes a missing value as NaN, which is not JSON."""
    return number if math.isfinite(number := float(text)) else None


_DECODER = json.JSONDecoder(
    object_pairs_hook=_object, parse_float=_float, parse_constant=_float, strict=False
)
