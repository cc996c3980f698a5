"""Articles and the questions anchored in them, as in DCQA (Ko et al. 2022)."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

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
BANDS = ("1", "2-4", "5+")
FALL = 1.46
"""The power law that best fits the distances of DCQA's training questions."""


@dataclass(frozen=True, kw_only=True)
class Article:
    """Sentences are numbered from 1: sentence n is `sentences[n - 1]`."""

    id: str
    sentences: tuple[str, ...]

    @property
    def text_hash(self) -> str:
        """The same under any id, spacing, punctuation or sentence split."""
        letters = letters_of("".join(self.sentences))
        return hashlib.sha256(letters.encode()).hexdigest()[:24]


@dataclass(frozen=True, kw_only=True)
class AnchorQuestion:
    """A question that arises at sentence `anchor`; any of `answers` is a gold answer.

    A row with a `fault` (such as an answer before its anchor) is kept, but enters no figure.
    """

    id: str
    article: str
    text: str
    anchor: int | None
    answers: tuple[int, ...] = ()
    fault: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)


def article_id(name: str) -> str:
    """DCQA pads the number in a file's name (0168.txt), but not in its questions (168)."""
    return name.lstrip("0") or "0" if name.isdecimal() else name


def letters_of(text: str) -> str:
    """The same under any case, spacing or punctuation."""
    return re.sub(r"\W", "", text).casefold()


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


@dataclass(frozen=True, kw_only=True)
class QuestionStats:
    """`count` and `answerable` (marked so, or with an answer) include the faulty rows, `skipped`.

    `distance` is in percent of the sound rows that have an anchor and an answer, as in the paper's
    Table 3. It is None if none do.
    """

    count: int
    skipped: int
    answerable: int
    distance: Mapping[str, float] | None


def distance_of(question: AnchorQuestion) -> int | None:
    """To the nearest answer; None for a faulty question, and for one with no anchor or answer."""
    if question.fault or not question.answers or question.anchor is None:
        return None
    return min(question.answers) - question.anchor


def distance_band(distance: int) -> str:
    if distance < 2:
        return "1"
    return "2-4" if distance < 5 else "5+"


def question_stats(questions: Iterable[AnchorQuestion]) -> QuestionStats:
    """A question with several answers counts at the nearest."""
    rows = list(questions)
    bands = Counter(distance_band(distance) for q in rows if (distance := distance_of(q)))
    return QuestionStats(
        count=len(rows),
        skipped=sum(bool(q.fault) for q in rows),
        answerable=sum(bool(q.answers) or q.meta.get(IMPOSSIBLE) is False for q in rows),
        distance={band: 100 * bands[band] / bands.total() for band in BANDS} if bands else None,
    )
