"""Gold cells: which relation holds between two spans of a pair. They are kept in its `meta`."""

from collections.abc import Sequence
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


class GoldCell(NamedTuple):
    """`span2`, in sentence 2, is the `relation` of `span1`, in sentence 1."""

    span1: Range
    span2: Range
    relation: str

    def places(self, events: Sequence[Event]) -> list[tuple[str, str]]:
        """The ids of the events that it stands for: those whose predicate a span overlaps."""
        sides = (
            [
                e.id
                for e in events
                if e.side == side and e.predicate[0] < end and start < e.predicate[1]
            ]
            for side, (start, end) in enumerate((self.span1, self.span2), 1)
        )
        return [(first, second) for first, second in product(*sides)]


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
        if not isinstance(record, dict) or not record.keys() >= set(GoldCell._fields):
            raise DisqError(f"cell {number} needs span1, span2 and relation")
        if (relation := display(record["relation"]).strip().lower()) not in CELL_RELATIONS:
            raise DisqError(
                f"cell {number} has the relation {relation[:40]!r}, which is none of "
                f"{', '.join(CELL_RELATIONS)}"
            )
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


def gold_cells(pair: Pair) -> list[GoldCell]:
    """An import refuses faulty cells, so any that are stored are a column of the user's own."""
    try:
        records = read_cells(pair.meta.get("cells"), (pair.sentence1, pair.sentence2))
    except DisqError:
        return []
    return [GoldCell(tuple(r["span1"]), tuple(r["span2"]), r["relation"]) for r in records]
