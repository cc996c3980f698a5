"""Saying that there is no answer, and the F1 of the whole pipeline (the paper's section 6.3)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from disq_core.dcqa.finder.task import Case, Prediction
from disq_core.statistics.bootstrap import Bootstrap
from disq_core.statistics.estimate import Estimate

SAID_SO = 0.5
"""The threshold for a model that abstains in words."""
FIGURES = {
    "answerable": "Questions with an answer",
    "answered": "Questions answered",
    "accuracy": "Right about whether there is an answer",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
}


def gated(predictions: Sequence[Prediction], gate: Sequence[Prediction]) -> list[Prediction]:
    """One model's sentences with another's confidence that there is an answer.

    A model that gives none has confidence 0 where it said "None", and else 1.
    """
    return [
        replace(prediction, confidence=float(bool(other.ranked) or other.failed))
        if other.confidence is None
        else replace(prediction, confidence=other.confidence)
        for prediction, other in zip(predictions, gate, strict=True)
    ]


def answer_of(prediction: Prediction, threshold: float | None) -> int | None:
    confidence = prediction.confidence
    abstains = threshold is not None and confidence is not None and confidence < threshold
    return None if abstains else prediction.pick


def tune_threshold(cases: Sequence[Case], predictions: Sequence[Prediction]) -> float | None:
    """The threshold with the best F1, half-way between two confidences; of equals, the lowest.

    None if there is nothing to tune: no confidences, or not both kinds of question.
    """
    known = [(c, p) for c, p in zip(cases, predictions, strict=True) if c.gold is not None]
    rows = [(p.confidence, p.pick in (c.gold or ())) for c, p in known if p.confidence is not None]
    answerable = sum(bool(case.gold) for case, _ in known)
    if not rows or not 0 < answerable < len(known):
        return None
    confidences, hits = np.array(rows, dtype=float).T
    levels, level_of = np.unique(confidences, return_inverse=True)
    answered = np.bincount(level_of)[::-1].cumsum()[::-1]
    right = np.bincount(level_of, hits)[::-1].cumsum()[::-1]
    best = int(np.argmax(right / (answered + answerable)))
    return float(levels[best] + (levels[best - 1] if best else levels[0] - 2)) / 2


def resampling(cases: Sequence[Case], seed: int) -> Bootstrap:
    """With few articles, questions on one anchor still go together: they often say the same."""
    return Bootstrap(
        {
            "articles": [case.article.id for case in cases],
            "anchors": [(case.article.id, case.question.anchor) for case in cases],
            "questions": range(len(cases)),
        },
        seed,
    )


def pipeline_figures(
    cases: Sequence[Case], predictions: Sequence[Prediction], threshold: float | None, seed: int
) -> dict[str, Estimate]:
    """Saying "no answer" makes no prediction: it costs recall, and leaves precision alone."""
    known = [(c, p) for c, p in zip(cases, predictions, strict=True) if c.gold is not None]
    answers = [answer_of(prediction, threshold) for _, prediction in known]
    has = np.array([bool(case.gold) for case, _ in known])
    gave = np.array([a is not None or p.failed for a, (_, p) in zip(answers, known, strict=True)])
    right = np.array([a in (c.gold or ()) for a, (c, _) in zip(answers, known, strict=True)])
    bootstrap, ones = resampling([case for case, _ in known], seed), np.ones(len(known))
    shares = {
        "answerable": (has, ones, len(known)),
        "answered": (gave, ones, len(known)),
        "accuracy": (has == gave, ones, len(known)),
        "precision": (right, gave, gave.sum()),
        "recall": (right, has, has.sum()),
        "f1": (2 * right, gave.astype(int) + has, len(known)),
    }
    empty = "no question was answered, or none has an answer"
    return {
        name: bootstrap.share(part, whole, empty=empty, n=int(n))
        for name, (part, whole, n) in shares.items()
    }
