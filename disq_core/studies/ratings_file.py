"""Ratings made elsewhere: long (item, rater, label) or wide (a column a rater)."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from disq_core.corpus.cells import cell_text
from disq_core.corpus.columns import PAIR_HEADERS, header_key, recognise
from disq_core.corpus.corpus import SourceFile
from disq_core.corpus.tables import Row, Table, read_table
from disq_core.errors import DisqError
from disq_core.statistics.agreement import LEVELS, Agreement, RatedItem, measure_agreement
from disq_core.studies.label.labels import BROKEN, LABELS, known_label
from disq_core.tables.table import counted

_HEADERS = {
    "item": ("item", "itemid", "unit", "unitid", "id", "subject", "instanceid", "taskid"),
    "rater": ("rater", "raterid", "annotator", "annotatorid", "coder", "worker", "workerid",
              "judge", "user", "userid"),
    "label": ("label", "rating", "value", "score", "category", "annotation", "code"),
    "doc": PAIR_HEADERS["doc"],
    "counted": ("counted",),
}  # fmt: skip
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "-", "–", "—", "*"}
_MAX_LABELS = 2000


class _Rating(NamedTuple):
    row: Row
    item: str
    rater: str
    text: str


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
    table = read_table(file)
    columns, notes = recognise(table.headers, _HEADERS), list(table.notes)
    read = _long if "rater" in columns else _wide
    ratings = list(read(file, table, columns, raters, notes))
    marks = sorted({r.text for r in ratings if r.text.lower() in _MISSING and r.text})
    if marks:
        notes.append(f"Read as missing, not as a label: {', '.join(marks)}.")
    ratings = [rating for rating in ratings if rating.text.lower() not in _MISSING]
    if not ratings:
        raise DisqError(f"{file.name}: it has no ratings.")
    values, scale = _values(ratings, level, order, notes)
    labels: dict[str, dict[str, Hashable]] = defaultdict(dict)
    units = {}
    for row, item, rater, text in ratings:
        if text not in values:
            continue
        if labels[item].setdefault(rater, values[text]) != values[text]:
            raise DisqError(
                f"{row.place}: {rater!r} has two different labels for the item {item!r}."
            )
        doc = _text(row, columns.get("doc"))
        units[item] = {"documents": doc} if doc else {}
    items = [RatedItem(labels=own, units=units[item]) for item, own in labels.items()]
    return FileAgreement(
        measure_agreement(items, level=level, labels=scale, seed=seed), tuple(notes)
    )


def _text(row: Row, header: str | None) -> str:
    return cell_text(row.cells.get(header), f"{row.place}: {header}") if header else ""


def _long(
    file: SourceFile, table: Table, columns: dict[str, str], raters: Sequence[str], notes: list[str]
) -> Iterator[_Rating]:
    if missing := [field for field in ("item", "label") if field not in columns]:
        raise DisqError(
            f"{file.name}: it has a column of raters, but none headed {' or '.join(missing)}. "
            "A long file has the headers item, rater and label."
        )
    rows = [row for row in table.rows if _text(row, columns.get("counted")).lower() != "false"]
    if len(rows) < len(table.rows):
        notes.append(
            f"Left out {counted(len(table.rows) - len(rows), 'row')} marked as not counted."
        )
    if unknown := set(raters) - {_text(row, columns["rater"]) for row in rows}:
        raise DisqError(f"{file.name}: it has no rater {min(unknown)!r}.")
    for row in rows:
        item, rater, label = (_text(row, columns[field]) for field in ("item", "rater", "label"))
        if not (item and rater):
            raise DisqError(f"{row.place}: the {'rater' if item else 'item'} is empty.")
        if not raters or rater in raters:
            yield _Rating(row, item, rater, label)


def _wide(
    file: SourceFile, table: Table, columns: dict[str, str], raters: Sequence[str], notes: list[str]
) -> Iterator[_Rating]:
    if unknown := [name for name in raters if name not in table.headers]:
        raise DisqError(f"{file.name}: no column is headed {unknown[0]!r}.")
    cells = {header: [_text(row, header) for row in table.rows] for header in table.headers}
    key = columns.get("item")
    if not raters:
        rest = [h for h in table.headers if h not in (key, columns.get("doc"))]
        if key is None and rest and _names_items(rest[0], cells):
            key = rest.pop(0)
        raters = [header for header in rest if any(cells[header])]
        _check_raters(file, raters, cells)
    notes.append(f"Read as a wide file, with the raters {', '.join(raters)}.")
    for index, row in enumerate(table.rows):
        item = (key and cells[key][index]) or f"row {index + 1}"
        yield from (_Rating(row, item, rater, cells[rater][index]) for rater in raters)


def _names_items(header: str, cells: dict[str, list[str]]) -> bool:
    """A first column that has no header, counts the rows, or has names that are nobody's label."""
    own = cells[header]
    if len(set(own)) < len(own):
        return False
    others = {cell for name, column in cells.items() if name != header for cell in column}
    counting = len(own) > 3 and own in (
        [str(n + first) for n in range(len(own))] for first in (0, 1)
    )
    words = all(_number(cell) is None for cell in own) and not set(own) & others
    return header_key(header) in ("column1", "unnamed0") or counting or words


def _check_raters(file: SourceFile, raters: Sequence[str], cells: dict[str, list[str]]) -> None:
    """A column of text or ids that passed for a rater would quietly ruin every figure."""
    if len(raters) < 2:
        raise DisqError(
            f"{file.name}: agreement needs the columns item, rater and label, or a column for "
            "each of two or more raters."
        )
    used = {
        r: {_spelling(cell) for cell in cells[r] if cell.lower() not in _MISSING} for r in raters
    }
    numbers = {r for r in raters if all(isinstance(label, float) for label in used[r])}
    for rater in raters:
        others = set().union(*(labels for other, labels in used.items() if other != rater))
        shares_scale = used[rater] & others or (rater in numbers and len(numbers) > 1)
        if len(used[rater]) > 1 and not shares_scale:
            raise DisqError(
                f"{file.name}: the column {rater!r} shares no label with the others, so it may "
                "not be a rater. Name the raters' columns with --raters, or in the app."
            )


def _number(text: str) -> float | None:
    try:
        value = float(text) if "_" not in text else math.nan
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _spelling(text: str) -> Hashable:
    """Equal for two spellings of one label: 1 and 1.0, or Yes and yes."""
    number = _number(text)
    return number if number is not None else known_label(text) or " ".join(text.casefold().split())


def _values(
    ratings: Sequence[_Rating], level: str, order: Sequence[str], notes: list[str]
) -> tuple[dict[str, Hashable], list[Hashable]]:
    """The label that each text stands for, and the scale in order."""
    first = {rating.text: rating for rating in reversed(ratings)}
    spellings = {text: _spelling(text) for text in first}
    used = set(spellings.values())
    if len(used) > _MAX_LABELS:
        raise DisqError(f"The ratings have over {_MAX_LABELS:,} different values. Round them.")
    scale: list[Hashable]
    if order and level != "interval":
        scale = list(dict.fromkeys(map(_spelling, order)))
        misfit, fix = used - set(scale), "is not in the order that was given"
    elif level != "nominal":
        scale = [*sorted(label for label in used if isinstance(label, float))]
        misfit, fix = (
            used - set(scale),
            f"is not a number such as 2.5, which the {level} level needs",
        )
        fix += (
            ". List the labels in order with --order, or in the app" if level == "ordinal" else ""
        )
    elif used <= {*LABELS, BROKEN}:
        scale, misfit, fix = list(LABELS), set(), ""
        if BROKEN in used:
            notes.append(
                f"{BROKEN} marks a faulty question and is read as missing, as in a report."
            )
    else:
        scale, misfit, fix = sorted(used, key=lambda v: (isinstance(v, str), v)), set(), ""
    for rating in ratings if misfit else ():
        if spellings[rating.text] in misfit:
            raise DisqError(f"{rating.row.place}: the label {rating.text!r} {fix}.")
    known = set(scale)
    return {text: label for text, label in spellings.items() if label in known}, scale
