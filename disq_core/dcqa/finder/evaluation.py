"""Several finders' figures on the same questions, and the paired tests between them.

Saying that there is no answer, and the F1 of the whole pipeline, are the paper's section 6.3.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import special

from disq_core.corpus.article import BANDS, distance_band
from disq_core.dcqa.finder.task import NEXT_SENTENCE, Case, Prediction
from disq_core.dcqa.question_types import TYPES, classified_by, question_types
from disq_core.statistics.bootstrap import Bootstrap
from disq_core.statistics.estimate import Difference, Estimate

Mask = NDArray[np.bool_]

_NOTHING = "no such question has a gold answer"
_ALL_SEEN = "a finder was trained or tuned on every one of these articles"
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


@dataclass(frozen=True, kw_only=True)
class System:
    """A finder's prediction for each case. `seen` has the ids of the articles that it was trained
    on, or that its threshold was tuned on."""

    predictions: Sequence[Prediction]
    threshold: float | None = None
    seen: Collection[str] = ()


@dataclass(frozen=True, kw_only=True)
class FinderFigures:
    """`failed` counts the replies that name no candidate; they count as wrong.

    `pipeline` is set if some questions have no answer.
    """

    accuracy: Estimate
    by_distance: Mapping[str, Estimate]
    by_type: Mapping[str, Estimate]
    failed: int
    threshold: float | None
    pipeline: Mapping[str, Estimate] | None


@dataclass(frozen=True, kw_only=True)
class PairedTest:
    """`p` is from the bootstrap, Holm-corrected. `binomial_p` takes questions as independent."""

    first: str
    second: str
    difference: Estimate
    p: float | None
    only_first: int
    only_second: int
    binomial_p: float | None


@dataclass(frozen=True, kw_only=True)
class Evaluation:
    """`systems` ends with the baseline. `resampled` is the unit of the intervals.

    `left_out` has the articles that some system has seen, which enter no system's figures.
    """

    systems: Mapping[str, FinderFigures]
    comparisons: Sequence[PairedTest]
    resampled: str
    types_from: str
    left_out: Sequence[str]


def evaluate(
    cases: Sequence[Case], systems: Mapping[str, System], seed: int, classifier: str | None = None
) -> Evaluation:
    """Accuracy is on the questions that have an answer, where any one gold sentence is right."""
    seen = {article for system in systems.values() for article in system.seen}
    left_out = sorted(seen.intersection(case.article.id for case in cases))
    unseen = [case.article.id not in seen for case in cases]
    cases = list(compress(cases, unseen))
    systems = {
        name: replace(system, predictions=list(compress(system.predictions, unseen)))
        for name, system in systems.items()
    }
    empty = _NOTHING if cases else _ALL_SEEN
    following = [Prediction(ranked=(((case.question.anchor or 0) + 1, None),)) for case in cases]
    systems = {**systems, NEXT_SENTENCE: systems.get(NEXT_SENTENCE, System(predictions=following))}
    kept = {n: case for n, case in enumerate(cases) if case.gold}
    scored = list(kept.values())
    bootstrap, every = resampling(scored, seed), np.ones(len(scored), dtype=bool)
    hits = {
        name: np.array(
            [system.predictions[n].pick in (c.gold or ()) for n, c in kept.items()], bool
        )
        for name, system in systems.items()
    }
    types = np.array(question_types([case.question.text for case in scored], classifier), str)
    # To the nearest gold sentence.
    distances = (min(case.gold or ()) - (case.question.anchor or 0) for case in scored)
    bands = np.array([distance_band(distance) for distance in distances], str)
    some_lack_answers = any(case.gold == () for case in cases)

    def accuracy(name: str, rows: Mask) -> Estimate:
        return bootstrap.share(hits[name] & rows, rows, empty=empty, n=int(rows.sum()))

    def figures(name: str, system: System) -> FinderFigures:
        predictions, threshold = system.predictions, system.threshold
        return FinderFigures(
            accuracy=accuracy(name, every),
            by_distance={band: accuracy(name, bands == band) for band in BANDS},
            by_type={kind: accuracy(name, types == kind) for kind in TYPES if kind in types},
            failed=sum(prediction.failed for prediction in predictions),
            threshold=threshold,
            pipeline=pipeline_figures(cases, predictions, threshold, seed)
            if some_lack_answers
            else None,
        )

    draws = {name: bootstrap.ratio_draws(system_hits, every) for name, system_hits in hits.items()}
    tests = bootstrap.differences(draws, every, empty=empty, n=len(scored))
    return Evaluation(
        systems={name: figures(name, system) for name, system in systems.items()},
        comparisons=[_paired_test(test, hits[test.first], hits[test.second]) for test in tests],
        resampled=bootstrap.unit,
        types_from=classified_by(classifier),
        left_out=left_out,
    )


def _paired_test(test: Difference, first: Mask, second: Mask) -> PairedTest:
    """Adds the paper's binomial test: the questions that each alone gets right, and the exact p."""
    wins, losses = int((first & ~second).sum()), int((second & ~first).sum())
    # Not by scipy.stats, whose import would add most of a second to every page and command.
    tail = float(special.bdtr(min(wins, losses), wins + losses, 0.5))
    return PairedTest(
        first=test.first,
        second=test.second,
        difference=test.estimate,
        p=test.p,
        only_first=wins,
        only_second=losses,
        binomial_p=min(1.0, 2 * tail) if wins + losses else None,
    )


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
