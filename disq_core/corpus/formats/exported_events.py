"""The `events` and `salient` of our own exports, checked against their sentences."""

from collections.abc import Sequence
from typing import Any

from disq_core.corpus.pair import Event, Range
from disq_core.errors import DisqError
from disq_core.files.cells import display, field_text

_KEYS = ("id", "side", "text", "ranges", "predicate")


def parse_events(records: Sequence[Any], sentences: Sequence[Any]) -> tuple[Event, ...]:
    """`sentences` are as the file has them; the ranges returned are in the trimmed ones."""
    events: dict[str, Event] = {}
    for record in records:
        if not isinstance(record, dict) or not all(record.get(key) for key in _KEYS):
            raise DisqError(f"each event needs all of {', '.join(_KEYS)}")
        name = field_text(record["id"], "an event's id")
        if name in events:
            raise DisqError(f"two events have the id {name!r}")
        if record["side"] not in (1, 2) or not isinstance(record["ranges"], list):
            raise DisqError(f"event {name} needs a side of 1 or 2, and a list of ranges")
        side = int(record["side"])
        sentence = display(sentences[side - 1])
        events[name] = Event(
            id=name,
            side=side,
            text=field_text(record["text"], "an event's text"),
            ranges=tuple(_range(value, sentence, name) for value in record["ranges"]),
            predicate=_range(record["predicate"], sentence, name),
        )
    return tuple(events.values())


def parse_salient(records: Sequence[Any], events: Sequence[Event]) -> tuple[tuple[str, str], ...]:
    sides = {event.id: event.side for event in events}
    for record in records:
        if not isinstance(record, list) or [sides.get(display(i)) for i in record] != [1, 2]:
            raise DisqError("each of `salient` must name an event of sentence 1, then one of 2")
    return tuple((display(first), display(second)) for first, second in records)


def _range(value: Any, sentence: str, name: str) -> Range:
    margin = len(sentence) - len(sentence.lstrip())
    match value:
        case [int(start), int(end)] if margin <= start < end <= len(sentence.rstrip()):
            return start - margin, end - margin
    raise DisqError(f"{display(value)[:40]} in event {name} is not a range in its sentence")
