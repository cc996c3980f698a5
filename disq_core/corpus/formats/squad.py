"""SQuAD (Rajpurkar et al. 2016, 2018) and QuAC (Choi et al. 2018), as anchor questions.

Neither has anchors. An article opens with its title, and a question is anchored in the sentence
before its paragraph. Its answers are the sentences in which the answer spans start.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from disq_core.corpus.article import IMPOSSIBLE, Article, anchored_question, article_id
from disq_core.corpus.formats.collector import Collector
from disq_core.english import split_sentences
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.content import Content

DOCUMENT = "document"
"""The key of a question's `meta` that names the longer text which its article is a part of."""
PARAGRAPHS_JOINED = 5

_NO_ANSWER = "CANNOTANSWER"


@dataclass(frozen=True)
class _Paragraph:
    context: str
    sentences: list[str]
    qas: list[Any]

    def sentence_of(self, answer: Any) -> int:
        """Counted from 1. The splitter evens out white space, so other characters are counted."""
        if not isinstance(answer, dict):
            raise DisqError("each answer needs `text` and `answer_start`")
        text, start = field_text(answer.get("text"), "an answer"), answer.get("answer_start")
        if type(start) is not int or not self.context[max(start, 0) :].lstrip().startswith(text):
            if not text or self.context.count(text) != 1:
                raise DisqError(f"the answer {text[:40]!r} is not at its `answer_start`")
            start = self.context.index(text)
        ends = list(accumulate(len("".join(sentence.split())) for sentence in self.sentences))
        return bisect_right(ends, len("".join(self.context[: max(start, 0)].split()))) + 1


def recognises(content: Content) -> bool:
    return bool(_first_paragraph(content))


def is_quac(content: Content) -> bool:
    return str(_first_paragraph(content).get("context")).endswith(_NO_ANSWER)


def _entries(value: Any) -> Any:
    return value.get("data", [value]) if isinstance(value, dict) else None


def _first_paragraph(content: Content) -> dict[str, Any]:
    match _entries(content.first_object):
        case [{"paragraphs": [{"context": _} as paragraph, *_]}, *_]:
            return dict(paragraph)
    return {}


def read(content: Content, collector: Collector) -> None:
    for record in content.records:
        entries = _entries(record.value)
        if record.fault or not isinstance(entries, list):
            collector.reject(content.place(record.line), record.fault or "`data` must be a list")
            continue
        for number, entry in enumerate(entries, 1):
            place = f"{content.place(record.line)}, entry {number}"
            with collector.row(place):
                _read_entry(entry, content.stem, place, collector)


def _read_entry(entry: Any, stem: str, place: str, collector: Collector) -> None:
    paragraphs = list(_paragraphs(entry))
    title = field_text(entry.get("title"), "title")
    section = field_text(entry.get("section_title"), "section_title")
    heading = ": ".join(filter(None, [title.replace("_", " "), section])) or "Untitled"
    for start in range(0, len(paragraphs), PARAGRAPHS_JOINED):
        joined = paragraphs[start : start + PARAGRAPHS_JOINED]
        name = _free_id(title or stem, collector)
        sentences = (heading, *(s for paragraph in joined for s in paragraph.sentences))
        collector.articles[name], anchor = Article(id=name, sentences=sentences), 1
        for offset, paragraph in enumerate(joined, start + 1):
            for number, row in enumerate(paragraph.qas, 1):
                where = f"{place}, paragraph {offset}, question {number}"
                with collector.row(where):
                    answers = [anchor + n for n in _answers(row, paragraph)]
                    question = anchored_question(
                        id=field_text(row.get("id"), "id"),
                        article=name,
                        text=field_text(row.get("question"), "question"),
                        anchor=anchor,
                        answers=answers,
                        meta={IMPOSSIBLE: not answers, DOCUMENT: title or name},
                        articles=collector.articles,
                    )
                    collector.add_question(question, where, f"{name}-{offset}-{number}")
            anchor += len(paragraph.sentences)


def _paragraphs(entry: Any) -> Iterator[_Paragraph]:
    if not isinstance(entry, dict) or not isinstance(entry.get("paragraphs"), list):
        raise DisqError("each entry of `data` needs a list `paragraphs`")
    for paragraph in entry["paragraphs"]:
        match paragraph:
            case {"context": str(context), "qas": list(qas)}:
                context = context.removesuffix(_NO_ANSWER)
                yield _Paragraph(context, split_sentences(context), qas)
            case _:
                raise DisqError("each paragraph needs a text `context` and a list `qas`")


def _answers(row: Any, paragraph: _Paragraph) -> list[int]:
    if not isinstance(row, dict) or not isinstance(row.get("answers"), list):
        raise DisqError("each of `qas` needs a `question` and a list `answers`")
    # QuAC's `orig_answer` is the one given in the dialogue; its other answers came later.
    if row.get(IMPOSSIBLE) is True or _says_none(row.get("orig_answer")):
        return []
    return sorted({paragraph.sentence_of(a) for a in row["answers"] if not _says_none(a)})


def _says_none(answer: Any) -> bool:
    return isinstance(answer, dict) and answer.get("text") == _NO_ANSWER


def _free_id(title: str, collector: Collector) -> str:
    """Ids name files in an export, so they keep only a title's letters and digits."""
    name = article_id(re.sub(r"\W+", "_", title).strip("_")[:80] or "article")
    free, part = name, 1
    while free in collector.articles:
        part += 1
        free = f"{name}-{part}"
    return free
