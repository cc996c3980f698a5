"""Where the header is among rows of cells, and which columns it names, however they are spelt."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

HeaderTest = Callable[[Sequence[str]], bool]
"""Whether these cells are the headers that a reader is looking for."""

HEAD_ROWS = 50
"""How far down a header is looked for."""

# Two words or more, and a full stop or an exclamation mark. A survey's headers are questions.
_SENTENCE = re.compile(r"\S\s+\S.*[.!][\"'”’)]*$", re.DOTALL)
_TAIL_CHARACTERS = 200


class GridRow(NamedTuple):
    """Cells are trimmed, and at least one is filled."""

    line: int
    cells: list[str]
    fault: str | None = None


def known_header(rows: Sequence[GridRow], is_header: HeaderTest | None) -> int | None:
    if is_header is None:
        return None
    return next((n for n, row in enumerate(rows[:HEAD_ROWS]) if is_header(row.cells)), None)


def first_full_row(rows: Sequence[GridRow]) -> int:
    """Titles and remarks above a table fill fewer cells than its header does."""
    head = rows[:HEAD_ROWS]
    rows_by_width = Counter(_filled(row) for row in head if _filled(row) > 1)
    usual = max(rows_by_width, key=lambda width: (rows_by_width[width], width), default=1)
    for number, row in enumerate(head):
        width = _filled(row)
        is_wide_first_row = number == 0 and width > 2
        if width > 1 and not row.cells[0]:
            # An index column, as pandas and R write it, has no header.
            width += 1
        if width >= usual or is_wide_first_row:
            return number
    return 0


def holds_sentences(row: GridRow) -> bool:
    """A row with two sentences or more is data, so a table that starts with it has no header."""
    return sum(bool(_SENTENCE.search(cell[-_TAIL_CHARACTERS:])) for cell in row.cells) >= 2


def _filled(row: GridRow) -> int:
    return sum(map(bool, row.cells))


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def recognise(headers: Sequence[str], fields: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """The header of each field, which lists `header_key`s. Of two alike, the first is taken."""
    by_key = {header_key(header): header for header in reversed(headers)}
    by_field = {field: [by_key[k] for k in keys if k in by_key] for field, keys in fields.items()}
    return {field: matches[0] for field, matches in by_field.items() if matches}
