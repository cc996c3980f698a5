"""The figures of a similarity study: Table 1 of Ko et al. (2022)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from disq_core.report.agreement import agreement_tables
from disq_core.report.table import Share, Table, cell_text, counted
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.statistics.bootstrap import Bootstrap, levels_of
from disq_core.statistics.estimate import Estimate
from disq_core.studies.articles import writers_title, written_note
from disq_core.studies.items import Design, JudgedItem, rated_by
from disq_core.studies.report import Findings

SCALE = {
    1: "Unrelated: they ask about different things",
    2: "Same topic, but they ask for different information",
    3: "Overlapping: an answer to one partly answers the other",
    4: "Nearly the same: one is a little broader or more specific",
    5: "The same question, whatever the words",
}
"""The paper does not describe its steps; these descriptions are this project's own."""
_SOURCE = "Published figures are from Ko et al. (2022)."
_PUBLISHED = {1: (26.1, 35.8), 2: (14.6, 23.7), 3: (17.6, 34.8), 4: (16.9, 43.1), 5: (24.9, 69.8)}


def rated_pairs(items: Sequence[JudgedItem]) -> list[RatedItem]:
    return rated_by(items, "rating", SCALE)


def similarity_agreement(items: Sequence[JudgedItem], seed: int) -> Agreement:
    return measure_agreement(rated_pairs(items), level="ordinal", labels=list(SCALE), seed=seed)


def similarity_findings(items: Sequence[JudgedItem], design: Design, seed: int) -> Findings:
    rated = [(judged.item, judged.decisive) for judged in items if judged.decisive]
    bootstrap = Bootstrap(levels_of([item.levels for item, _ in rated]), seed)
    same = np.array([len(set(item.hidden["anchors"])) == 1 for item, _ in rated])
    by_rating = {}
    for step in SCALE:
        part = np.array([np.mean([v["rating"] == step for v in values]) for _, values in rated])
        by_rating[step] = {
            "share": bootstrap.share(
                part, np.ones(len(part)), empty="nothing has been rated", n=len(part)
            ),
            "same_anchor": bootstrap.share(
                part * same, part, empty="no pair has this rating", n=int(np.count_nonzero(part))
            ),
        }
    published = ["Share, published", "Same anchor, published"]
    table = Table(
        key="similarity",
        title="Similarity of questions on the same sentence",
        columns=["Rating", "Pairs", "Share", "Same anchor", *published],
        rows=[
            [
                str(step),
                f"{(figures['share'].value or 0) * len(rated):.1f}",
                *map(Share, figures.values()),
                *(f"{p}%" for p in _PUBLISHED[step]),
            ]
            for step, figures in by_rating.items()
        ],
        note="A pair counts once: by its adjudicated rating, else split evenly over its raters' "
        f"ratings. {_SOURCE} 95% intervals resample {bootstrap.unit}.",
    )
    figures: dict[str, Any] = {
        "unit": bootstrap.unit,
        "by_rating": {str(s): f for s, f in by_rating.items()},
    }
    tables, writers = [table], np.array([writers_title(item) for item, _ in rated])
    if any(writers):
        means = np.array([np.mean([value["rating"] for value in values]) for _, values in rated])
        parts = {name: writers == name for name in sorted(set(writers.tolist()))}
        figures["by_writers"] = by_writers = {
            name: _of_writers(bootstrap, part, means, same) for name, part in parts.items()
        }
        tables.insert(0, _writers_table(by_writers))
    agreement = similarity_agreement(items, seed)
    alike = cell_text(Share(by_rating[5]["share"]))
    not_their_own = " None rated a question of their own." if design.study else ""
    return Findings(
        agreement=agreement,
        figures=figures,
        lead=[
            f"Two questions on one sentence were rated as the same question in {alike} of cases."
        ],
        main=replace(table.only([0, 2, 4]), note=f"1 is unrelated, and 5 the same. {_SOURCE}"),
        tables=[*tables, *agreement_tables(agreement)],
        sample=f"We drew {len(items):,} of the {counted(design.population, 'pair')} of "
        f"questions on one sentence in {design.origin}, with seed {design.seed}. Raters "
        "saw the article up to that sentence and both questions, without their anchors, and rated "
        f"their similarity from 1 to 5.{not_their_own}{written_note(items)}",
        scoring=f"Intervals of the shares resample {bootstrap.unit}.",
    )


def _of_writers(bootstrap: Bootstrap, part: Any, means: Any, same: Any) -> dict[str, Estimate]:
    how: dict[str, Any] = {"empty": "no such pair has been rated", "n": int(part.sum())}
    return {
        "mean_rating": bootstrap.estimate(bootstrap.ratio_draws(means * part, part), part, **how),
        "same_anchor": bootstrap.share(same * part, part, **how),
    }


def _writers_table(by_writers: dict[str, dict[str, Estimate]]) -> Table:
    return Table(
        key="by-writers",
        title="By who wrote the two questions",
        columns=["Writers", "Pairs", "Mean rating", "Same anchor"],
        rows=[
            [name, part["mean_rating"].n, part["mean_rating"], Share(part["same_anchor"])]
            for name, part in by_writers.items()
        ],
        note="A model asks as people do if its questions are as like theirs as two of theirs are.",
    )
