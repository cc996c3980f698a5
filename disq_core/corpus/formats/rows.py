"""Pairs or anchor questions, one a row, with the events that our own exports give them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from disq_core.corpus.article import ARTICLE_SENTENCES, AnchorQuestion, anchored_question
from disq_core.corpus.cells import read_cells
from disq_core.corpus.formats.collector import Collector
from disq_core.corpus.formats.columns import pair_columns, question_columns
from disq_core.corpus.formats.srl import parse_prediction, srl_events
from disq_core.corpus.pair import Event, Pair, Range
from disq_core.corpus.senses import SENSES, full_sense, read_votes
from disq_core.errors import DisqError
from disq_core.files.cells import display, field_text, other_cells
from disq_core.files.content import Content
from disq_core.files.headers import header_key, recognise
from disq_core.files.json_values import embedded_json
from disq_core.files.sheets import Sheet

_EVENT_HEADERS = {field: (field,) for field in ("events", "salient", "srl1", "srl2")}
_KEYS = ("id", "side", "text", "ranges", "predicate")
_DEEPEST = 1000


def read(sheet: Sheet, content: Content, collector: Collector) -> None:
    collector.notes += sheet.notes
    chosen = collector.options.columns
    columns = questions = question_columns(sheet.headers, chosen)
    if sheet.headers and not questions:
        columns = recognise(sheet.headers, _EVENT_HEADERS)
        columns |= pair_columns(content.name, sheet.headers, chosen)
    if {"run", "answers", "events"} <= set(sheet.headers):
        collector.notes.append(
            f"{content.name}: only the pairs were taken, and no answers. To import a run, give its "
            "JSON Lines as they were exported, with no files beside them but other runs."
        )
    if questions:
        columns |= recognise(sheet.headers, {ARTICLE_SENTENCES: [header_key(ARTICLE_SENTENCES)]})
        _read_articles(sheet, columns, collector)
    for number, row in enumerate(sheet.rows, 1):
        if row.fault:
            collector.reject(row.place, row.fault)
            continue
        spare_id = f"{content.stem}-{number}"
        with collector.row(row.place):
            if questions:
                collector.add_question(
                    _question(row.cells, columns, collector), row.place, spare_id
                )
            else:
                collector.add_pair(_pair(row.cells, columns), row.place, spare_id)


def _read_articles(sheet: Sheet, columns: Mapping[str, str], collector: Collector) -> None:
    """Before any question, as the rows may have been sorted."""
    for row in sheet.rows:
        if cell := ARTICLE_SENTENCES in columns and row.cells.get(columns[ARTICLE_SENTENCES]):
            with collector.row(row.place):
                if not isinstance(sentences := embedded_json(cell), list):
                    raise DisqError(f"{ARTICLE_SENTENCES} must be a JSON list of sentences")
                name = field_text(row.cells.get(columns["article"]), "article")
                collector.add_article(name, sentences)


def _pair(cells: Mapping[str, Any], columns: Mapping[str, str]) -> Pair:
    fields = {field: cells.get(header) for field, header in columns.items()}
    nested = {field: embedded_json(fields.get(field)) for field in _EVENT_HEADERS}
    # A column of the user's own that has one of these names is kept like any other.
    foreign = {field for field, value in nested.items() if value and not _is_ours(field, value)}
    nested = {field: value for field, value in nested.items() if value and field not in foreign}
    used = {header for field, header in columns.items() if field not in foreign}
    if {"meta", "events"} <= cells.keys():
        # In the export of a run, these belong to the run and not to the pair.
        used |= {"answers", "reading", "top_relation", "people_relation", "outcome", "fitted"}
        if "answers" in cells:
            used |= {"run", "refusal", "events_left_out", "whole_matrix", "matrix", "control_pair"}
    meta = other_cells(cells, used)
    if votes := read_votes(meta):
        meta["votes"] = votes
    sentences = (display(fields["sentence1"]), display(fields["sentence2"]))
    header = next((name for name in meta if header_key(name) == "cells"), "cells")
    if gold := read_cells(meta.get(header), sentences):
        del meta[header]
        meta["cells"] = gold
    sense, *other_senses = _senses(fields.get("sense"))
    if other_senses:
        meta["other_senses"] = other_senses
    pair = Pair(
        id=field_text(fields.get("id"), "id"),
        sentence1=field_text(fields["sentence1"], "sentence1"),
        sentence2=field_text(fields["sentence2"], "sentence2"),
        sense=sense,
        doc=field_text(fields.get("doc"), "doc") or None,
        meta=meta,
    )
    events = parse_events(nested.get("events", []), (fields["sentence1"], fields["sentence2"]))
    for side in (1, 2):
        if f"srl{side}" in nested and all(event.side != side for event in events):
            events += srl_events(pair.sentence(side), side, parse_prediction(nested[f"srl{side}"]))
    if not events:
        return pair
    return replace(pair, events=events, salient=parse_salient(nested.get("salient", []), events))


def _is_ours(field: str, value: Any) -> bool:
    if field == "events":
        return isinstance(value, list) and isinstance(value[0], dict) and "ranges" in value[0]
    return field != "salient" or isinstance(value, list)


def _senses(value: Any) -> list[str | None]:
    """A relation can have two senses, as a list or as "a; b". The first is the pair's."""
    if isinstance(value, list):
        return [full_sense(field_text(part, "sense")) for part in value] or [None]
    label = field_text(value, "sense")
    parts = [full_sense(part) for part in label.replace("|", ";").split(";")]
    return parts if all(part in SENSES for part in parts) else [full_sense(label)]


def _question(
    cells: Mapping[str, Any], columns: Mapping[str, str], collector: Collector
) -> AnchorQuestion:
    fields = {field: cells[h] for field, h in columns.items() if cells.get(h) not in (None, "")}
    question = anchored_question(
        id=field_text(fields.get("id"), "id"),
        article=field_text(fields.get("article"), "article"),
        text=field_text(fields.get("question"), "question"),
        anchor=fields.get("anchor"),
        answers=embedded_json(fields.get("answers")),
        meta=other_cells(cells, columns.values()),
        articles=collector.articles,
    )
    return replace(question, fault=field_text(fields.get("fault"), "fault") or question.fault)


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
        depth, episodic = record.get("depth", 0), record.get("episodic", True)
        if depth not in range(_DEEPEST + 1) or not isinstance(episodic, bool):
            raise DisqError(
                f"event {name} needs a depth from 0 to {_DEEPEST}, and true or false as episodic"
            )
        side = int(record["side"])
        sentence = display(sentences[side - 1])
        events[name] = Event(
            id=name,
            side=side,
            text=field_text(record["text"], "an event's text"),
            ranges=tuple(_range(value, sentence, name) for value in record["ranges"]),
            predicate=_range(record["predicate"], sentence, name),
            depth=int(depth),
            episodic=episodic,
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
