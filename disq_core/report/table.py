"""A table of figures, and how figures read in its cells and its notes."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from disq_core.statistics.estimate import Difference, Estimate

FEW = 10
LEVEL = 0.05
"""A test finds a difference where its p is under this."""


@dataclass(frozen=True)
class Share:
    """An estimate that reads as a percentage."""

    estimate: Estimate


Cell = str | int | Estimate | Share | None


@dataclass(frozen=True, kw_only=True)
class Table:
    """`key` names the table's file in an export."""

    key: str = ""
    title: str = ""
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""

    def reasons(self) -> list[str]:
        """Why some figures or intervals are missing, each reason once."""
        estimates = list(filter(None, (estimate_of(cell) for row in self.rows for cell in row)))
        unsure = "Where brackets are missing, the cases are too few or too alike for an interval."
        texts = [
            f"Undefined: {e.reason}." if e.value is None else e.reason and unsure for e in estimates
        ]
        if any(e.value is not None and 0 < e.n < FEW for e in estimates):
            texts.append(f"Where a figure counts fewer than {FEW} things, n says how many.")
        return list(dict.fromkeys(filter(None, texts)))

    def numeric(self) -> list[bool]:
        """For each column, whether it holds figures."""
        return [any(_is_figure(row[n]) for row in self.rows) for n in range(len(self.columns))]

    def only(self, places: Sequence[int]) -> "Table":
        """With just the columns at these places."""
        rows = [[row[place] for place in places] for row in self.rows]
        return replace(self, columns=[self.columns[place] for place in places], rows=rows)

    def cut(self, place: int, names: Sequence[int] = ()) -> tuple["Table", "Table"]:
        """The columns before `place`, with the title, and the rest, with the note.

        The rest repeats the columns at `names`: by default, the one or two that name the rows.
        """
        numeric = self.numeric()
        names = names or [column for column in (0, 1) if not numeric[column]] or [0]
        left, right = self.only(range(place)), self.only([*names, *range(place, len(numeric))])
        return replace(left, note=""), replace(right, title="")

    def in_parts(self, most: int) -> list["Table"]:
        """Cut into tables of at most so many columns."""
        if len(self.columns) <= most:
            return [self]
        left, right = self.cut(most)
        return [left, *right.in_parts(most)]

    def footnote(self) -> str:
        return " ".join(filter(None, [self.note, *self.reasons()]))


def with_rows(*tables: Table) -> list[Table]:
    """Those that are not empty."""
    return [table for table in tables if table.rows]


def with_values(table: Table) -> Table:
    """For a reader: without the columns that hold no value."""
    kept = [
        place
        for place in range(len(table.columns))
        if any(cell_parts(row[place])[0] not in ("", "undefined") for row in table.rows)
    ]
    return table.only(kept)


def noted(tables: Sequence[Table], notes: Iterable[str]) -> list[Table]:
    """The first table with those of `notes` that it lacks, so that a file carries them."""
    first, *rest = tables
    sentences = [first.note, *(note for note in notes if note not in first.note)]
    return [replace(first, note=" ".join(sentences).strip()), *rest]


def _is_figure(cell: Cell) -> bool:
    return bool(re.fullmatch(r"<?\d+\.\d+%?", cell)) if isinstance(cell, str) else cell is not None


def estimate_of(cell: Cell) -> Estimate | None:
    if isinstance(cell, Share):
        return cell.estimate
    return cell if isinstance(cell, Estimate) else None


def cell_parts(cell: Cell) -> tuple[str, str]:
    """A cell's value, and its interval with the number of cases where they are few."""
    if cell is None:
        return "", ""
    if (estimate := estimate_of(cell)) is None:
        return (f"{cell:,}" if isinstance(cell, int) else str(cell)), ""
    if estimate.value is None:
        return "undefined", ""
    scale, digits, sign = (100, 1, "%") if isinstance(cell, Share) else (1, 3, "")
    if not sign and max(abs(estimate.value), estimate.high or 0) > 1.001:
        digits = 2
    value = f"{estimate.value * scale:z.{digits}f}{sign}"
    beside = []
    if estimate.low is not None and estimate.high is not None:
        beside.append(f"[{estimate.low * scale:z.{digits}f}, {estimate.high * scale:z.{digits}f}]")
    if 0 < estimate.n < FEW:
        beside.append(f"(n = {estimate.n})")
    return value, " ".join(beside)


def cell_text(cell: Cell) -> str:
    return " ".join(filter(None, cell_parts(cell)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def is_clear(p: float | None) -> bool:
    """Whether a test was made, and found a difference."""
    return p is not None and p < LEVEL


def paired_cells(test: Difference, cell: Callable[[Estimate], Cell] = Share) -> list[Cell]:
    """Who is compared, their difference, and its p."""
    return [f"{test.first} − {test.second}", cell(test.estimate), p_text(test.p)]


def p_text(p: float | None) -> str:
    """With a digit more where rounding would hide which side of the level it is on."""
    if p is None or p < 0.0005:
        return "undefined" if p is None else "<0.001"
    return f"{p:.{4 if round(p, 3) == LEVEL else 3}f}"


def listed(parts: Sequence[str], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def some_of(names: Iterable[str]) -> str:
    """A few names for a message, and how many more there are."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - 5:,} more" if len(distinct) > 5 else ""
    return ", ".join(distinct[:5]) + more


def resampled(unit: str) -> str:
    text = (
        f"The 95% intervals come from resampling {unit}. For a share, that gives the effective "
        "number of independent cases, and the interval is Wilson's for that number."
    )
    if unit == "documents":
        return text
    return (
        f"{text} They may be too narrow for other texts. Whole documents are resampled only where "
        "there are 10 or more, and all the data says which document it is from."
    )
