"""Where the header is among rows of cells, and which columns it names, however they are spelt."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

HeaderTest = Callable[[Sequence[str]], bool]
"""Whether these cells are the headers that a reader is looking for."""

HEAD_ROWS = 50
"""How far down a header is looked for."""

_SENTENCE = re.compile(r"\S\s+\S.*[.!][\"'”’)]*$", re.DOTALL)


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
    counts = Counter(_filled(row) for row in head if _filled(row) > 1)
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    for number, row in enumerate(head):
        # An index column, as pandas and R write it, has no header.
        unnamed = not row.cells[0] and _filled(row) > 1
        if _filled(row) + unnamed >= usual or (number == 0 and _filled(row) > 2):
            return number
    return 0


def holds_sentences(row: GridRow) -> bool:
    """Such a row is data, so a table that starts with it has no header."""
    return sum(bool(_SENTENCE.search(cell[-200:])) for cell in row.cells) >= 2


def _filled(row: GridRow) -> int:
    return sum(map(bool, row.cells))


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def recognise(headers: Sequence[str], fields: Mapping[str, Sequence[str]]) -> dict[str, str]:
    by_key = {header_key(header): header for header in reversed(headers)}
    by_field = {field: [by_key[k] for k in keys if k in by_key] for field, keys in fields.items()}
    return {field: matches[0] for field, matches in by_field.items() if matches}
