"""The figures of an answer study: raters against the gold, and against each other."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from disq_core.dcqa.material import CONDITIONS
from disq_core.dcqa.question_types import classified_by
from disq_core.report.agreement import agreement_tables
from disq_core.report.table import counted
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.statistics.bootstrap import MIN_UNITS, Bootstrap, levels_of
from disq_core.statistics.estimate import Estimate, undefined
from disq_core.studies.answer.gold import GoldScores, against_models, models_left_out
from disq_core.studies.answer.settling import settled_answer
from disq_core.studies.answer.tables import answer_tables, lead_sentences, main_table
from disq_core.studies.articles import written_note
from disq_core.studies.design import Design
from disq_core.studies.items import JudgedItem
from disq_core.studies.report import Findings


def rated_alike(items: Sequence[JudgedItem]) -> list[RatedItem]:
    """Only raters who saw an item under the same condition are set against each other."""
    rated = []
    for judged in items:
        by_condition: dict[str, dict[str, frozenset[int]]] = defaultdict(dict)
        for rater, response in judged.responses.items():
            by_condition[response["condition"]][rater] = frozenset(response["sentences"])
        rated += [
            RatedItem(labels=labels, units=judged.item.units) for labels in by_condition.values()
        ]
    return rated


def answer_agreement(items: Sequence[JudgedItem], seed: int) -> Agreement:
    agreement = measure_agreement(rated_alike(items), level="masi", seed=seed)
    if agreement.alpha.n or all(len(judged.responses) < 2 for judged in items):
        return agreement
    apart = undefined("no two raters saw a question under the same condition")
    return replace(agreement, raw_agreement=apart, alpha=apart, fleiss_kappa=apart, gwet_ac1=apart)


def answer_findings(items: Sequence[JudgedItem], design: Design, seed: int) -> Findings:
    agreement, scores = answer_agreement(items, seed), GoldScores(items, seed)
    seen = {r["condition"] for judged in items for r in judged.responses.values()}
    conditions = [name for name in CONDITIONS if name in seen] or ["full"]
    main = scores.facets["condition"] == conditions[0]
    articles = scores.by("article", main) if len(set(scores.facets["article"])) < MIN_UNITS else {}
    settled = [answer for answer in map(settled_answer, items) if answer is not None]
    figures: dict[str, Any] = {
        "unit": scores.bootstrap.unit,
        "condition": conditions[0],
        "gold": scores.of(main),
        "by_distance": scores.by("distance", main),
        "by_type": scores.by("type", main),
        "by_article": articles if len(articles) > 1 else {},
        "by_condition": {
            name: scores.of(scores.facets["condition"] == name) for name in conditions
        },
        "against_models": against_models(items, scores, conditions[0]),
        "models_left_out": models_left_out(items, conditions[0]),
        "differences": scores.differences(conditions),
        "between_raters": _between_raters(rated_alike(items), seed),
        "settled": {
            "questions": len(settled),
            "answerable": sum(len(answer) > 0 for answer in settled),
            "several": sum(len(answer) > 1 for answer in settled),
        },
    }
    if any(scores.facets["writer"]):
        figures["by_writer"] = scores.by("writer", main)
        figures["writer_differences"] = scores.differences(
            list(figures["by_writer"]), "writer", main
        )
    reviews = sum(bool(j.reviews.get(rater)) for j in items for rater in j.responses)
    saw = "; ".join(CONDITIONS[name].lower() for name in conditions)
    scoring = []
    if reviews:
        scoring.append(
            f"Raters then reviewed {counted(reviews, 'response')} that differed from the gold, "
            "which they saw only after locking their answers for that article."
        )
    if design.gold:
        scoring.append(f"Intervals of agreement with the gold resample {scores.bootstrap.unit}.")
    return Findings(
        agreement=agreement,
        figures=figures,
        lead=lead_sentences(figures),
        main=main_table(figures),
        tables=[*answer_tables(figures, design), *agreement_tables(agreement)],
        sample=f"We drew {len(items):,} of the {counted(design.population, 'usable question')} "
        f"of {design.origin} with seed {design.seed}. Raters got an article's questions in "
        "random order, and picked the answering sentences, blind to any gold answer and to each "
        f"other. Each saw an article under one condition ({saw}).{written_note(items)}",
        scoring=" ".join([*scoring, classified_by(design.classifier)]),
    )


def _between_raters(rated: Sequence[RatedItem], seed: int) -> dict[str, Estimate]:
    """As in the paper's section 6.1; each item weighs the same, however many raters it has."""
    rated = [item for item in rated if len(item.labels) > 1]
    has_answer = [
        replace(item, labels={who: bool(picks) for who, picks in item.labels.items()})
        for item in rated
    ]
    answerable = measure_agreement(has_answer, seed=seed, details=False)
    rows = []
    for item in rated:
        picks: list[Any] = list(item.labels.values())
        pairs = [
            (bool(a | b), bool(a) and a == b, bool(a & b) and a != b)
            for a, b in combinations(picks, 2)
        ]
        rows.append(np.mean(pairs, axis=0))
    answered, total, partial = np.array(rows).reshape(-1, 3).T
    bootstrap = Bootstrap(
        levels_of([{**item.units, "items": str(n)} for n, item in enumerate(rated)]), seed
    )
    options: dict[str, Any] = {
        "empty": "no question that two raters saw has been answered",
        "n": int(np.count_nonzero(answered)),
    }
    return {
        "answerability": answerable.raw_agreement,
        "answerability_alpha": answerable.alpha,
        "total": bootstrap.share(total, answered, **options),
        "partial": bootstrap.share(partial, answered, **options),
    }
