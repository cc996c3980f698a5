"""Ratings made elsewhere: long (item, rater, label) or wide (a column a rater)."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from unicodedata import normalize

from disq_core.corpus.formats.columns import PAIR_HEADERS
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.headers import header_key, recognise
from disq_core.files.sheets import Row, Sheet, read_sheet
from disq_core.files.source import SourceFile
from disq_core.report.table import counted
from disq_core.statistics.agreement import LEVELS, Agreement, RatedItem, measure_agreement
from disq_core.studies.ratings.scale import (
    MISSING,
    Rating,
    as_number,
    missing_marks,
    read_scale,
    spelling_of,
)

_HEADERS = {
    "item": ("item", "itemid", "unit", "unitid", "id", "subject", "instanceid", "taskid"),
    "rater": ("rater", "raterid", "annotator", "annotatorid", "coder", "worker", "workerid",
              "judge", "user", "userid"),
    "label": ("label", "rating", "value", "score", "category", "annotation", "code"),
    "doc": PAIR_HEADERS["doc"],
    "pair": ("pair", "pairid"),
    "counted": ("counted",),
}  # fmt: skip
_UNITS = {"doc": "documents", "pair": "pairs"}
_TOTALS = {"total", "totals", "sum", "mean", "average"}


@dataclass(frozen=True)
class FileAgreement:
    """`notes` say how the file was read."""

    agreement: Agreement
    notes: tuple[str, ...]


def file_agreement(
    file: SourceFile,
    *,
    level: str = "nominal",
    raters: Sequence[str] = (),
    order: Sequence[str] = (),
    seed: int = 0,
) -> FileAgreement:
    """`raters` picks raters, or a wide file's columns. `order` ranks labels that are words."""
    if level not in LEVELS:
        raise DisqError(f"The level is {', '.join(LEVELS)}, not {level!r}.")
    if seed < 0:
        raise DisqError(f"The seed must be 0 or more, not {seed}.")
    sheet = read_sheet(file)
    columns, notes = recognise(sheet.headers, _HEADERS), list(sheet.notes)
    read = _long if "rater" in columns else _wide
    ratings = list(read(file, sheet, columns, raters, notes))
    missing = missing_marks(ratings, order)
    marks = sorted({r.text for r in ratings if r.text.lower() in missing and r.text})
    if marks:
        notes.append(f"Read as missing, not as a label: {', '.join(marks)}.")
    ratings = [rating for rating in ratings if rating.text.lower() not in missing]
    if not ratings:
        raise DisqError(f"{file.name}: it has no ratings.")
    values, scale = read_scale(ratings, level, order, notes)
    labels: dict[str, dict[str, Hashable]] = defaultdict(dict)
    units = {}
    for row, item, rater, text in ratings:
        if text not in values:
            continue
        if labels[item].setdefault(rater, values[text]) != values[text]:
            raise DisqError(
                f"{row.place}: {rater!r} has two different labels for the item {item!r}."
            )
        named = {unit: _text(row, columns.get(field)) for field, unit in _UNITS.items()}
        units[item] = {unit: name for unit, name in named.items() if name}
    items = [RatedItem(labels=own, units=units[item]) for item, own in labels.items()]
    return FileAgreement(
        measure_agreement(items, level=level, labels=scale, seed=seed), tuple(notes)
    )


def _text(row: Row, header: str | None) -> str:
    return field_text(row.cells.get(header), f"{row.place}: {header}") if header else ""


def _long(
    file: SourceFile, sheet: Sheet, columns: dict[str, str], raters: Sequence[str], notes: list[str]
) -> Iterator[Rating]:
    if missing := [field for field in ("item", "label") if field not in columns]:
        raise DisqError(
            f"{file.name}: it has a column of raters, but none headed {' or '.join(missing)}. "
            "A long file has the headers item, rater and label."
        )
    rows = [row for row in sheet.rows if _text(row, columns.get("counted")).lower() != "false"]
    if len(rows) < len(sheet.rows):
        notes.append(
            f"Left out {counted(len(sheet.rows) - len(rows), 'row')} marked as not counted."
        )
    if unknown := set(raters) - {_text(row, columns["rater"]) for row in rows}:
        raise DisqError(f"{file.name}: it has no rater {min(unknown)!r}.")
    for row in rows:
        item, rater, label = (_text(row, columns[field]) for field in ("item", "rater", "label"))
        item = normalize("NFKC", item)
        if not (item and rater):
            raise DisqError(f"{row.place}: the {'rater' if item else 'item'} is empty.")
        if not raters or rater in raters:
            yield Rating(row, item, rater, label)


def _wide(
    file: SourceFile, sheet: Sheet, columns: dict[str, str], raters: Sequence[str], notes: list[str]
) -> Iterator[Rating]:
    if unknown := [name for name in raters if name not in sheet.headers]:
        raise DisqError(f"{file.name}: no column is headed {unknown[0]!r}.")
    cells = {header: [_text(row, header) for row in sheet.rows] for header in sheet.headers}
    key = columns.get("item")
    if not raters:
        rest = [h for h in sheet.headers if h not in (key, *map(columns.get, _UNITS))]
        if key is None and rest and _names_items(rest[0], cells):
            key = rest.pop(0)
        raters = [header for header in rest if any(cells[header])]
        _check_raters(file, raters, cells)
    notes.append(f"Read as a wide file, with the raters {', '.join(raters)}.")
    for index, row in enumerate(sheet.rows):
        item = (key and cells[key][index]) or f"row {index + 1}"
        if index == len(sheet.rows) - 1 and header_key(item) in _TOTALS:
            notes.append(f"{row.place}: left out, as it is headed {item!r}.")
            continue
        yield from (Rating(row, item, rater, cells[rater][index]) for rater in raters)


def _names_items(header: str, cells: dict[str, list[str]]) -> bool:
    """A first column that has no header, counts the rows, or has names that are nobody's label."""
    own = cells[header]
    if len(set(own)) < len(own):
        return False
    others = {cell for name, column in cells.items() if name != header for cell in column}
    counting = len(own) > 3 and own in (
        [str(n + first) for n in range(len(own))] for first in (0, 1)
    )
    words = all(as_number(cell) is None for cell in own) and not set(own) & others
    return header_key(header) in ("column1", "unnamed0") or counting or words


def _check_raters(file: SourceFile, raters: Sequence[str], cells: dict[str, list[str]]) -> None:
    """A column of text or ids that passed for a rater would quietly ruin every figure."""
    if len(raters) < 2:
        raise DisqError(
            f"{file.name}: agreement needs the columns item, rater and label, or a column for "
            "each of two or more raters."
        )
    used = {
        r: {spelling_of(cell) for cell in cells[r] if cell.lower() not in MISSING} for r in raters
    }
    numbers = {r for r in raters if all(isinstance(label, float) for label in used[r])}
    for rater in raters:
        others = set().union(*(labels for other, labels in used.items() if other != rater))
        shares_scale = used[rater] & others or (rater in numbers and len(numbers) > 1)
        if used[rater] and len(used[rater] | others) > 2 and not shares_scale:
            raise DisqError(
                f"{file.name}: the column {rater!r} shares no label with the others, so it may "
                "not be a rater. Name the raters' columns with --raters, or in the app."
            )
