"""What a finder is given and what it gives back, and the paper's baseline."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from disq_core.corpus.article import MARKED_SENTENCE, AnchorQuestion, Article, gold_answers
from disq_core.dcqa.material import CONDITIONS, FULL, Material
from disq_core.errors import DisqError
from disq_core.models.contract import Model, ModelInfo

RANKS_KEPT = 5

_MARKED = re.compile(r"<([^<>]*)>")
NEXT_SENTENCE = "next-sentence"


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A question as a finder sees it under one condition; it holds nothing of the gold.

    Sentences from `start` on are shown, and those from `first` on can be picked. `anchor` is None
    where it is not told. `span` is the highlighted range of the anchor's characters.
    """

    question: str
    sentences: tuple[str, ...]
    start: int
    first: int
    anchor: int | None
    span: tuple[int, int] | None = None

    @property
    def candidates(self) -> range:
        return range(self.first, len(self.sentences) + 1)

    def sentence(self, number: int) -> str:
        return self.sentences[number - 1]

    def anchor_parts(self) -> tuple[str, str, str]:
        """The anchor's text before, in and after the highlighted span."""
        text = self.sentence(self.anchor) if self.anchor else ""
        start, end = self.span or (len(text), len(text))
        return text[:start], text[start:end], text[end:]


@dataclass(frozen=True, kw_only=True)
class Case:
    """`gold` is empty where the article has no answer, and None where nobody has said."""

    question: AnchorQuestion
    article: Article
    problem: Problem
    gold: tuple[int, ...] | None

    @property
    def key(self) -> str:
        return question_key(self.article.sentences, self.question.anchor, self.question.text)


@dataclass(frozen=True, kw_only=True)
class Prediction:
    """`ranked` has the best sentences first, each with its probability if the finder gives one.

    `confidence` grows with the chance that there is an answer at all. `reply` is a generative
    model's own words, or why it could not be asked; `failed` marks one that names no candidate.
    `shortened` says that the article was too long for the model, which saw only part of it.
    """

    ranked: tuple[tuple[int, float | None], ...]
    confidence: float | None = None
    reply: str | None = None
    failed: bool = False
    shortened: bool = False

    @property
    def pick(self) -> int | None:
        return self.ranked[0][0] if self.ranked else None


class Finder(Model, Protocol):
    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        """One prediction for each problem, in order, whatever else is in the batch."""
        ...


def question_key(sentences: Sequence[str], anchor: int | None, question: str) -> str:
    """The same for one question on one text, in any dataset or study."""
    return hashlib.sha256(json.dumps([sentences, anchor, question]).encode()).hexdigest()[:24]


def ranking(probabilities: Mapping[int, float]) -> tuple[tuple[int, float], ...]:
    """A tie goes to the earlier sentence."""
    best = sorted(probabilities, key=lambda number: (-probabilities[number], number))
    return tuple((number, round(float(probabilities[number]), 5)) for number in best[:RANKS_KEPT])


def cases_of(material: Material, condition: str = FULL, cut: int | None = None) -> list[Case]:
    """With `cut`, each article ends at that sentence, and an answer after it is no answer.

    A question anchored at or after the cut has no sentence left to pick, and is left out.
    """
    if condition not in CONDITIONS:
        raise DisqError(f"The conditions are {', '.join(CONDITIONS)}, not {condition!r}.")
    if cut is not None and cut < 2:
        raise DisqError(f"An article can be cut at sentence 2 or later, not at {cut}.")
    cases = []
    for question in material.usable():
        article, anchor = material.texts[question.article], question.anchor or 0
        sentences = article.sentences[:cut]
        if anchor >= len(sentences):
            continue
        if gold := gold_answers(question):
            gold = tuple(number for number in gold if number <= len(sentences))
        problem = _problem(question, sentences, anchor, condition)
        cases.append(Case(question=question, article=article, problem=problem, gold=gold))
    if not cases:
        why = "without its articles" if not material.articles else "with no usable questions"
        raise DisqError(
            f"{material.name} has no question that can be answered: it was imported {why}"
            f"{f', or all are anchored after sentence {cut - 1}' if cut else ''}. Import anchor "
            "questions together with their articles (--articles)."
        )
    return cases


def _problem(
    question: AnchorQuestion, sentences: tuple[str, ...], anchor: int, condition: str
) -> Problem:
    whole = Problem(
        question=question.text,
        sentences=sentences,
        start=1,
        first=anchor + 1,
        anchor=anchor,
        span=highlighted(question, sentences[anchor - 1]),
    )
    return {
        FULL: whole,
        "no-context": replace(whole, start=anchor),
        "no-anchor": replace(whole, first=1, anchor=None, span=None),
        "neither": replace(whole, start=anchor + 1, anchor=None, span=None),
    }[condition]


def highlighted(question: AnchorQuestion, anchor: str) -> tuple[int, int] | None:
    """INQUISITIVE's copy of the anchor is tokenised, so its span is placed by counting letters."""
    marked = question.meta.get(MARKED_SENTENCE)
    match = _MARKED.search(marked) if isinstance(marked, str) else None
    if match is None:
        return None
    before, inside = (re.sub(r"\W", "", part) for part in (match.string[: match.start()], match[1]))
    places = [letter.start() for letter in re.finditer(r"\w", anchor)]
    letters = "".join(anchor[place] for place in places)
    at = len(before) if letters.startswith(inside, len(before)) else letters.find(inside)
    return (places[at], places[at + len(inside) - 1] + 1) if inside and at >= 0 else None


def mark_span(sentence: str, start: int, end: int) -> str:
    """As INQUISITIVE marks a span, which `highlighted` reads back."""
    text = sentence.replace("<", "‹").replace(">", "›")
    return f"{text[:start]}< {text[start:end]} >{text[end:]}"


class NextSentence:
    """Where the anchor is not told, it takes the first sentence that can be picked."""

    info = ModelInfo(name=NEXT_SENTENCE, family="rule", revision="1", dtype="none", device="cpu")

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        return [Prediction(ranked=((problem.first, None),)) for problem in problems]
