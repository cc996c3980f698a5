"""DCQA's JSON (Ko et al. 2022), and its INQUISITIVE test set."""

from typing import Any

from disq_core.corpus.article import (
    ANCHOR,
    ANSWER,
    IMPOSSIBLE,
    MARKED_SENTENCE,
    SENTENCES,
    AnchorQuestion,
    anchored_question,
    split_marked,
)
from disq_core.corpus.formats.collector import Collector
from disq_core.errors import DisqError
from disq_core.files.cells import display, field_text
from disq_core.files.content import Content

_FLAGS = {"true": True, "1": True, "false": False, "0": False}


def recognises(content: Content) -> bool:
    first = content.first_object
    return isinstance(first.get("Article"), list) or first.keys() >= {"qas", "ArticleID"}


def read(content: Content, collector: Collector) -> None:
    for record in content.records:
        value = record.value
        articles = value.get("Article", [value]) if isinstance(value, dict) else None
        if record.fault or not isinstance(articles, list):
            collector.reject(content.place(record.line), record.fault or "`Article` must be a list")
            continue
        for article in articles:
            with collector.row(content.place(record.line)):
                _read_article(article, content.place(record.line), collector)


def _read_article(article: Any, line: str, collector: Collector) -> None:
    if not isinstance(article, dict) or not isinstance(article.get("qas"), list):
        raise DisqError("each article needs an `ArticleID` and a list `qas`")
    name = field_text(article.get("ArticleID"), "ArticleID")
    if isinstance(article.get(SENTENCES), list):
        collector.add_article(name, article[SENTENCES])
    for number, row in enumerate(article["qas"], 1):
        place = f"{line}, article {name}, question {number}"
        with collector.row(place):
            collector.add_question(_question(row, name, collector), place, f"{name}-{number}")


def _question(row: Any, article: str, collector: Collector) -> AnchorQuestion:
    if not isinstance(row, dict):
        raise DisqError("each of `qas` must be an object")
    meta = dict(row)
    text = field_text(meta.pop("Question", None), "Question")
    if MARKED_SENTENCE not in row:
        text, meta[MARKED_SENTENCE] = split_marked(text, anchored=ANCHOR in row)
    if meta[MARKED_SENTENCE] is None:
        del meta[MARKED_SENTENCE]
    if IMPOSSIBLE in meta:
        meta[IMPOSSIBLE] = _FLAGS.get(display(meta[IMPOSSIBLE]).lower(), meta[IMPOSSIBLE])
    return anchored_question(
        id=field_text(meta.pop("QuestionID", None), "QuestionID"),
        article=article,
        text=text,
        anchor=meta.pop(ANCHOR, None),
        answers=meta.pop(ANSWER, None),
        meta=meta,
        articles=collector.articles,
    )
