"""Records under headers, from CSV, TSV, a workbook or JSON."""

import datetime
import io
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.cells import unguard
from disq_core.files.content import Content
from disq_core.files.delimited import delimited_grid, find_delimiter
from disq_core.files.headers import (
    GridRow,
    HeaderTest,
    first_full_row,
    holds_sentences,
    known_header,
)
from disq_core.files.json_values import JsonRecord
from disq_core.files.source import SourceFile

_WRAPPERS = {"data", "rows", "records", "items", "results", "examples", "pairs"}


@dataclass(frozen=True, kw_only=True)
class Row:
    """Cells of a spreadsheet are trimmed text; those of JSON keep their types, and may be absent.

    `place` names the file and the line, for messages.
    """

    line: int
    place: str
    cells: Mapping[str, Any]
    fault: str | None = None


@dataclass(frozen=True, kw_only=True)
class Sheet:
    """A header that comes again gets a number. `repeats` has those, each with what was written."""

    headers: tuple[str, ...]
    rows: tuple[Row, ...]
    notes: tuple[str, ...] = ()
    repeats: Mapping[str, str] = field(default_factory=dict)
    header_place: str = ""

    def refuse_repeats(self) -> "Sheet":
        """For a reader that finds its columns by their headers."""
        if written := list(self.repeats.values()):
            raise DisqError(
                f"{self.header_place}: {written.count(written[0]) + 1} columns are headed "
                f"{written[0]!r}. Rename all but one; if this row is data, add a header above it."
            )
        return self

    def with_rows(self, rows: Iterable[Row]) -> "Sheet":
        """Under the headers that they have."""
        listed = tuple(rows)
        headers = dict.fromkeys(header for row in listed for header in row.cells)
        return replace(self, headers=tuple(headers), rows=listed)


def read_sheet(file: SourceFile, *, headed: bool = True, may_repeat: bool = False) -> Sheet:
    """A table with any headers. It has at least one row, and none with a fault."""
    limits.Budget().spend(file.name, file.data)
    content = Content(file)
    if content.is_workbook:
        sheet = workbook_sheet(content, headed=headed)
    else:
        sheet = json_sheet(content) if content.is_json else delimited_sheet(content, headed=headed)
    if not sheet.rows:
        raise DisqError(f"{file.name}: there are no rows to read.")
    for row in sheet.rows:
        if row.fault:
            raise DisqError(f"{row.place}: {row.fault}.")
    return sheet if may_repeat else sheet.refuse_repeats()


def delimited_sheet(
    content: Content, is_header: HeaderTest | None = None, *, headed: bool = True
) -> Sheet:
    grid = delimited_grid(content.text, find_delimiter(content.text, is_header))
    return _grid_sheet(content, grid, is_header, headed)


def workbook_sheet(
    content: Content, is_header: HeaderTest | None = None, *, headed: bool = True
) -> Sheet:
    """The first sheet with the headers looked for, else the longest."""
    if not content.is_workbook:
        raise DisqError(f"{content.name}: this is not an Excel workbook. Leave out --format.")
    grids = _workbook_grids(content.file)
    known = [title for title, grid in grids.items() if known_header(grid, is_header) is not None]
    title = known[0] if known else max(grids, key=lambda title: len(grids[title]), default="")
    sheet = _grid_sheet(content, grids.pop(title, []), is_header, headed)
    if not grids:
        return sheet
    note = f"{content.name}: read the sheet {title!r}, and not {', '.join(map(repr, grids))}."
    return replace(sheet, notes=(*sheet.notes, note))


def json_sheet(content: Content, is_header: HeaderTest | None = None) -> Sheet:
    records = content.records
    if len(records) == 1 and isinstance(records[0].value, dict) and not records[0].fault:
        records = [JsonRecord(records[0].line, v) for v in _unwrap(records[0].value, is_header)]
    share_lines = len({record.line for record in records}) < len(records)
    rows = []
    for number, record in enumerate(records, 1):
        is_object = isinstance(record.value, dict)
        cells = record.value if is_object and not record.fault else {}
        if is_object and not record.value:
            continue
        rows.append(
            Row(
                line=record.line,
                place=content.place(record.line) + (f", record {number}" if share_lines else ""),
                cells={key.strip(): value for key, value in cells.items()},
                fault=record.fault or (None if is_object else "a record must be a JSON object"),
            )
        )
    return Sheet(headers=(), rows=()).with_rows(rows)


def _unwrap(top: dict[str, Any], is_header: HeaderTest | None) -> list[Any]:
    """The records of a file that is one object: a wrapper, records by id, or a lone record."""
    is_record = is_header is not None and is_header(list(top))
    if top and all(isinstance(value, dict) for value in top.values()):
        if is_record:
            # By default pandas writes {column: {row: cell}}.
            rows = dict.fromkeys(row for column in top.values() for row in column)
            return [{name: column.get(row) for name, column in top.items()} for row in rows]
        return [{"id": key} | record for key, record in top.items()]
    lists = [
        value
        for key, value in top.items()
        if isinstance(value, list) and (len(top) == 1 or key.lower() in _WRAPPERS)
    ]
    return lists[0] if len(lists) == 1 and not is_record else [top]


def _grid_sheet(
    content: Content, grid: list[GridRow], is_header: HeaderTest | None, headed: bool
) -> Sheet:
    if not grid:
        return Sheet(headers=(), rows=())
    known = known_header(grid, is_header)
    top = first_full_row(grid) if known is None else known
    # Sentences are data in a table of pairs, but they may well head a survey.
    if not headed or (is_header and known is None and holds_sentences(grid[top])):
        names, body, top = [""] * len(grid[top].cells), grid, 0
    else:
        names = grid[top].cells
        # Files that were joined end to end repeat their header.
        body = [row for row in grid[top + 1 :] if row.cells != names]
    place = content.place(grid[top].line)
    if len(names) > limits.COLUMNS:
        raise DisqError(f"{place}: the table has over {limits.COLUMNS:,} columns.")
    headers = {
        column: name or f"column {column + 1}"
        for column, name in enumerate(names)
        if name or any(row.cells[column] for row in body if column < len(row.cells))
    }
    seen, repeats = Counter[str](), {}
    for column, header in headers.items():
        seen[header] += 1
        if seen[header] > 1:
            headers[column] = f"{header} (column {column + 1})"
            repeats[headers[column]] = header
    return Sheet(
        headers=tuple(headers.values()),
        repeats=repeats,
        header_place=place,
        rows=tuple(_rows(content, body, headers, len(names))),
        notes=(f"{place}: this is the header; what is above it was left out.",) if top else (),
    )


def _rows(
    content: Content, body: Sequence[GridRow], headers: Mapping[int, str], width: int
) -> Iterator[Row]:
    for line, cells, fault in body:
        if any(cells[width:]) and not fault:
            fault = (
                f"the row has {len(cells)} cells, but the header has {width}. "
                "Put quotes round a cell that holds the separator"
            )
        yield Row(
            line=line,
            place=content.place(line),
            cells={name: cells[n] if n < len(cells) else "" for n, name in headers.items()},
            fault=fault,
        )


def _workbook_grids(file: SourceFile) -> dict[str, list[GridRow]]:
    """The visible sheets that hold anything, by name, as the text that a CSV would hold."""
    import openpyxl

    try:
        with warnings.catch_warnings():
            # They are about styles and extensions, which we do not read.
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True)
            grids = {s.title: _grid(s) for s in book.worksheets if s.sheet_state == "visible"}
    # openpyxl has no error of its own: a damaged part raises whatever its parser met.
    except Exception as error:
        raise DisqError(
            f"{file.name}: this cannot be read as an Excel workbook ({error}). "
            "Save it again as .xlsx or CSV."
        ) from error
    return {title: grid for title, grid in grids.items() if grid}


def _grid(sheet: Any) -> list[GridRow]:
    # Some programs record a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    rows = [
        GridRow(number, [_text(cell) for cell in cells[: limits.COLUMNS + 1]])
        for number, cells in enumerate(sheet.iter_rows(), 1)
    ]
    rows = [row for row in rows if any(row.cells)]
    # A cell that is only coloured is stored too.
    width = max((n for row in rows for n, text in enumerate(row.cells, 1) if text), default=0)
    return [GridRow(row.line, (row.cells + [""] * width)[:width]) for row in rows]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.datetime):
        return value.isoformat(sep=" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and value == int(value):
        # An id such as 007 is the number 7 with the format 000.
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
        return str(int(value)).zfill(digits)
    return unguard(str(value).replace("_x000D_", "").strip())
