"""An anchor question from the fields of a row, with what is wrong with it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from disq_core.corpus.article import AnchorQuestion, Article, article_id, letters_of
from disq_core.files.cells import display

# Keys of `meta`. Ids that cannot be read are kept under DCQA's names, to be exported as they came.
ANCHOR = "AnchorSentenceID"
ANSWER = "AnswerSentenceID"
IMPOSSIBLE = "is_impossible"
MARKED_SENTENCE = "marked_sentence"

SENTENCES = "sentences"
"""Beside an article's questions in the JSON that we export."""
ARTICLE_SENTENCES = "article_sentences"
"""In the first row of each article, in a table of questions that we export."""

_SPAN = re.compile(r"<[^<>]*>")
_ID = re.compile(r"(\d{1,9})(?:\.0)?")


def split_marked(text: str, *, anchored: bool) -> tuple[str, str | None]:
    """INQUISITIVE puts the sentence that was asked about after its question."""
    question, _, sentence = text.partition(" | ")
    if sentence and (_SPAN.search(sentence) or not anchored):
        return question.strip(), sentence.strip()
    return text, None


def anchored_question(
    *,
    id: str,
    article: str,
    text: str,
    anchor: Any,
    answers: Any,
    meta: Mapping[str, Any],
    articles: Mapping[str, Article],
) -> AnchorQuestion:
    """`anchor` and `answers` are as the file has them, and None where it has none."""
    meta = dict(meta)
    anchors, answer_ids = _sentence_ids(anchor), _sentence_ids(answers)
    if anchors is None or len(anchors) > 1:
        meta[ANCHOR], anchors = anchor, ()
    if answer_ids is None:
        meta[ANSWER], answer_ids = answers, ()
    known = articles.get(article_id(article))
    question = AnchorQuestion(
        id=id,
        article=article_id(article),
        text=text,
        anchor=anchors[0] if anchors else _find_sentence(meta.get(MARKED_SENTENCE), known),
        answers=answer_ids,
        meta=meta,
    )
    return replace(question, fault=find_fault(question, known))


def _sentence_ids(value: Any) -> tuple[int, ...] | None:
    """Reads 5, "5", "5,6,7" and [5, 6, 7]."""
    if value is None or value == []:
        return ()
    parts = re.split(r"[,;\s]+", display(value).strip("[] ,").replace('"', ""))
    ids = [int(match[1]) for part in parts if (match := _ID.fullmatch(part))]
    return tuple(ids) if len(ids) == len(parts) and min(ids) > 0 else None


def _find_sentence(marked: Any, article: Article | None) -> int | None:
    """INQUISITIVE quotes the anchor, tokenised, in place of its number."""
    if article is None or not isinstance(marked, str):
        return None
    letters, spelled = letters_of(marked), list(map(letters_of, article.sentences))
    return spelled.index(letters) + 1 if letters in spelled else None


def find_fault(question: AnchorQuestion, article: Article | None) -> str | None:
    meta, anchor, answers = question.meta, question.anchor, question.answers
    if ANCHOR in meta:
        return f"the anchor {display(meta[ANCHOR])!r} is not a sentence number"
    if ANSWER in meta:
        return f"the answer {display(meta[ANSWER])!r} is not a sentence number"
    if anchor is None and MARKED_SENTENCE not in meta:
        return "it has no anchor"
    if meta.get(IMPOSSIBLE) is False and not answers:
        return "it is marked answerable, but has no answer"
    if anchor and answers and min(answers) <= anchor:
        return f"the answer ({min(answers)}) is not after the anchor ({anchor})"
    last = max((anchor or 0, *answers))
    if article and last > len(article.sentences):
        return f"sentence {last} is past the article's end ({len(article.sentences)})"
    return None


def gold_answers(question: AnchorQuestion) -> tuple[int, ...] | None:
    """Empty where the article has no answer, and None where nobody has said."""
    return question.answers if question.answers or question.meta.get(IMPOSSIBLE) is True else None
