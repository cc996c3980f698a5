"""A set of questions by type and by distance, beside Tables 2 and 3 of Ko et al. (2022)."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from disq_core.corpus.article import AnchorQuestion, distance_band, distance_of
from disq_core.dcqa.question_types import (
    PUBLISHED,
    PUBLISHED_CORPORA,
    classified_by,
    question_types,
)
from disq_core.report.table import Cell, Share, Table
from disq_core.statistics.bootstrap import Bootstrap
from disq_core.statistics.estimate import Estimate

_PUBLISHED_DISTANCES = {"1": (18.1, 48.8, 58.2), "2-4": (27.8, 24.2, 41.8), "5+": (54.1, 27.0, 0.0)}


@dataclass(frozen=True, kw_only=True)
class Profile:
    shares: Mapping[str, Estimate]
    table: Table


def type_profile(
    questions: Sequence[AnchorQuestion], classifier: str | None, seed: int = 0
) -> Profile:
    sound = [question for question in questions if not question.fault]
    types = question_types([question.text for question in sound], classifier)
    note = f"{classified_by(classifier)} The paper's classifier is another, which leaves gaps."
    return _profile("Type", sound, types, PUBLISHED, note, seed)


def distance_profile(questions: Sequence[AnchorQuestion], seed: int = 0) -> Profile:
    placed = [(q, distance) for q in questions if (distance := distance_of(q))]
    bands = [distance_band(distance) for _, distance in placed]
    note = "Sentences from the anchor to the nearest answer."
    return _profile("Distance", [q for q, _ in placed], bands, _PUBLISHED_DISTANCES, note, seed)


def _profile(
    by: str,
    questions: Sequence[AnchorQuestion],
    categories: Sequence[str],
    published: Mapping[str, tuple[float, ...]],
    note: str,
    seed: int,
) -> Profile:
    levels: dict[str, Sequence[Hashable]] = {
        "articles": [q.article for q in questions],
        "questions": range(len(questions)),
    }
    bootstrap = Bootstrap(levels, seed)
    column, ones = np.array(categories, dtype=str), np.ones(len(categories))
    shares = {
        name: bootstrap.share(
            column == name, ones, empty="there are no such questions", n=len(categories)
        )
        for name in published
    }
    rows: list[list[Cell]] = [
        [name, int((column == name).sum()), Share(share), *(f"{p}%" for p in published[name])]
        for name, share in shares.items()
    ]
    table = Table(
        key=f"by-{by.lower()}",
        title=f"Questions by {by.lower()}",
        columns=[by, "Questions", "Share", *(f"{name}, published" for name in PUBLISHED_CORPORA)],
        rows=rows,
        note=f"{note} Published figures are from Ko et al. (2022). "
        f"95% intervals resample {bootstrap.unit}.",
    )
    return Profile(shares=shares, table=table)
