"""The DiSQ benchmark (Miao et al. 2024): pairs with the event pairs that carry their sense.

Its arguments are in text order already ("When X" is `arg1`), so no sense is turned.
"""

from collections.abc import Iterator
from typing import Any

from disq_core.corpus.alignment import align_event, number_events
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.pair import Event, Pair
from disq_core.corpus.senses import full_sense
from disq_core.errors import DisqError
from disq_core.files.cells import field_text, other_cells
from disq_core.files.content import Content
from disq_core.files.limits import check_text

_KEYS = {"arg1", "arg2", "DR", "events"}


def recognises(content: Content) -> bool:
    first = content.first_object
    return any(isinstance(v, dict) and v.keys() >= _KEYS for v in (first, *first.values()))


def read(content: Content, collector: Collector) -> None:
    for number, (place, key, entry) in enumerate(_entries(content, collector), 1):
        with collector.row(place):
            collector.add_pair(_pair(key, entry), place, f"{content.stem}-{number}")


def _entries(content: Content, collector: Collector) -> Iterator[tuple[str, str, Any]]:
    for record in content.records:
        place = content.place(record.line)
        if record.fault:
            collector.reject(place, record.fault)
        elif isinstance(record.value, dict) and "arg1" not in record.value:
            for key, entry in record.value.items():
                yield f"{content.name}, entry {key!r}", key, entry
        else:
            yield place, "", record.value


def _pair(key: str, entry: Any) -> Pair:
    if not isinstance(entry, dict) or not entry.keys() >= _KEYS:
        raise DisqError(f"an entry of the DiSQ benchmark needs {', '.join(sorted(_KEYS))}")
    if not isinstance(entry["events"], list) or not all(
        isinstance(texts, list) and len(texts) == 2 for texts in entry["events"]
    ):
        raise DisqError("`events` must be a list of [event in arg1, event in arg2]")
    sentence1, sentence2 = (field_text(entry[arg], arg) for arg in ("arg1", "arg2"))
    salient = [[field_text(text, "an event") for text in texts] for texts in entry["events"]]
    first = _events(sentence1, 1, [texts[0] for texts in salient])
    second = _events(sentence2, 2, [texts[1] for texts in salient])
    meta = other_cells(entry, {*_KEYS, "Didx", "disctype"})
    if relation_type := field_text(entry.get("disctype"), "disctype"):
        meta["relation_type"] = relation_type.lower()
    return Pair(
        id=key.strip() or field_text(entry.get("Didx"), "Didx"),
        sentence1=sentence1,
        sentence2=sentence2,
        sense=full_sense(field_text(entry["DR"], "DR")),
        meta=meta,
        events=(*first.values(), *second.values()),
        salient=tuple((first[start].id, second[two].id) for start, two in salient),
    )


def _events(sentence: str, side: int, texts: list[str]) -> dict[str, Event]:
    """By their text, as an event can be in several salient pairs."""
    check_text(f"arg{side}", sentence)
    for text in texts:
        check_text("an event", text)
    events = (align_event(sentence, text, id="", side=side) for text in dict.fromkeys(texts))
    return {event.text: event for event in number_events(events)}
