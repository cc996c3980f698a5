"""Several finders' figures on the same questions, and the paired tests between them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from disq_core.corpus.distances import BANDS
from disq_core.dcqa.finder.answerability import pipeline_figures
from disq_core.dcqa.finder.baseline import NEXT_SENTENCE
from disq_core.dcqa.finder.scoring import Scores
from disq_core.dcqa.finder.task import Case, Prediction
from disq_core.dcqa.question_types import TYPES, classified_by, question_types
from disq_core.statistics.estimate import Estimate


@dataclass(frozen=True, kw_only=True)
class System:
    """A finder's prediction for each case. `seen` has the ids of the articles it learnt from."""

    predictions: Sequence[Prediction]
    threshold: float | None = None
    seen: Collection[str] = ()


@dataclass(frozen=True, kw_only=True)
class Figures:
    """`failed` counts the replies that name no candidate; they count as wrong.

    `unseen` is set if any system learnt from some of the articles, and is the accuracy on the rest.
    `pipeline` is set if some questions have no answer.
    """

    accuracy: Estimate
    by_distance: Mapping[str, Estimate]
    by_type: Mapping[str, Estimate]
    failed: int
    unseen: Estimate | None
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
    """`systems` ends with the baseline. `resampled` is the unit of the intervals."""

    systems: Mapping[str, Figures]
    comparisons: Sequence[PairedTest]
    resampled: str
    types_from: str


def evaluate(
    cases: Sequence[Case], systems: Mapping[str, System], seed: int, classifier: str | None = None
) -> Evaluation:
    following = [Prediction(ranked=(((case.question.anchor or 0) + 1, None),)) for case in cases]
    systems = {**systems, NEXT_SENTENCE: systems.get(NEXT_SENTENCE, System(predictions=following))}
    scores = Scores(cases, {name: system.predictions for name, system in systems.items()}, seed)
    types = question_types([case.question.text for case in scores.cases], classifier)
    distances = scores.distances()
    seen = {article for system in systems.values() for article in system.seen}
    unseen = np.array([case.article.id not in seen for case in scores.cases], dtype=bool)
    some_lack_answers = any(case.gold == () for case in cases)

    def figures(name: str, system: System) -> Figures:
        own, threshold = system.predictions, system.threshold
        return Figures(
            accuracy=scores.accuracy(name),
            by_distance=scores.by(name, distances, BANDS),
            by_type=scores.by(name, types, [kind for kind in TYPES if kind in types]),
            failed=sum(prediction.failed for prediction in own),
            unseen=None if unseen.all() else scores.accuracy(name, unseen),
            threshold=threshold,
            pipeline=pipeline_figures(cases, own, threshold, seed) if some_lack_answers else None,
        )

    comparisons = []
    for test in scores.differences():
        wins, losses, binomial = scores.sign_test(test.first, test.second)
        comparisons.append(
            PairedTest(
                first=test.first,
                second=test.second,
                difference=test.estimate,
                p=test.p,
                only_first=wins,
                only_second=losses,
                binomial_p=binomial,
            )
        )
    return Evaluation(
        systems={name: figures(name, system) for name, system in systems.items()},
        comparisons=comparisons,
        resampled=scores.bootstrap.unit,
        types_from=classified_by(classifier),
    )
