"""JSON and JSON Lines, with the line on which each record starts."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.text import split_lines

_COMMENTS = r"(?:\s*+(?://|#)[^\r\n]*+)*+"
_OPENING = re.compile(
    _COMMENTS + r"""\s*(\{\s*(["'}]|\w+\s*:|//|/\*|$)|\[\s*([\[\]{"]|//|/\*|$))"""
)
_SPACE = re.compile(_COMMENTS + r"\s*")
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
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    try:
        records = []
        line, counted = 1, 0
        for start, value in _values(text):
            line, counted = line + text.count("\n", counted, start), start
            records.append(JsonRecord(line, value, _fault(value)))
        return records
    except json.JSONDecodeError as error:
        numbered = enumerate(split_lines(text), 1)
        lines = [(n, line) for n, line in numbered if not _SPACE.fullmatch(line)]
        whole = sum(line.startswith("{") and line.rstrip().endswith("}") for _, line in lines)
        if text.startswith("[", _skip_space(text, 0)) or whole * 2 < len(lines):
            raise DisqError(f"{name}, line {error.lineno}: {_cause(error)}.") from None
        return [_line_record(number, line) for number, line in lines]


def embedded_json(cell: Any) -> Any:
    """The list or object that a cell of a spreadsheet holds as JSON, else the cell itself."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        record = _line_record(1, cell)
        if record.fault is None:
            return record.value
    return cell


def _values(text: str) -> Iterator[tuple[int, Any]]:
    at = _skip_space(text, 0)
    while at < len(text):
        if text[at] != "[":
            value, end = _value_at(text, at)
            yield at, value
            at = _skip_space(text, end)
            continue
        at = _skip_space(text, at + 1)
        while not text.startswith("]", at):
            value, end = _value_at(text, at)
            yield at, value
            at = _skip_space(text, end)
            if text.startswith(",", at):
                at = _skip_space(text, at + 1)
            elif not text.startswith("]", at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
        at = _skip_space(text, at + 1)


def _line_record(number: int, line: str) -> JsonRecord:
    try:
        value, end = _value_at(line, _skip_space(line, 0))
        if line[end:].strip() not in ("", ","):
            raise json.JSONDecodeError("Extra text", line, end)
    except json.JSONDecodeError as error:
        return JsonRecord(number, None, _cause(error))
    return JsonRecord(number, value, _fault(value))


def _value_at(text: str, at: int) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, at)
    except json.JSONDecodeError:
        raise
    except RecursionError:
        raise json.JSONDecodeError(f"Nested over {limits.JSON_DEPTH} deep", text, at) from None
    except ValueError as error:
        raise json.JSONDecodeError(str(error), text, at) from None


def _skip_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _cause(error: json.JSONDecodeError) -> str:
    return f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"


def _fault(value: Any, depth: int = 0) -> str | None:
    """What JSON can spell but a database cannot store."""
    if isinstance(value, str):
        bad = _UNSTORABLE.search(value)
        return f"\\u{ord(bad[0]):04x} is not a character of text" if bad else None
    if not isinstance(value, dict | list):
        return None
    if depth >= limits.JSON_DEPTH:
        return f"the JSON is nested over {limits.JSON_DEPTH} deep"
    for part in [*value, *value.values()] if isinstance(value, dict) else value:
        if fault := _fault(part, depth + 1):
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
