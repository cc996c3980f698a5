"""The relations of the CoNLL-2015 and 2016 shared tasks, as discourse parsers also write them."""

from typing import Any

from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.formats.pdtb import relation_pair
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.content import Content


def recognises(content: Content) -> bool:
    first = content.first_object
    return "DocID" in first and all(isinstance(first.get(key), dict) for key in ("Arg1", "Arg2"))


def read(content: Content, collector: Collector) -> None:
    for number, record in enumerate(content.records, 1):
        place = content.place(record.line)
        with collector.row(place):
            if record.fault or not isinstance(record.value, dict):
                raise DisqError(record.fault or "a relation must be a JSON object")
            collector.add_pair(_pair(record.value), place, f"{content.stem}-{number}")


def _pair(relation: dict[str, Any]) -> Pair:
    senses, connective = relation.get("Sense"), relation.get("Connective")
    doc, number = (field_text(relation.get(key), key) for key in ("DocID", "ID"))
    return relation_pair(
        _argument(relation, "Arg1"),
        _argument(relation, "Arg2"),
        # A parser may number each document's relations anew.
        id=f"{doc}-{number}" if number else "",
        doc=doc or None,
        relation_type=field_text(relation.get("Type"), "Type"),
        senses=[field_text(s, "Sense") for s in (senses if isinstance(senses, list) else [senses])],
        connective=field_text(
            connective.get("RawText") if isinstance(connective, dict) else connective, "Connective"
        ),
    )


def _argument(relation: dict[str, Any], key: str) -> tuple[int, str]:
    match relation.get(key):
        case {"RawText": str(text), "CharacterSpanList": [[int(start), _], *_]}:
            return start, text.strip()
    raise DisqError(f"{key} needs its `RawText`, and a `CharacterSpanList` to tell its place by")
