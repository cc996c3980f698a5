"""Cells from an Excel workbook, as the text that a CSV of it would hold."""

import datetime
import io
import re
import warnings
from typing import Any

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.cells import unguard
from disq_core.files.headers import GridRow
from disq_core.files.source import SourceFile


def workbook_grids(file: SourceFile) -> dict[str, list[GridRow]]:
    """The visible sheets that hold anything, by name."""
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
