"""The finder that needs no training: a search reranker, weighed with distance and length.

A sentence's weight is the product of three things:

    distance ** -FALL  ×  its words  ×  (1 + the odds that it is relevant to the question)

An answer is more often near than far, and is as likely to start at one word as at another. Odds
from a search reranker are tiny for most sentences, so they count only where it is sure.
"""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, softmax
from transformers import AutoModelForSequenceClassification

from disq_core.corpus.article import FALL
from disq_core.dcqa.finder.task import Prediction, Problem, ranking
from disq_core.models.runtime.pretrained import Encoder

NEAREST = 10
READ = 20

_WORD = re.compile(r"\w+(?:['’]\w+)*")


def shortlist(problem: Problem) -> list[int]:
    """What the reranker reads: the nearest, and those with most of the question's rare words."""
    candidates = problem.candidates
    nearest = list(candidates[:NEAREST]) if problem.anchor else []
    asked = set(_WORD.findall(problem.question.casefold()))
    shared = {
        n: asked.intersection(_WORD.findall(problem.sentence(n).casefold())) for n in candidates
    }
    rarity = {
        word: math.log(len(shared) / spread)
        for word in asked
        if (spread := sum(word in words for words in shared.values()))
    }
    later = sorted(
        candidates[len(nearest) :], key=lambda n: -math.fsum(map(rarity.__getitem__, shared[n]))
    )
    return (nearest + later)[:READ]


def factors(problem: Problem, relevance: Mapping[int, float]) -> NDArray[np.float64]:
    """A row for each candidate, with the logarithm of each of its three factors.

    `relevance` has the log-odds of the sentences that were read.
    """
    return np.array(
        [
            (
                -FALL * math.log(number - problem.anchor) if problem.anchor else 0,
                math.log(max(1, len(_WORD.findall(problem.sentence(number))))),
                np.logaddexp(0, relevance.get(number, -math.inf)),
            )
            for number in problem.candidates
        ]
    )


def weigh(problem: Problem, relevance: Mapping[int, float]) -> Prediction:
    logs = factors(problem, relevance).sum(axis=1)
    shares = dict(zip(problem.candidates, softmax(logs), strict=True))
    return Prediction(ranked=ranking(shares), confidence=float(logsumexp(logs)))


class RerankerFinder(Encoder):
    auto_class = AutoModelForSequenceClassification
    family = "reranker"

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        return list(map(weigh, problems, self.relevance(problems)))

    def relevance(self, problems: Sequence[Problem]) -> list[dict[int, float]]:
        """The log-odds of each problem's shortlisted sentences."""
        if not problems:
            return []
        lists = [shortlist(problem) for problem in problems]
        questions: list[str] = []
        sentences: list[str] = []
        for problem, numbers in zip(problems, lists, strict=True):
            questions += [problem.question] * len(numbers)
            sentences += map(problem.sentence, numbers)
        rows = self._rows(
            questions,
            sentences,
            truncation=True,
            max_length=self._longest,
            split_special_tokens=True,
        )
        logits = iter(self._results(rows)[:, 0].tolist())
        return [{number: next(logits) for number in numbers} for numbers in lists]
