"""Gold cells: which relation holds between two spans of a pair.

Those of an imported file are in the pair's `meta`, and those that were set here in its `marks`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any, NamedTuple

from disq_core.corpus.pair import Event, Pair, Range
from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.json_values import embedded_json

CELL_RELATIONS = (
    "reason", "result", "before", "after", "during", "contrast", "similar", "example", "general",
    "denial", "denied", "detail", "summary", "alternative", "replaced", "same-situation", "none",
)  # fmt: skip
OWNER = "the owner"
"""The source of gold that was set on the heatmap."""
STUDY = "the study "
"""With a study's name after it, the source of gold that its labels gave."""
CORRECTION = "a correction"
"""The source of a mark that is no gold: it says that a corrected event has another predicate."""
CellPlace = tuple[str, str]
"""The ids of an event of sentence 1 and of one of sentence 2."""


class GoldCell(NamedTuple):
    """`span2`, in sentence 2, is the `relation` of `span1`, in sentence 1.

    A label speaks of one relation, which `holds` or does not, and leaves the others unknown. With
    `holds` None, the cell has this relation and no other that the gold does not list.
    """

    span1: Range
    span2: Range
    relation: str
    holds: bool | None = None
    source: str = ""
    model_labelled: bool = False

    @classmethod
    def of(cls, record: Mapping[str, Any]) -> "GoldCell":
        return cls(
            span1=tuple(record["span1"]),
            span2=tuple(record["span2"]),
            relation=record["relation"],
            holds=record.get("holds"),
            source=display(record.get("source")),
            model_labelled=record.get("model_labelled") is True,
        )

    def record(self) -> dict[str, Any]:
        record = self._asdict() | {"span1": list(self.span1), "span2": list(self.span2)}
        return {key: value for key, value in record.items() if value is not None}

    @property
    def text(self) -> str:
        if self.holds is False:
            return f"not {self.relation}"
        return "no relation" if self.relation == "none" else self.relation

    @property
    def origin(self) -> str:
        source = self.source or "the imported file"
        return f"{source} (model-labelled)" if self.model_labelled else source

    def places(self, events: Sequence[Event]) -> list[CellPlace]:
        first = _events_at(self.span1, [event for event in events if event.side == 1])
        second = _events_at(self.span2, [event for event in events if event.side == 2])
        return list(product(first, second))


def _events_at(span: Range, events: Sequence[Event]) -> list[str]:
    """Those whose predicate the span is, or else overlaps."""
    start, end = span
    exact = [event.id for event in events if event.predicate == span]
    return exact or [e.id for e in events if e.predicate[0] < end and start < e.predicate[1]]


def read_cells(given: Any, sentences: Sequence[str]) -> list[dict[str, Any]]:
    """As they are stored: with ranges in the trimmed sentences, and any keys of the user's own.

    Empty for a column of that name which speaks of no spans, as that is the user's own.
    """
    if "span1" not in str(given) and "span2" not in str(given):
        return []
    if not isinstance(records := embedded_json(given), list):
        raise DisqError("cells must be a JSON list of objects with span1, span2 and relation")
    cells = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict) or not record.keys() >= {"span1", "span2", "relation"}:
            raise DisqError(f"cell {number} needs span1, span2 and relation")
        if (relation := display(record["relation"]).strip().lower()) not in CELL_RELATIONS:
            raise DisqError(
                f"cell {number} has the relation {relation[:40]!r}, which is none of "
                f"{', '.join(CELL_RELATIONS)}"
            )
        for key in ("holds", "model_labelled"):
            if not isinstance(record.get(key), bool | None):
                raise DisqError(f"{key} of cell {number} must be true or false, without quotes")
        if relation == "none" and record.get("holds") is not None:
            raise DisqError(f"cell {number} has `holds`, which needs a relation other than none")
        spans = {
            key: _span(record[key], sentence, f"{key} of cell {number}")
            for key, sentence in zip(("span1", "span2"), sentences, strict=True)
        }
        cells.append(record | spans | {"relation": relation})
    return cells


def _span(value: Any, sentence: str, name: str) -> list[int]:
    margin, length = len(sentence) - len(sentence.lstrip()), len(sentence.strip())
    match value:
        case [int(start), int(end)] if 0 <= start < end <= len(sentence):
            start, end = max(0, start - margin), min(length, end - margin)
            if start < end:
                return [start, end]
    raise DisqError(f"{display(value)[:40]}, the {name}, is not a range in its sentence")


def imported_records(pair: Pair) -> list[dict[str, Any]]:
    """An import refuses faulty cells, so any that are stored are a column of the user's own."""
    try:
        return read_cells(pair.meta.get("cells"), (pair.sentence1, pair.sentence2))
    except DisqError:
        return []


def _gold(pair: Pair) -> list[tuple[GoldCell, Mapping[str, Any]]]:
    """The file's and those that were set here, less the overruled ones. The weightiest are last."""
    records = [*imported_records(pair), *(m for m in pair.marks if m["source"] != CORRECTION)]
    for move in (mark for mark in pair.marks if mark["source"] == CORRECTION):
        records = moved(records, move)
    cells = list(map(GoldCell.of, records))
    by_cell, by_spans = dict(zip(cells, records, strict=True)), defaultdict(list)
    for cell in cells:
        by_spans[cell.span1, cell.span2].append(cell)
    return [(cell, by_cell[cell]) for alike in by_spans.values() for cell in _standing(alike)]


def gold_records(pair: Pair) -> list[Mapping[str, Any]]:
    return [record for _, record in _gold(pair)]


def moved(records: Sequence[Mapping[str, Any]], move: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """With a corrected event's new predicate in place of its old one."""
    span = move["span"]
    return [{**r, span: move["to"]} if r.get(span) == move["from"] else r for r in records]


def _standing(cells: Sequence[GoldCell]) -> list[GoldCell]:
    """Of one cell's gold, oldest first: what is not overruled, with the weightiest last.

    The owner's last whole mark stands alone, with what they added to it. One with no relation
    withdraws their marks. A label replaces an earlier label of the same relation, but a model's
    never replaces a person's.
    """
    of_owner: list[GoldCell] = []
    for cell in (cell for cell in cells if cell.source == OWNER):
        if cell.holds is None:
            of_owner = [cell] if cell.relation else []
        elif all(cell.relation != earlier.relation for earlier in of_owner):
            of_owner.append(cell)
    if of_owner and of_owner[0].holds is None:
        return of_owner
    others = [cell for cell in cells if cell.source != OWNER]
    others.sort(key=lambda cell: not cell.model_labelled)
    others += of_owner
    last_labels = {cell.relation: cell for cell in others if cell.holds is not None}
    return [cell for cell in others if cell.holds is None or cell is last_labels[cell.relation]]


def gold_cells(pair: Pair) -> list[GoldCell]:
    return [cell for cell, _ in _gold(pair)]


def gold_by_place(pair: Pair, events: Sequence[Event]) -> dict[CellPlace, list[GoldCell]]:
    """Spans that differ can stand for the same events, so a cell may be overruled here too."""
    by_place = defaultdict(list)
    for cell in gold_cells(pair):
        for place in cell.places(events):
            by_place[place].append(cell)
    return {place: _standing(cells) for place, cells in by_place.items()}


def gold_holds(cells: Sequence[GoldCell], relation: str) -> bool | None:
    """Whether a place with this gold has the relation. None where the gold does not say."""
    listed = {cell.relation for cell in cells if cell.holds is None}
    for cell in reversed(cells):
        if cell.holds is None:
            return relation in listed
        if cell.relation == relation:
            return cell.holds
    return None
