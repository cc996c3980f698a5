"""Cells from text with commas, semicolons, tabs or bars between them."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from disq_core.files import limits
from disq_core.files.cells import unguard
from disq_core.files.headers import HEAD_ROWS, GridRow, HeaderTest, first_full_row, known_header
from disq_core.files.text import LINE_END, split_lines

_DELIMITERS = "\t;,|"
_DECLARATION = re.compile(r'\s*"?sep=([^\w\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 100_000
# In prose, a comma comes before a space, a closing quote or the thousands of a number.
_NO_PAUSE = r"""(?!["”’']?(\s|$)|\d\d\d)"""
_NAME = re.compile(r"(\S+\s+){0,4}\S*(?<![.!?\"”])")


# A cell may hold a whole JSON record.
csv.field_size_limit(limits.FILE_BYTES)


def find_delimiter(text: str, is_header: HeaderTest | None = None) -> str:
    """`csv.Sniffer` is misled by title rows and commas in sentences, so the header decides."""
    if declared := _DECLARATION.match(text):
        return declared[1]
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}

    def merit(delimiter: str) -> tuple[bool, float, float]:
        rows = samples[delimiter]
        return known_header(rows, is_header) is not None, _fit(rows), _evenness(rows)

    return max(samples, key=merit)


def looks_like_table(text: str, is_header: HeaderTest) -> bool:
    """Prose has commas too, but with a space after each, and not the same number a line."""
    delimiter = find_delimiter(text, is_header)
    rows = _sample(text, delimiter)
    if _DECLARATION.match(text) or known_header(rows, is_header) is not None:
        return True
    rows = rows[first_full_row(rows) :]
    if not rows or sum(map(bool, rows[0].cells)) < 2:
        return False
    first_line = split_lines(text[:_SAMPLE_CHARACTERS])[rows[0].line - 1]
    tight = delimiter == "\t" or re.search(re.escape(delimiter) + _NO_PAUSE, first_line)
    named = all(_NAME.fullmatch(cell) for cell in rows[0].cells)
    evenness = _evenness(rows)
    if tight:
        return named or evenness >= 0.8
    return named and len(rows) > 1 and evenness == 1


def delimited_grid(text: str, delimiter: str) -> list[GridRow]:
    if declared := _DECLARATION.match(text):
        text = "\n" * declared[0].count("\n") + text[declared.end() :]
    rows = _filled(_rows(text, delimiter))
    if delimiter == "\t" and '"' in text:
        literal = _filled(
            GridRow(n, line.split("\t")) for n, line in enumerate(split_lines(text), 1)
        )
        rows = rows if _uses_quoting(rows, literal) else literal
    return [row._replace(cells=[unguard(c.strip()).strip() for c in row.cells]) for row in rows]


def _sample(text: str, delimiter: str) -> list[GridRow]:
    return delimited_grid(text[:_SAMPLE_CHARACTERS], delimiter)[:HEAD_ROWS]


def _rows(text: str, delimiter: str) -> Iterator[GridRow]:
    lines = re.findall(rf"[^\r\n]*+(?:{LINE_END.pattern})|[^\r\n]+", text)
    offsets, start = [0, *accumulate(map(len, lines))], 0
    while start < len(lines):
        rest = (lines[n] for n in range(start, len(lines)))
        try:
            cells = next(csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True))
            row = GridRow(start + 1, cells)
        except csv.Error:
            row = _typed_row(start + 1, text, offsets[start], re.escape(delimiter))
        yield row
        start += sum(len(split_lines(cell)) - 1 for cell in row.cells) + 1


def _filled(rows: Iterable[GridRow]) -> list[GridRow]:
    return [row for row in rows if any(map(str.strip, row.cells))]


def _uses_quoting(rows: Sequence[GridRow], literal: Sequence[GridRow]) -> bool:
    """Excel and pandas quote cells of a TSV; in most others a quote is text. No library tells."""
    typed = {cell.strip() for row in literal for cell in row.cells}
    bare = [cell for row in rows for cell in row.cells if cell.strip() in typed]
    quoted = [cell for row in rows for cell in row.cells if cell.strip() not in typed]
    if any(row.fault for row in rows) or any('"' in cell for cell in bare):
        return False
    if any("\t" in cell for cell in quoted):
        return _evenness(rows) > _evenness(literal)
    opened = [[cell.lstrip().startswith('"') for cell in row.cells] for row in literal]
    return (
        any(opened[0])
        or any(all(row) and len(row) > 2 for row in opened)
        or '""' in typed
        or any('"' in cell or "\n" in cell or "\r" in cell for cell in quoted)
        or (all("," in cell for cell in quoted) and not any("," in cell for cell in bare))
    )


def _typed_row(line: int, text: str, offset: int, between: str) -> GridRow:
    """`csv` rejects a cell such as: "Go" he said. Or else it drops the quotes, which are text."""
    cell = re.compile(rf'(?: *"((?:[^"]|"")*+)" *|([^{between}\r\n]*+))(?:({between})|[\r\n]|\Z)')
    cells, fault = [], None
    for quoted, bare, more in (match.groups("") for match in cell.finditer(text, offset)):
        cells.append(bare or quoted.replace('""', '"'))
        if bare.lstrip().startswith('"') and (bare.count('"') % 2 or '\\"' in bare):
            fault = fault or (
                f"the quote that opens {bare.strip()[:30]!r} is not closed at the cell's end. "
                'Put the whole cell in quotes, and double each quote inside it ("")'
            )
        if not more:
            break
    return GridRow(line, cells, fault)


def _fit(rows: Sequence[GridRow]) -> float:
    """The share of rows that are a header or fit under it. A row may stop short of its end."""
    table = rows[first_full_row(rows) :]
    return sum(1 < len(row.cells) <= len(table[0].cells) for row in table) / max(len(rows), 1)


def _evenness(rows: Sequence[GridRow]) -> float:
    """The share of rows that have the usual number of cells, if that is more than one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0
