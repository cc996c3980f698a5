"""Agreement in ratings that were made elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from unicodedata import normalize

from disq_core.errors import DisqError
from disq_core.files.archives import unpack
from disq_core.files.cells import name_key
from disq_core.files.headers import header_key, recognise
from disq_core.files.sheets import Row, read_sheet
from disq_core.files.source import SourceFile
from disq_core.report.agreement import agreement_tables, alt_test_table, reliability_table
from disq_core.report.table import Table, counted, some_of, with_rows
from disq_core.statistics.agreement import (
    LEVELS,
    Agreement,
    RatedItem,
    Reliability,
    label_name,
    measure_agreement,
    reliabilities,
)
from disq_core.statistics.alt_test import EPSILON, AltTest, alt_test
from disq_core.statistics.bootstrap import check_seed
from disq_core.studies.label.labels import BROKEN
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
from disq_core.studies.ratings.scale import GivenRating, as_number, missing_marks, read_scale

MOST_COUNTED = 2_000_000
_UNITS = {"doc": "documents", "pair": "pairs"}
_SECONDS = ("seconds", "leadtime", "worktimeinseconds")
_TOTALS = {"total", "totals", "sum", "mean", "average"}
_OUR_EXPORT = {"label", "revised", "counted", "adjudicated"}


@dataclass(frozen=True)
class FileAgreement:
    """`notes` say how the file was read. A zip has a layout for each of its files."""

    agreement: Agreement
    notes: tuple[str, ...]
    layouts: tuple[Arrangement, ...]
    by_rater: Mapping[str, Reliability]
    models: Mapping[str, AltTest]

    def tables(self) -> list[Table]:
        head, *rest = agreement_tables(self.agreement)
        return [head, *self.main_tables(), *rest]

    def main_tables(self) -> list[Table]:
        return with_rows(alt_test_table(self.models), reliability_table(self.by_rater, {}))


def file_agreement(
    file: SourceFile,
    chosen: Choices | None = None,
    *,
    level: str = "nominal",
    order: Sequence[str] = (),
    seed: int = 0,
    models: SourceFile | None = None,
    epsilon: float = EPSILON,
) -> FileAgreement:
    """`order` ranks labels that are words. The raters of the file `models` are models."""
    if level not in LEVELS:
        raise DisqError(f"The level is {', '.join(LEVELS)}, not {level!r}.")
    check_seed(seed)
    notes: list[str] = []
    ratings, layouts = _read(file, chosen or Choices(), order, notes)
    values, scale = read_scale(ratings, level, order, notes)
    by_key = _items([rating for rating in ratings if rating.text in values], values, notes)
    items, named = list(by_key.values()), all(layout.kind != COUNTS for layout in layouts)
    agreement = measure_agreement(items, level=level, labels=scale, seed=seed, pairs=named)
    tests = {}
    if models:
        if not named:
            raise DisqError(
                f"{file.name} counts raters, and names none that a model could replace."
            )
        by_model = _by_models(models, ratings, by_key, level, order, notes)
        for name, by_item in by_model.items():
            both = ((by_key[key].labels, label) for key, label in by_item.items())
            tests[name] = alt_test(both, epsilon, interval=level == "interval")
    by_rater = reliabilities(items, seed, _seconds(ratings)) if named and agreement.alpha.n else {}
    return FileAgreement(agreement, tuple(dict.fromkeys(notes)), tuple(layouts), by_rater, tests)


def _read(
    file: SourceFile, chosen: Choices, order: Sequence[str], notes: list[str]
) -> tuple[list[GivenRating], list[Arrangement]]:
    layouts, ratings = [], list[GivenRating]()
    for member in unpack([file]):
        layout = find_layout(
            member.name, read_sheet(member, headed=chosen.headed, may_repeat=True), chosen
        )
        layouts.append(layout)
        notes += layout.sheet.notes
        if chosen.of_models and (labels := [h for h in layout.grid if header_key(h) == "label"]):
            model = PurePath(member.name).stem
            notes.append(f"No model is named, so only {labels[0]!r} is read, as that of {model}.")
            of_model = _ratings(replace(layout, grid=labels[:1]), notes)
            ratings += (rating._replace(rater=model) for rating in of_model)
        else:
            notes.append(layout.description())
            ratings += _ratings(layout, notes)
    ratings = _of_raters(file.name, ratings, chosen.raters, notes)
    missing = missing_marks(ratings, order)
    if all(set(layout.sheet.headers) >= _OUR_EXPORT for layout in layouts):
        # A study's labels mean what they say, "N/A" too, whatever its owner called them.
        missing = {"", BROKEN.lower()} - {label.lower() for label in order}
    marks = sorted({r.text for r in ratings if r.text.lower() in missing and r.text})
    if marks:
        notes.append(f"Read as missing, not as a label: {', '.join(marks)}.")
    ratings = [rating for rating in ratings if rating.text.lower() not in missing]
    if not ratings:
        raise DisqError(f"{file.name}: it has no ratings.")
    return ratings, layouts


def _by_models(
    file: SourceFile,
    people: Sequence[GivenRating],
    items: Mapping[Hashable, RatedItem],
    level: str,
    order: Sequence[str],
    notes: list[str],
) -> dict[str, dict[Hashable, Hashable]]:
    """By model and item. A label that no rater gave is a label all the same."""
    model_notes: list[str] = []
    ratings, _ = _read(file, Choices(of_models=True), order, model_notes)
    values, _ = read_scale([*people, *ratings], level, order, [])
    by_model: dict[str, dict[Hashable, Hashable]] = defaultdict(dict)
    by_doc = any(isinstance(key, tuple) for key in items)
    for row, item, model, text, units in ratings:
        key = (item, units.get("documents")) if by_doc else item
        label = values.get(text, text)
        if key in items and by_model[model].setdefault(key, label) != label:
            raise DisqError(
                f"{row.place}: {model!r} has two different labels for the item {item!r}."
            )
    if not by_model:
        raise DisqError(f"{file.name} has none of the raters' items. Give both files the same ids.")
    used = {label for item in items.values() for label in item.labels.values()}
    odd = {label for by_item in by_model.values() for label in by_item.values()} - used
    if odd and level != "interval":
        model_notes.append(f"No rater gave these labels: {some_of(sorted(map(label_name, odd)))}.")
    notes += [f"{file.name}: {note}" for note in model_notes]
    return by_model


def _seconds(ratings: Sequence[GivenRating]) -> dict[str, list[float]]:
    """Where a row is a rating, and has its time."""
    header = recognise(list(ratings[0].row.cells), {"seconds": _SECONDS}).get("seconds")
    if not header or len({id(rating.row) for rating in ratings}) < len(ratings):
        return {}
    by_rater = defaultdict(list)
    for rating in ratings:
        if (seconds := as_number(cell(rating.row, header))) is not None:
            by_rater[rating.rater].append(seconds)
    return by_rater


def _ratings(layout: Arrangement, notes: list[str]) -> Iterator[GivenRating]:
    columns, all_rows, total = layout.columns, layout.sheet.rows, 0
    rows = [row for row in all_rows if cell(row, columns.get("counted")).lower() != "false"]
    if len(rows) < len(all_rows):
        notes.append(f"Left out {counted(len(all_rows) - len(rows), 'row')} marked as not counted.")
    naming = columns.get("rater" if layout.kind == IN_ROWS else "item")
    for row in rows:
        name = normalize("NFKC", cell(row, naming))
        rater = cell(row, columns["rater"]) if layout.kind == LONG else ""
        if row is rows[-1] and header_key(name) in _TOTALS and layout.kind == LONG and not rater:
            notes.append(f"{row.place}: left out, as it is headed {name!r}.")
            continue
        units = {unit: text for f, unit in _UNITS.items() if (text := cell(row, columns.get(f)))}
        if layout.kind == LONG:
            if not (name and rater):
                raise DisqError(f"{row.place}: the {'rater' if name else 'item'} is empty.")
            yield GivenRating(row, name, rater, cell(row, columns["label"]), units)
        elif layout.kind == COUNTS:
            labels = []
            for header in layout.grid:
                count = _count(row, header)
                total += count
                if total > MOST_COUNTED:
                    raise DisqError(f"{row.place}: the counts add up to over {MOST_COUNTED:,}.")
                labels += [header] * count
            for number, label in enumerate(labels):
                yield GivenRating(row, name or row.place, str(number), label, units)
        else:
            name = name or row.place
            for header in layout.grid:
                item, rater = (name, header) if layout.kind == WIDE else (header, name)
                yield GivenRating(row, item, rater, cell(row, header), units)


def _count(row: Row, header: str) -> int:
    count = as_number(text := cell(row, header) or "0")
    if count is None or count < 0 or not count.is_integer():
        raise DisqError(f"{row.place}: {header} must count raters, and {text[:40]!r} does not.")
    return int(count)


def _of_raters(
    name: str, ratings: Sequence[GivenRating], wanted: Sequence[str], notes: list[str]
) -> list[GivenRating]:
    """Each rater goes by the first spelling of their name."""
    first: dict[str, str] = {}
    spelt = dict.fromkeys(rating.rater for rating in ratings)
    names = {rater: first.setdefault(name_key(rater), rater) for rater in spelt}
    notes += [
        f"{spelled!r} is read as the rater {name!r}."
        for spelled, name in names.items()
        if spelled != name
    ]
    if unknown := [rater for rater in wanted if name_key(rater) not in first]:
        raise DisqError(f"{name}: it has no rater {unknown[0]!r}.")
    kept = {first[name_key(rater)] for rater in wanted} or set(first.values())
    return [r._replace(rater=names[r.rater]) for r in ratings if names[r.rater] in kept]


def _items(
    ratings: Sequence[GivenRating], values: dict[str, Hashable], notes: list[str]
) -> dict[Hashable, RatedItem]:
    homes = {(r.item, r.units["documents"]) for r in ratings if "documents" in r.units}
    restarts = max(Counter(item for item, _ in homes).values(), default=0) > 1
    if restarts:
        notes.append("The same item names come in several documents, and are kept apart.")
    labels: dict[Hashable, dict[str, Hashable]] = defaultdict(dict)
    units: dict[Hashable, Mapping[str, str]] = {}
    for row, item, rater, text, item_units in ratings:
        key = (item, item_units.get("documents")) if restarts else item
        if labels[key].setdefault(rater, values[text]) != values[text]:
            raise DisqError(
                f"{row.place}: {rater!r} has two different labels for the item {item!r}."
            )
        units[key] = item_units
    return {key: RatedItem(labels=by_rater, units=units[key]) for key, by_rater in labels.items()}
