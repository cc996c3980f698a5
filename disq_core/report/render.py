"""A table as HTML, plain text or CSV. In each of them, text stays text."""

import io
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from html import escape
from itertools import zip_longest
from textwrap import wrap
from typing import Any

from disq_core.files.writing import write_rows, zipped
from disq_core.report.table import Table, cell_parts, cell_text, estimate_of

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem;
       color: #1d2430; }
h3 { margin: 2rem 0 .4rem; } .scroll { overflow-x: auto; } table { border-collapse: collapse; }
th, td { padding: .3rem .7rem; border-bottom: 1px solid #d9dde3; text-align: left; }
.figure { text-align: right; font-variant-numeric: tabular-nums; }
.wide small { display: block; }
small { white-space: nowrap; } small, .note { color: #586272; } .note { font-size: .875rem; }
"""


def table_html(table: Table) -> str:
    numeric = table.numeric()

    def tag(name: str, column: int, content: str) -> str:
        return f'<{name} class="{"figure" if numeric[column] else "words"}">{content}</{name}>'

    head = "".join(tag("th", i, escape(column)) for i, column in enumerate(table.columns))
    body = []
    for row in table.rows:
        cells = []
        for index, cell in enumerate(row):
            value, interval = cell_parts(cell)
            small = f" <small>{interval}</small>" if interval else ""
            cells.append(tag("td", index, escape(value) + small))
        body.append(f"<tr>{''.join(cells)}</tr>")
    # Else some intervals would wrap under their figures, and others not.
    wide = " wide" if sum(numeric) > 5 or len(numeric) > 7 else ""
    return (
        f'<section class="disq-table{wide}"><h3>{escape(table.title)}</h3><div class="scroll">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table></div>"
        f'<p class="note">{escape(table.footnote())}</p></section>'
    )


def html_page(title: str, body: str, style: str = "") -> bytes:
    """A file that stands alone."""
    name = escape(title)
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{name}</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}{style}</style></head><body><h1>{name}</h1>{body}</body></html>\n"
    ).encode()


def table_text(table: Table, widths: Sequence[int] = ()) -> str:
    """A cell that is longer than its column's width goes on below."""
    rows = [table.columns, *([cell_text(cell) for cell in row] for row in table.rows)]
    widths = widths or [max(1, *map(len, column)) for column in zip(*rows, strict=True)]
    lines_of = partial(wrap, break_on_hyphens=False)
    body = (
        "  ".join(map(str.ljust, line, widths)).rstrip()
        for row in rows
        for line in zip_longest(*map(lines_of, row, widths), fillvalue="")
    )
    return "\n".join(filter(None, [table.title, *body, table.footnote()]))


def table_csv(table: Table) -> str:
    """Figures are unrounded fractions, each with columns for its interval and its n."""
    records = []
    for row in table.rows:
        record: dict[str, Any] = {}
        for column, cell in zip(table.columns, row, strict=True):
            if estimate := estimate_of(cell):
                parts = estimate.as_json()
                record[column] = parts.pop("value")
                record |= {f"{column} {part}": value for part, value in parts.items()}
            else:
                record[column] = cell
        records.append(record)
    out = io.StringIO(newline="")
    write_rows(records, ".csv", out, table.columns)
    return out.getvalue()


def tables_zip(tables: Iterable[Table], others: Mapping[str, bytes] | None = None) -> bytes:
    """A CSV file for each table, beside `others` by their names."""
    return zipped([*(others or {}).items(), *((f"{t.key}.csv", table_csv(t)) for t in tables)])
