"""Pretraining questions from ELI5 (Fan et al. 2019), each answered by a retrieved sentence.

This is section 6.2 of the DCQA paper.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import bm25s

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.formats.squad import DOCUMENT
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.limits import check_text
from disq_core.files.source import SourceFile

_LAYOUTS = (
    "Each record needs `question` and `answer`; or `input` and `output`, as in KILT; or `title` "
    "and `answers`, as in ELI5's own release."
)
Cosines = Callable[[Sequence[str], Sequence[str]], Sequence[float]]
"""Between each text of one list and the text at its place in the other."""


@dataclass(frozen=True)
class Explained:
    """`answer` is empty where nobody wrote one."""

    question: str
    answer: str


def read_explained(files: Sequence[SourceFile]) -> list[Explained]:
    """Of several answers, the first is taken: both releases put the best-rated first."""
    explained = []
    for content in map(Content, files):
        if not content.is_json:
            raise DisqError(f"{content.name}: this is not JSON or JSON Lines. {_LAYOUTS}")
        for record in content.records:
            try:
                if record.fault:
                    raise DisqError(record.fault)
                explained.append(_explained(record.value))
            except DisqError as error:
                raise DisqError(f"{content.place(record.line)}: {error}. {_LAYOUTS}") from error
    if not explained:
        raise DisqError(f"{files[0].name} holds no questions. {_LAYOUTS}")
    return explained


def _explained(record: Any) -> Explained:
    match record:
        case {"question": str(question), "answer": str(answer)}:
            answers = [answer]
        case {"input": str(question), "output": list(outputs)}:
            answers = [output.get("answer", "") for output in outputs if isinstance(output, dict)]
        case {"title": str(question), "answers": {"text": list(answers)}}:
            pass
        case _:
            raise DisqError("this is not a question with a written answer")
    question = " ".join(question.split())
    check_text("the question", question)
    return Explained(question, next((a for a in answers if isinstance(a, str) and a.strip()), ""))


def build_from_eli5(
    explained: Sequence[Explained],
    passages: Sequence[Article],
    cosines: Cosines,
    *,
    above: float,
    length: int,
    seed: int,
) -> Corpus:
    """ELI5 has no anchors, so each article opens with its passage's name, which is the anchor."""
    if not -1 <= above < 1:
        raise DisqError(f"The least cosine is from -1 to below 1, not {above}.")
    if length < 2:
        raise DisqError(f"An article needs 2 sentences or more, not {length}.")
    retrieved = _retrieve(explained, passages)
    alike = cosines(
        [passage.sentences[index] for passage, index in retrieved.values()],
        [explained[n].answer for n in retrieved],
    )
    questions, articles = [], []
    for (n, (passage, index)), cosine in zip(retrieved.items(), alike, strict=True):
        if cosine <= above:
            continue
        place = random.Random(f"{seed} {n}").randrange(length)
        start, name = max(0, index - place), f"eli5-{n + 1}"
        context = passage.sentences[start : index + length - place]
        articles.append(Article(id=name, sentences=(passage.id.replace("_", " "), *context)))
        questions.append(
            AnchorQuestion(
                id=name,
                article=name,
                text=explained[n].question,
                anchor=1,
                answers=(index - start + 2,),
                meta={DOCUMENT: passage.id, "cosine": round(cosine, 3)},
            )
        )
    if not questions:
        best = f" The best was {max(alike):.2f}." if alike else ""
        raise DisqError(
            f"No retrieved sentence has a cosine above {above} with its written answer.{best} "
            "Give passages on the questions' subjects."
        )
    note = (
        f"Synthetic: {len(questions):,} of {len(explained):,} questions, each answered by its best "
        f"BM25 sentence, whose cosine with the written answer is above {above} (seed {seed})."
    )
    return Corpus(
        format="built from eli5",
        questions=tuple(questions),
        articles=tuple(articles),
        notes=(note,),
    )


def _retrieve(
    explained: Sequence[Explained], passages: Sequence[Article]
) -> dict[int, tuple[Article, int]]:
    """For each question that shares a word with the passages, the best sentence's place."""
    places = [(passage, index) for passage in passages for index in range(len(passage.sentences))]
    options = {"stopwords": "en", "return_ids": False, "show_progress": False}
    sentences = bm25s.tokenize([passage.sentences[index] for passage, index in places], **options)
    if not any(sentences):
        raise DisqError("The passages hold no words to search.")
    search = bm25s.BM25()
    search.index(sentences, show_progress=False)
    best = {}
    for n, words in enumerate(
        bm25s.tokenize([f"{e.question} {e.answer}" for e in explained], **options)
    ):
        if words and explained[n].answer and (scores := search.get_scores(words)).max() > 0:
            best[n] = places[int(scores.argmax())]
    return best
