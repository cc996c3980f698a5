"""Which columns of a table of ratings hold what. Where two layouts are possible, it asks."""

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
from disq_core.studies.ratings.doubts import Cells, check_columns, check_wide
from disq_core.studies.ratings.scale import as_number
from disq_core.studies.ratings.tools import ToolFile, opened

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

    `ratings` are the columns that hold ratings; one that ends in * is all that start so.
    A file `of_models` may have a single one, and name it in a column `model`.
    """

    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    raters: Sequence[str] = ()
    ratings: Sequence[str] = ()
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
        fields = {header: name for name, header in self.columns.items()}
        return fields | dict.fromkeys(self.grid, role)

    def description(self) -> str:
        source = f"an export of {self.tool}" if self.tool else f"a {self.kind} file"
        parts = [f"the {name} in {header!r}" for name, header in self.columns.items()]
        roles = self.roles()
        if self.grid:
            parts.append(f"the {roles[self.grid[0]]}s {', '.join(self.grid)}")
        unused = [header for header in self.sheet.headers if header not in roles]
        left = f" Not read: {some_of(unused)}." if unused and self.kind != LONG else ""
        return f"Read as {source}, with {'; '.join(parts)}.{left}"


def cell(row: Row, header: str | None) -> str:
    """A list is a set of labels."""
    value = row.cells.get(header) if header else None
    parts = value if isinstance(value, list) else [value]
    return "#".join(field_text(part, f"{row.place}: {header}") for part in parts)


def recognised(sheet: Sheet) -> ToolFile:
    fields = recognise(sheet.headers, FIELDS)
    is_long = {"rater", "label"} <= {*fields, *recognise(sheet.headers, _IN_LONG_FILES)}
    return opened(sheet, is_plain_table=is_long or "item" in fields)


def find_layout(name: str, sheet: Sheet, chosen: Choices) -> Arrangement:
    export = recognised(sheet)
    sheet = export.sheet
    if unknown := [f for f in chosen.columns if f not in FIELDS]:
        raise DisqError(f"{unknown[0]!r} is no field of a rating. Use {', '.join(FIELDS)}.")
    if absent := [h for h in (*chosen.columns.values(), *chosen.ignored) if h not in sheet.headers]:
        raise DisqError(f"{name}: no column is headed {absent[0]!r}.")
    if not (chosen.headed or chosen.layout or chosen.columns or chosen.raters):
        raise DisqError(
            f"{name} has no header to tell what a row is. Say --layout wide if it is an item, "
            "raters-in-rows if it is a rater, or long or counts. The app has the same choices."
        )
    free = [h for h in sheet.headers if h not in (*chosen.ignored, *chosen.columns.values())]
    columns = _named_columns(export, free, chosen)
    kind = chosen.layout or export.layout or _evident(sheet, columns, free)
    if kind != IN_ROWS:
        sheet.refuse_repeats()
    if kind == LONG:
        if chosen.ratings:
            raise DisqError(f"{name} has one rating a row. Name its column as that of the label.")
        columns |= _last_column(name, columns, export.labels if export.tool else free)
        return Arrangement(sheet=sheet, kind=kind, columns=columns, tool=export.tool)
    fields = ("rater",) if kind == IN_ROWS else ("item", "doc", "pair")
    known = {f: columns[f] for f in fields if f in columns}
    sheet = _without_footers(sheet, known.get(fields[0]))
    layout = Arrangement(sheet=sheet, kind=kind, columns=known, tool=export.tool)
    rest = [header for header in free if header not in known.values()]
    if chosen.raters and kind == WIDE:
        return replace(layout, grid=_matching(name, chosen.raters, sheet.headers))
    if chosen.ratings:
        return replace(layout, grid=_matching(name, chosen.ratings, rest))
    return _with_grid(name, layout, rest, chosen, export.questions)


def _named_columns(export: ToolFile, free: Sequence[str], chosen: Choices) -> dict[str, str]:
    """Headers by field."""
    columns = dict(export.columns) if export.tool else recognise(free, FIELDS)
    if len(labels := [h for h in export.labels if h not in chosen.ignored]) == 1:
        columns["label"] = labels[0]
    columns |= chosen.columns
    if chosen.of_models and "label" in columns:
        columns = recognise(free, {"rater": ("model", "llm")}) | columns
    if "label" not in columns or export.tool or chosen.layout not in (None, LONG):
        return columns
    more = recognise(free, _IN_LONG_FILES) | columns
    if "rater" not in more:
        return columns
    # An id that no two rows share numbers the ratings.
    ids = [cell(row, more.get("item")) for row in export.sheet.rows]
    if len(set(ids)) == len(ids) and "item" not in chosen.columns:
        rest = [header for header in free if header not in more.values()]
        more |= recognise(rest, {"item": (*FIELDS["item"], *_IN_LONG_FILES["item"])})
    return more


def _last_column(name: str, columns: Mapping[str, str], free: Sequence[str]) -> dict[str, str]:
    """A long file's item, rater or label, where one of them and one column are left."""
    missing = [field for field in ("item", "rater", "label") if field not in columns]
    left = [header for header in free if header not in (*columns.values(), *_INDEX)]
    if missing and not len(missing) == len(left) == 1:
        raise DisqError(
            f"{name}: it has a row for each rating, but of its columns none headed "
            f"{' or '.join(missing)}. Choose among {some_of(free) or 'its columns'} with "
            f"--column {missing[0]}=HEADER, or in the app."
        )
    return dict(zip(missing, left, strict=False))


def _matching(name: str, wanted: Sequence[str], headers: Sequence[str]) -> list[str]:
    matched = []
    for pattern in wanted:
        begun = [h for h in headers if pattern.endswith("*") and h.startswith(pattern[:-1])]
        if not (begun or pattern in headers):
            raise DisqError(f"{name}: no column of ratings is headed {pattern!r}.")
        matched += [pattern] if pattern in headers else begun
    return list(dict.fromkeys(matched))


def _evident(sheet: Sheet, columns: Mapping[str, str], free: Sequence[str]) -> str:
    def repeats(*fields: str) -> bool:
        keys = [tuple(cell(row, columns.get(f)) for f in fields) for row in sheet.rows]
        return len(set(keys)) < len(keys)

    if "rater" in columns:
        alone = columns.keys().isdisjoint({"item", "label"}) and len(free) > 2
        return IN_ROWS if alone and not repeats("rater") else LONG
    return LONG if {"item", "label"} <= columns.keys() and repeats("doc", "item") else WIDE


def _with_grid(
    name: str, layout: Arrangement, rest: list[str], chosen: Choices, questions: Mapping[str, str]
) -> Arrangement:
    """Takes the columns of ratings from among the `rest`, or asks."""
    key, rows = "rater" if layout.kind == IN_ROWS else "item", layout.sheet.rows
    cells = {header: [cell(row, header) for row in rows] for header in rest}
    is_headed = key in layout.columns
    if rest and not (is_headed or layout.tool) and _names_rows(rest[0], cells, chosen.headed):
        layout, rest = replace(layout, columns={**layout.columns, key: rest[0]}), rest[1:]
    filled = [h for h in rest if any(cells[h]) and not (h in _INDEX and _counts_rows(cells[h]))]
    underived = [header for header in filled if not _DERIVED.fullmatch(header_key(header))]
    grid = {header: cells[header] for header in (underived if len(underived) > 1 else filled)}
    if chosen.of_models and grid and layout.columns.get("item"):
        return replace(layout, grid=list(grid))
    if len(grid) < 2:
        raise DisqError(
            f"{name}: agreement needs the columns item, rater and label, or a column for "
            "each of two or more raters."
        )
    if layout.kind == COUNTS:
        return replace(layout, grid=[header for header in grid if not _is_total(header, grid)])
    if layout.kind == WIDE and not chosen.layout:
        check_wide(name, grid, layout.columns.get("item"), headed_as_item=is_headed)
    trusted = bool(chosen.ignored) or chosen.layout == WIDE
    check_columns(name, grid, questions, trust_headers=trusted)
    return replace(layout, grid=list(grid))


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
    place = list(grid).index(header)
    return len(grid) > 2 and all(2 * row[place] == sum(row) for row in rows)


def _counts_rows(cells: Sequence[str]) -> bool:
    counts = ([str(n + first) for n in range(len(cells))] for first in (0, 1))
    return len(cells) > 3 and list(cells) in counts


def _names_rows(header: str, cells: Cells, headed: bool) -> bool:
    """Its cells all differ, and are headed as ids, count the rows, or are words but no labels."""
    names = cells[header]
    if len(set(names)) < len(names):
        return False
    labels = {text for other, column in cells.items() if other != header for text in column}
    words = all(as_number(text) is None and text not in labels for text in names)
    ids = (headed and header in _INDEX) or re.search(r"(?i:[\W_]id)$|[a-z]I[dD]$", header)
    return bool(ids) or _counts_rows(names) or words
