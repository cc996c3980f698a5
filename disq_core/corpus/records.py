"""Pairs, questions and articles as exports have them, which the readers read back unchanged."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

from disq_core.corpus.article import (
    ANCHOR,
    ANSWER,
    ARTICLE_SENTENCES,
    IMPOSSIBLE,
    MARKED_SENTENCE,
    SENTENCES,
    AnchorQuestion,
    Article,
    split_marked,
)
from disq_core.corpus.cells import gold_records, imported_records
from disq_core.corpus.pair import Event, Pair
from disq_core.corpus.senses import people_votes
from disq_core.files.writing import zipped


def pair_record(pair: Pair) -> dict[str, Any]:
    meta = dict(pair.meta)
    record: dict[str, Any] = {
        "id": pair.id,
        "sentence1": pair.sentence1,
        "sentence2": pair.sentence2,
        "sense": pair.sense,
        "doc": pair.doc,
        "meta": meta,
    }
    if votes := people_votes(pair):
        record["votes"] = votes
    if cells := gold_records(pair):
        if "cells" in meta and not imported_records(pair):
            meta["own_cells"] = meta["cells"]
        record["cells"] = meta["cells"] = cells
    return record


def event_record(event: Event) -> dict[str, Any]:
    return {
        "id": event.id,
        "side": event.side,
        "text": event.text,
        "ranges": [list(span) for span in event.ranges],
        "predicate": list(event.predicate),
        "depth": event.depth,
        "episodic": event.episodic,
    }


def question_record(question: AnchorQuestion) -> dict[str, Any]:
    return {
        "id": question.id,
        "article": question.article,
        "question": question.text,
        "anchor": question.anchor,
        "answers": list(question.answers),
        "fault": question.fault,
        "meta": dict(question.meta),
    }


def question_records(
    questions: Iterable[AnchorQuestion], texts: Mapping[str, Article]
) -> list[dict[str, Any]]:
    """The first question on each article brings the sentences by which they all count."""
    unwritten, records = dict(texts), []
    for question in questions:
        record = question_record(question)
        if article := unwritten.pop(question.article, None):
            record[ARTICLE_SENTENCES] = article.sentences
        records.append(record)
    return records


def write_dcqa(
    questions: Iterable[AnchorQuestion], out: TextIO, texts: Mapping[str, Article]
) -> None:
    """Each article that is among `texts` has the sentences by which its questions count."""
    rows = defaultdict(list)
    for question in questions:
        rows[question.article].append(_dcqa_row(question))
    articles = [
        {"qas": qas, "ArticleID": name}
        | ({SENTENCES: texts[name].sentences} if name in texts else {})
        for name, qas in rows.items()
    ]
    json.dump([{"Article": [article]} for article in articles], out)


def articles_zip(articles: Iterable[Article]) -> bytes:
    """A file for each, numbered as DCQA stores them."""
    return zipped((f"{article.id}.txt", _numbered(article.sentences)) for article in articles)


def _numbered(sentences: Sequence[str]) -> str:
    return "".join(f"{n}\t{' '.join(s.split())}\n" for n, s in enumerate(sentences, 1))


def _dcqa_row(question: AnchorQuestion) -> dict[str, Any]:
    meta = dict(question.meta)
    marked = meta.pop(MARKED_SENTENCE, None)
    # DCQA has its one answer as a number; INQUISITIVE has its answers as text, such as "5,6,7".
    answers: int | str | None = ",".join(map(str, question.answers)) or None
    if len(question.answers) == 1 and not marked:
        answers = question.answers[0]
    text = f"{question.text} | {marked}" if marked else question.text
    if split_marked(text, anchored=question.anchor is not None or ANCHOR in meta) != (
        question.text,
        marked,
    ):
        text, meta[MARKED_SENTENCE] = question.text, marked
    row = {
        "Question": text,
        ANCHOR: meta.pop(ANCHOR, question.anchor),
        "QuestionID": question.id,
        IMPOSSIBLE: meta.pop(IMPOSSIBLE, None),
        ANSWER: meta.pop(ANSWER, answers),
    }
    stated = {key: value for key, value in row.items() if value is not None}
    return stated | {key: value for key, value in meta.items() if key not in row}
