"""Which columns of a table of ratings hold what. Where two readings are possible, it asks."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from disq_core.corpus.formats.columns import PAIR_HEADERS
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.headers import header_key, recognise
from disq_core.files.sheets import Row, Sheet
from disq_core.report.table import some_of
from disq_core.studies.ratings.doubts import (
    A_RATER,
    Cells,
    check_labels,
    check_raters,
    check_scale,
    check_wide,
)
from disq_core.studies.ratings.scale import as_number
from disq_core.studies.ratings.tools import opened

LONG, WIDE, IN_ROWS, COUNTS = "long", "wide", "raters-in-rows", "counts"
LAYOUTS = {
    LONG: "a row for each rating",
    WIDE: "a row for each item, and a column for each rater",
    IN_ROWS: "a row for each rater, and a column for each item",
    COUNTS: "a row for each item, and a column of counts for each label",
}
FIELDS = {
    "item": ("item", "itemid", "unit", "unitid", "id", "subject", "instanceid", "taskid"),
    "rater": ("rater", "raterid", "annotator", "annotatorid", "coder", "worker", "workerid",
              "judge", "user", "userid"),
    "label": ("label", "rating", "value", "score", "category", "annotation", "code"),
    "doc": PAIR_HEADERS["doc"],
    "pair": ("pair", "pairid"),
    "counted": ("counted",),
}  # fmt: skip
# Only beside a column of labels: in a wide file, a participant is more often what is rated.
_IN_LONG_FILES = {
    "item": ("task", "question", "questionid"),
    "rater": ("participant", "participantid", "respondent", "respondentid", "labeler", "labeller"),
}
_DERIVED = re.compile(
    "(majority|gold|consensus|adjudicated|final|mean|median|average|total|sum|agreement|"
    "groundtruth|truth|true|maj|mode|avg|sd|std|stdev)(vote|label|standard|score|rating)?"
)
_FOOTER = re.compile("(grand)?totals?|sum|mean|average|avg|median|sd|std|stdev")
_INDEX = ("column 1", "Unnamed: 0")


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What the user has said of a file. `columns` has headers by field.

    A file `of_models` may have a single one, and name it in a column `model`.
    """

    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    raters: Sequence[str] = ()
    ignored: Sequence[str] = ()
    headed: bool = True
    of_models: bool = False


@dataclass(frozen=True, kw_only=True)
class Arrangement:
    """`grid` has the other columns that are read: raters, items or labels, by the `kind`."""

    sheet: Sheet
    kind: str
    columns: Mapping[str, str]
    grid: Sequence[str] = ()
    tool: str = ""

    def roles(self) -> dict[str, str]:
        """By header."""
        role = {WIDE: "rater", IN_ROWS: "item", COUNTS: "count"}.get(self.kind, "")
        return {header: name for name, header in self.columns.items()} | dict.fromkeys(
            self.grid, role
        )

    def description(self) -> str:
        source = f"an export of {self.tool}" if self.tool else f"a {self.kind} file"
        parts = [f"the {name} in {header!r}" for name, header in self.columns.items()]
        roles = self.roles()
        if self.grid:
            parts.append(f"the {roles[self.grid[0]]}s {', '.join(self.grid)}")
        unused = [header for header in self.sheet.headers if header not in roles]
        left = f" Not read: {some_of(unused)}." * bool(unused and self.kind != LONG)
        return f"Read as {source}, with {'; '.join(parts)}.{left}"


def cell(row: Row, header: str | None) -> str:
    """A list is a set of labels."""
    value = row.cells.get(header) if header else None
    parts = value if isinstance(value, list) else [value]
    return "#".join(field_text(part, f"{row.place}: {header}") for part in parts)


def find_layout(name: str, sheet: Sheet, chosen: Choices) -> Arrangement:
    export = opened(sheet, has_items="item" in recognise(sheet.headers, FIELDS))
    sheet = export.sheet
    if unknown := [f for f in chosen.columns if f not in FIELDS]:
        raise DisqError(f"{unknown[0]!r} is no field of a rating. Use {', '.join(FIELDS)}.")
    if absent := [h for h in (*chosen.columns.values(), *chosen.ignored) if h not in sheet.headers]:
        raise DisqError(f"{name}: no column is headed {absent[0]!r}.")
    free = [h for h in sheet.headers if h not in (*chosen.ignored, *chosen.columns.values())]
    columns = dict(export.columns) if export.tool else recognise(free, FIELDS)
    if len(labels := [h for h in export.labels if h not in chosen.ignored]) == 1:
        columns["label"] = labels[0]
    columns |= chosen.columns
    if chosen.of_models and "label" in columns:
        columns = recognise(free, {"rater": ("model", "llm")}) | columns
    if "label" in columns and not export.tool and chosen.layout in (None, LONG):
        more = recognise(free, _IN_LONG_FILES) | columns
        columns = more if {"item", "rater"} <= more.keys() else columns
        # An id that no two rows share numbers the ratings.
        ids = [cell(row, columns.get("item")) for row in sheet.rows]
        if (
            len(set(ids)) == len(ids)
            and {"item", "rater"} <= columns.keys()
            and "item" not in chosen.columns
        ):
            rest = [header for header in free if header not in columns.values()]
            columns |= recognise(rest, {"item": (*FIELDS["item"], *_IN_LONG_FILES["item"])})
    kind = chosen.layout or export.layout or _evident(sheet, columns, free)
    if kind == LONG:
        if missing := [f for f in ("item", "rater", "label") if f not in columns]:
            raise DisqError(
                f"{name}: it has a row for each rating, but of its columns none headed "
                f"{' or '.join(missing)}. Choose among {some_of(labels or free)} with "
                f"--column {missing[0]}=HEADER, or in the app."
            )
        return Arrangement(sheet=sheet, kind=kind, columns=columns, tool=export.tool)
    fields = ("rater",) if kind == IN_ROWS else ("item", "doc", "pair")
    known = {f: columns[f] for f in fields if f in columns}
    found = Arrangement(sheet=sheet, kind=kind, columns=known, tool=export.tool)
    return _with_grid(name, found, [h for h in free if h not in known.values()], chosen)


def _evident(sheet: Sheet, columns: Mapping[str, str], free: Sequence[str]) -> str:
    def repeats(*fields: str) -> bool:
        keys = [tuple(cell(row, columns.get(f)) for f in fields) for row in sheet.rows]
        return len(set(keys)) < len(keys)

    if "rater" in columns:
        alone = columns.keys().isdisjoint({"item", "label"}) and len(free) > 2
        return IN_ROWS if alone and not repeats("rater") else LONG
    return LONG if {"item", "label"} <= columns.keys() and repeats("doc", "item") else WIDE


def _with_grid(name: str, layout: Arrangement, rest: list[str], chosen: Choices) -> Arrangement:
    key = "rater" if layout.kind == IN_ROWS else "item"
    layout = replace(
        layout, sheet=(sheet := _without_footers(layout.sheet, layout.columns.get(key)))
    )
    if chosen.raters and layout.kind == WIDE:
        if unknown := [rater for rater in chosen.raters if rater not in sheet.headers]:
            raise DisqError(f"{name}: no column is headed {unknown[0]!r}.")
        return replace(layout, grid=chosen.raters)
    cells = {header: [cell(row, header) for row in sheet.rows] for header in rest}
    unnamed = key not in layout.columns
    if unnamed and rest and not layout.tool and _names_rows(rest[0], cells):
        layout = replace(layout, columns={**layout.columns, key: rest[0]})
        rest = rest[1:]
    filled = [h for h in rest if any(cells[h]) and not (h in _INDEX and _counts_rows(cells[h]))]
    given = [header for header in filled if not _DERIVED.fullmatch(header_key(header))]
    layout = replace(layout, grid=given if len(given) > 1 else filled)
    if chosen.of_models and layout.grid and layout.columns.get("item"):
        return layout
    if len(layout.grid) < 2:
        raise DisqError(
            f"{name}: agreement needs the columns item, rater and label, or a column for "
            "each of two or more raters."
        )
    grid, in_rows = {header: cells[header] for header in layout.grid}, layout.kind == IN_ROWS
    if layout.kind == COUNTS:
        return replace(layout, grid=[header for header in grid if not _is_total(header, grid)])
    if layout.kind == WIDE and not chosen.layout:
        item = layout.columns.get("item")
        check_wide(name, grid, item, cells.get(item or ""))
    check_labels(name, grid, in_rows=in_rows)
    check_scale(name, grid, in_rows=in_rows)
    if layout.kind == WIDE and not chosen.layout:
        check_raters(name, grid)
    return layout


def _without_footers(sheet: Sheet, key: str | None) -> Sheet:
    """A footer is headed as one, or has no name and the sums of the columns."""
    rows, notes, key = list(sheet.rows), list(sheet.notes), key or sheet.headers[0]

    def sums_up(header: str) -> bool:
        *above, last = (as_number(cell(row, header)) or 0 for row in rows)
        return bool(last) and math.isclose(sum(above), last)

    while len(rows) > 1:
        name, filled = cell(rows[-1], key), [h for h in sheet.headers if cell(rows[-1], h)]
        nameless = not name and len(rows) > 3 and filled and all(map(sums_up, filled))
        if not (nameless or _FOOTER.fullmatch(header_key(name))):
            break
        why = f"it is headed {name!r}" if name else "it holds the columns' sums"
        notes.append(f"{rows.pop().place}: left out, as {why}.")
    return replace(sheet, rows=tuple(rows), notes=tuple(notes))


def _is_total(header: str, grid: Cells) -> bool:
    rows = [[as_number(text) or 0 for text in row] for row in zip(*grid.values(), strict=True)]
    own = list(grid).index(header)
    return len(grid) > 2 and all(2 * row[own] == sum(row) for row in rows)


def _counts_rows(own: Sequence[str]) -> bool:
    counts = ([str(n + first) for n in range(len(own))] for first in (0, 1))
    return len(own) > 3 and list(own) in counts


def _names_rows(header: str, cells: Cells) -> bool:
    """Its cells differ, and it has no header, counts the rows, or is mostly off the scale."""
    own = cells[header]
    if len(set(own)) < len(own):
        return False
    others = {text for name, column in cells.items() if name != header for text in column}
    numbers = [number for text in own if (number := as_number(text)) is not None]
    scale = [number for text in others if (number := as_number(text)) is not None]
    low, high = min(scale, default=0), max(scale, default=-1)
    off = sum(number.is_integer() and not low <= number <= high for number in numbers)
    astray = len(own) > 3 and 2 * off > len(own) and not A_RATER.search(header_key(header))
    words = not numbers and not set(own) & others
    named = re.search(r"(?i:^(column 1|unnamed: 0)$|[\W_]id$)|[a-z]I[dD]$", header)
    return bool(named) or _counts_rows(own) or words or astray
