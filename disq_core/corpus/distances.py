"""How far answers lie from their anchors, as in Table 3 of Ko et al. (2022)."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from disq_core.corpus.anchoring import IMPOSSIBLE
from disq_core.corpus.article import AnchorQuestion

BANDS = ("1", "2-4", "5+")
FALL = 1.46
"""The power law that best fits the distances of DCQA's training questions."""


@dataclass(frozen=True, kw_only=True)
class QuestionStats:
    """`count` and `answerable` (marked so, or with an answer) include the faulty rows, `skipped`.

    `distance` is in percent of the sound rows that have an anchor and an answer; None if none do.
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
