"""Which columns of a table of ratings hold what. Where two readings are possible, it asks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from disq_core.corpus.formats.columns import PAIR_HEADERS
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.headers import header_key, recognise
from disq_core.files.sheets import Row, Sheet
from disq_core.report.table import some_of
from disq_core.studies.label.labels import known_label
from disq_core.studies.ratings.scale import MISSING, as_number, spelling_of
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
    "groundtruth)(vote|label|standard|score|rating)?"
)
_A_RATER = re.compile("rater|annotator|coder|worker|judge")
_Cells = Mapping[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What the user has said of a file. `columns` has headers by field."""

    layout: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    raters: Sequence[str] = ()
    ignored: Sequence[str] = ()
    headed: bool = True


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
    return field_text(row.cells.get(header), f"{row.place}: {header}") if header else ""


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
    if "label" in columns and not export.tool and chosen.layout in (None, LONG):
        more = recognise(free, _IN_LONG_FILES) | columns
        columns = more if {"item", "rater"} <= more.keys() else columns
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
    sheet, key = layout.sheet, "rater" if layout.kind == IN_ROWS else "item"
    if chosen.raters and layout.kind == WIDE:
        if unknown := [rater for rater in chosen.raters if rater not in sheet.headers]:
            raise DisqError(f"{name}: no column is headed {unknown[0]!r}.")
        return replace(layout, grid=chosen.raters)
    cells = {header: [cell(row, header) for row in sheet.rows] for header in rest}
    unnamed = key not in layout.columns
    if unnamed and rest and not layout.tool and _names_rows(rest[0], cells):
        layout = replace(layout, columns={**layout.columns, key: rest[0]})
        rest = rest[1:]
    filled = [header for header in rest if any(cells[header])]
    given = [header for header in filled if not _DERIVED.fullmatch(header_key(header))]
    layout = replace(layout, grid=given if len(given) > 1 else filled)
    if len(layout.grid) < 2:
        raise DisqError(
            f"{name}: agreement needs the columns item, rater and label, or a column for "
            "each of two or more raters."
        )
    if layout.kind == WIDE and not chosen.layout:
        _refuse_doubt(name, layout, cells)
    if layout.kind != COUNTS:
        _check_grid(name, layout, cells)
    return layout


def _names_rows(header: str, cells: _Cells) -> bool:
    """Its cells differ, and it has no header, counts the rows, or is mostly off the scale."""
    own = cells[header]
    if len(set(own)) < len(own):
        return False
    others = {text for name, column in cells.items() if name != header for text in column}
    counting = len(own) > 3 and own in (
        [str(n + first) for n in range(len(own))] for first in (0, 1)
    )
    numbers = [number for text in own if (number := as_number(text)) is not None]
    scale = [number for text in others if (number := as_number(text)) is not None]
    low, high = min(scale, default=0), max(scale, default=-1)
    off = sum(number.is_integer() and not low <= number <= high for number in numbers)
    astray = len(own) > 3 and 2 * off > len(own) and not _A_RATER.search(header_key(header))
    words = not numbers and not set(own) & others
    named = re.search(r"(?i:^(column 1|unnamed: 0)$|[\W_]id$)|[a-z]I[dD]$", header)
    return bool(named) or counting or words or astray


def _refuse_doubt(name: str, layout: Arrangement, cells: _Cells) -> None:
    """Of a file that would pass for a wide one."""
    if any(_A_RATER.search(header_key(header)) for header in layout.grid):
        return
    rows, key = list(zip(*(cells[h] for h in layout.grid), strict=True)), layout.columns.get("item")
    used = {text for row in rows for text in row}
    tallied = all(text.isdecimal() and len(text) < 9 for text in used - {""})
    sums = Counter(sum(int(text or 0) for text in row) for row in rows if tallied)
    usual, alike = max(sums.items(), key=lambda entry: entry[1], default=(0, 0))
    # Where a rater skipped items, some rows sum to less, and none to more.
    even = alike == len(rows) > 2 or (alike > max(4, len(rows) / 2) and usual == max(sums))
    labelled = tallied and all(known_label(header) for header in layout.grid)
    first = [as_number(text) for text in cells[layout.grid[0]]]
    whole = [number for number in first if number is not None and number.is_integer()]
    if key is None and used >= set(layout.grid):
        doubt = "its first row may be ratings, and no header", "--no-header"
    elif labelled or (even and usual > 1 and _spread_out(used, usual, len(layout.grid))):
        doubt = "its rows have like sums, so its cells may count raters", f"--layout {COUNTS}"
    elif key and key in cells and len(layout.grid) > len(rows) and as_number(cells[key][0]) is None:
        doubt = "it has more columns than rows, so a row may be a rater", f"--layout {IN_ROWS}"
    elif key is None and len(first) > 4 and first == sorted(set(whole)):
        doubt = f"{layout.grid[0]!r} may number the items", f"--column item={layout.grid[0]}"
    else:
        return
    raise DisqError(
        f"{name} can be read in two ways: {doubt[0]}. If so, say {doubt[1]}; if each column is a "
        f"rater, --layout {WIDE}. The app has both choices."
    )


def _spread_out(used: set[str], total: int, columns: int) -> bool:
    """Counts have zeros. Ratings of 0 and 1 often reach their most, which is not such a sign."""
    return not used.isdisjoint({"0", ""}) and not (total == columns and used <= {"0", "1", ""})


def _check_grid(name: str, layout: Arrangement, cells: _Cells) -> None:
    """A column of text or ids that passed for ratings would quietly ruin every figure."""
    used = {
        header: {spelling_of(text) for text in cells[header] if text.lower() not in MISSING}
        for header in layout.grid
    }
    numbers = {h for h, own in used.items() if all(isinstance(label, float) for label in own)}
    columns_with = Counter(label for own in used.values() for label in own)
    for header, own in used.items():
        shared = any(columns_with[label] > 1 for label in own)
        # All the raters of one item may well choose a label that no other item gets.
        unanimous = layout.kind == IN_ROWS and len(own) == 1
        on_scale = shared or unanimous or (header in numbers and len(numbers) > 1)
        if own and len(columns_with) > 2 and not on_scale:
            raise DisqError(
                f"{name}: the column {header!r} shares no label with the others, so it may hold "
                "no ratings. Leave it out with --ignore, or in the app."
            )
