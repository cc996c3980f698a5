"""Cells from text with commas, semicolons, tabs or bars between them.

The `csv` module is not used, as it cannot say whether a cell was quoted, and an unmatched quote
makes it swallow the rows that follow.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from disq_core.files.formulas import unguard
from disq_core.files.grid import HEAD_ROWS, GridRow, HeaderTest, first_full_row, known_header
from disq_core.files.text import LINE_END, split_lines

_DELIMITERS = "\t;,|"
_DECLARATION = re.compile(r'\s*"?sep=([^\w\r\n"])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_CHARACTERS = 100_000
# In prose, a comma comes before a space, a closing quote or the thousands of a number.
_NO_PAUSE = r"""(?!["”’']?(\s|$)|\d\d\d)"""
_NAME = re.compile(r"(\S+\s+){0,4}\S*(?<![.!?\"”])")


class _Record(NamedTuple):
    line: int
    cells: list[str]
    quoted: list[bool]


def find_delimiter(text: str, is_header: HeaderTest | None = None) -> str:
    if declared := _DECLARATION.match(text):
        return declared[1]
    samples = {delimiter: _sample(text, delimiter) for delimiter in _DELIMITERS}
    return max(
        samples,
        key=lambda d: (known_header(samples[d], is_header) is not None, _evenness(samples[d])),
    )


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
    records = list(_records(text, delimiter))
    if delimiter == "\t" and '"' in text:
        literal = [
            _Record(number, line.split("\t"), [])
            for number, line in enumerate(split_lines(text), 1)
            if line.strip()
        ]
        if not _uses_quoting(records, literal):
            records = literal
    return [
        GridRow(
            record.line,
            [unguard(cell.strip()).strip() for cell in record.cells],
            None if delimiter == "\t" else _quote_fault(record),
        )
        for record in records
    ]


def _sample(text: str, delimiter: str) -> list[GridRow]:
    return delimited_grid(text[:_SAMPLE_CHARACTERS], delimiter)[:HEAD_ROWS]


def _records(text: str, delimiter: str) -> Iterator[_Record]:
    d = re.escape(delimiter)
    field = re.compile(
        rf'(?: *"([^"]*+(?:""[^"]*+)*+)" *|([^{d}\r\n]*+))(?:({d})|{LINE_END}|\Z)',
    )
    line = 1
    record = _Record(line, [], [])
    for match in field.finditer(text):
        quoted, bare, more = match.groups()
        record.cells.append(bare if quoted is None else quoted.replace('""', '"'))
        record.quoted.append(quoted is not None)
        if quoted:
            line += len(split_lines(quoted)) - 1
        if not more:
            if any(cell.strip() for cell in record.cells):
                yield record
            line += 1
            record = _Record(line, [], [])


def _uses_quoting(records: Sequence[_Record], literal: Sequence[_Record]) -> bool:
    """Excel and pandas quote cells of a TSV; in most other TSVs a quote is part of the text."""
    cells = [pair for record in records for pair in zip(record.cells, record.quoted, strict=True)]
    quoted = [cell for cell, is_quoted in cells if is_quoted]
    bare = [cell for cell, is_quoted in cells if not is_quoted]
    if any('"' in cell for cell in bare):
        return False
    if any("\t" in cell for cell in quoted):
        return _evenness(records) > _evenness(literal)
    return (
        any(record.quoted.count(True) == len(record.cells) > 2 for record in records)
        or any(records[0].quoted if records else ())
        or any(not cell or '"' in cell or "\n" in cell or "\r" in cell for cell in quoted)
        or (all("," in cell for cell in quoted) and not any("," in cell for cell in bare))
    )


def _quote_fault(record: _Record) -> str | None:
    for cell, quoted in zip(record.cells, record.quoted, strict=True):
        if not quoted and cell.lstrip().startswith('"') and (cell.count('"') % 2 or '\\"' in cell):
            return (
                f"the quote that opens {cell.strip()[:30]!r} is not closed at the cell's end. "
                'Put the whole cell in quotes, and double each quote inside it ("")'
            )
    return None


def _evenness(rows: Sequence[GridRow | _Record]) -> float:
    """The share of rows that have the usual number of cells, if that is more than one."""
    widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(widths.values()) / len(rows) if widths else 0
