"""Agreement in ratings that were made elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from unicodedata import normalize

from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.cells import name_key
from disq_core.files.headers import header_key
from disq_core.files.sheets import Row, read_sheet
from disq_core.files.source import SourceFile
from disq_core.report.table import counted
from disq_core.statistics.agreement import LEVELS, Agreement, RatedItem, measure_agreement
from disq_core.studies.ratings.layout import (
    COUNTS,
    IN_ROWS,
    LONG,
    WIDE,
    Arrangement,
    Choices,
    cell,
    find_layout,
)
from disq_core.studies.ratings.scale import Rating, as_number, missing_marks, read_scale

MOST_COUNTED = 2_000_000
_UNITS = {"doc": "documents", "pair": "pairs"}
_TOTALS = {"total", "totals", "sum", "mean", "average"}


@dataclass(frozen=True)
class FileAgreement:
    """`notes` say how the file was read. A zip has a layout for each of its files."""

    agreement: Agreement
    notes: tuple[str, ...]
    layouts: tuple[Arrangement, ...]


def file_agreement(
    file: SourceFile,
    chosen: Choices | None = None,
    *,
    level: str = "nominal",
    order: Sequence[str] = (),
    seed: int = 0,
) -> FileAgreement:
    """`order` ranks labels that are words."""
    if level not in LEVELS:
        raise DisqError(f"The level is {', '.join(LEVELS)}, not {level!r}.")
    if seed < 0:
        raise DisqError(f"The seed must be 0 or more, not {seed}.")
    chosen, layouts, notes, ratings = chosen or Choices(), [], list[str](), list[Rating]()
    for own in unpack([file]):
        layout = find_layout(own.name, read_sheet(own, headed=chosen.headed), chosen)
        layouts.append(layout)
        notes += [*layout.sheet.notes, layout.description()]
        ratings += _ratings(layout, notes)
    ratings = _of_raters(file.name, ratings, chosen.raters, notes)
    missing = missing_marks(ratings, order)
    marks = sorted({r.text for r in ratings if r.text.lower() in missing and r.text})
    if marks:
        notes.append(f"Read as missing, not as a label: {', '.join(marks)}.")
    ratings = [rating for rating in ratings if rating.text.lower() not in missing]
    if not ratings:
        raise DisqError(f"{file.name}: it has no ratings.")
    values, scale = read_scale(ratings, level, order, notes)
    items = _items([rating for rating in ratings if rating.text in values], values, notes)
    found = measure_agreement(items, level=level, labels=scale, seed=seed)
    if any(layout.kind == COUNTS for layout in layouts):
        found = replace(found, cohen_kappa=(), rater_pairs=0)
    return FileAgreement(found, tuple(dict.fromkeys(notes)), tuple(layouts))


def _ratings(layout: Arrangement, notes: list[str]) -> Iterator[Rating]:
    columns, given, total = layout.columns, layout.sheet.rows, 0
    rows = [row for row in given if cell(row, columns.get("counted")).lower() != "false"]
    if len(rows) < len(given):
        notes.append(f"Left out {counted(len(given) - len(rows), 'row')} marked as not counted.")
    for row in rows:
        name = normalize(
            "NFKC", cell(row, columns.get("rater" if layout.kind == IN_ROWS else "item"))
        )
        rater = cell(row, columns["rater"]) if layout.kind == LONG else ""
        if row is rows[-1] and header_key(name) in _TOTALS and layout.kind == LONG and not rater:
            notes.append(f"{row.place}: left out, as it is headed {name!r}.")
            continue
        units = {unit: text for f, unit in _UNITS.items() if (text := cell(row, columns.get(f)))}
        if layout.kind == LONG:
            if not (name and rater):
                raise DisqError(f"{row.place}: the {'rater' if name else 'item'} is empty.")
            yield Rating(row, name, rater, cell(row, columns["label"]), units)
        elif layout.kind == COUNTS:
            labels = []
            for header in layout.grid:
                count = _count(row, header)
                total += count
                if total > MOST_COUNTED:
                    raise DisqError(f"{row.place}: the counts add up to over {MOST_COUNTED:,}.")
                labels += [header] * count
            for number, label in enumerate(labels):
                yield Rating(row, name or row.place, str(number), label, units)
        else:
            name = name or row.place
            for header in layout.grid:
                item, rater = (name, header) if layout.kind == WIDE else (header, name)
                yield Rating(row, item, rater, cell(row, header), units)


def _count(row: Row, header: str) -> int:
    count = as_number(text := cell(row, header) or "0")
    if count is None or count < 0 or not count.is_integer():
        raise DisqError(f"{row.place}: {header} must count raters, and {text[:40]!r} does not.")
    return int(count)


def _of_raters(
    name: str, ratings: Sequence[Rating], wanted: Sequence[str], notes: list[str]
) -> list[Rating]:
    """Each rater goes by the first spelling of their name."""
    first: dict[str, str] = {}
    spelt = dict.fromkeys(rating.rater for rating in ratings)
    names = {rater: first.setdefault(name_key(rater), rater) for rater in spelt}
    notes += [f"{own!r} is read as the rater {one!r}." for own, one in names.items() if own != one]
    if unknown := [rater for rater in wanted if name_key(rater) not in first]:
        raise DisqError(f"{name}: it has no rater {unknown[0]!r}.")
    kept = {first[name_key(rater)] for rater in wanted} or set(first.values())
    return [r._replace(rater=names[r.rater]) for r in ratings if names[r.rater] in kept]


def _items(
    ratings: Sequence[Rating], values: dict[str, Hashable], notes: list[str]
) -> list[RatedItem]:
    homes = {(r.item, r.units["documents"]) for r in ratings if "documents" in r.units}
    restarts = max(Counter(item for item, _ in homes).values(), default=0) > 1
    if restarts:
        notes.append("The same item names come in several documents, and are kept apart.")
    labels: dict[Hashable, dict[str, Hashable]] = defaultdict(dict)
    units: dict[Hashable, Mapping[str, str]] = {}
    for row, item, rater, text, own in ratings:
        key = (item, own.get("documents")) if restarts else item
        if labels[key].setdefault(rater, values[text]) != values[text]:
            raise DisqError(
                f"{row.place}: {rater!r} has two different labels for the item {item!r}."
            )
        units[key] = own
    return [RatedItem(labels=own, units=units[key]) for key, own in labels.items()]
