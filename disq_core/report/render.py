"""A table as HTML, plain text, CSV or LaTeX. In each of them, text stays text."""

import io
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

from disq_core.files.writing import write_rows, zipped
from disq_core.report.table import Cell, Table, cell_parts, cell_text, estimate_of

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "α": r"$\alpha$", "κ": r"$\kappa$", "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "–": "--",
    "*": "{*}", **{character: "\\" + character for character in "&%$#_{}"},
}  # fmt: skip


def table_html(table: Table) -> str:
    numeric = _numeric(table)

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
    wide = " wide" if sum(numeric) > 6 else ""
    return (
        f'<section class="disq-table{wide}"><h3>{escape(table.title)}</h3><div class="scroll">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{''.join(body)}</tbody></table></div>"
        f'<p class="note">{escape(table.footnote())}</p></section>'
    )


def table_text(table: Table) -> str:
    lines = [list(table.columns), *([cell_text(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    body = (
        "  ".join(text.ljust(width) for text, width in zip(line, widths, strict=True)).rstrip()
        for line in lines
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


def table_latex(table: Table) -> str:
    alignment = "".join("r" if numeric else "l" for numeric in _numeric(table))
    rows = [table.columns, *([cell_text(cell) for cell in row] for row in table.rows)]
    head, *body = (" & ".join(map(latex, row)) + r" \\" for row in rows)
    return "\n".join(
        [
            r"\begin{table}[ht]\centering\small",
            r"\begin{adjustbox}{max width=\linewidth}",
            rf"\begin{{tabular}}{{{alignment}}}",
            r"\toprule", head, r"\midrule", *body, r"\bottomrule",
            r"\end{tabular}",
            r"\end{adjustbox}",
            rf"\caption{{{latex(f'{table.title}. {table.footnote()}'.strip())}}}",
            rf"\label{{tab:{table.key}}}",
            "\\end{table}\n",
        ]
    )  # fmt: skip


def tables_latex(tables: Iterable[Table], lead: str = "") -> str:
    parts = ["% Needs \\usepackage{booktabs,adjustbox}", lead, *map(table_latex, tables)]
    return "\n\n".join(filter(None, parts))


def tables_zip(tables: Iterable[Table], others: Mapping[str, bytes] | None = None) -> bytes:
    """A CSV file for each table, beside `others` by their names."""
    return zipped([*(others or {}).items(), *((f"{t.key}.csv", table_csv(t)) for t in tables)])


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in re.sub(r"\s+", " ", text))


def _numeric(table: Table) -> list[bool]:
    return [
        any(_is_figure(row[index]) for row in table.rows) for index in range(len(table.columns))
    ]


def _is_figure(cell: Cell) -> bool:
    return bool(re.fullmatch(r"<?\d+\.\d+%?", cell)) if isinstance(cell, str) else cell is not None
