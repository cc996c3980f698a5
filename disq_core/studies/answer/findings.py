"""The figures of an answer study: raters against the gold, and against each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from disq_core.corpus.distances import distance_band
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.statistics.bootstrap import MIN_UNITS, Bootstrap, levels_of
from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import JudgedItem
from disq_core.studies.report import Findings
from disq_core.tables.agreement import agreement_tables
from disq_core.tables.table import Share, Table, counted

SCORES = {
    "expected": "Expected agreement",
    "exact": "Exact",
    "several": "Several, with the gold",
    "no_answer": "No answer",
    "next_sentence": "Next-sentence baseline",
}


def answer_agreement(items: Sequence[JudgedItem], seed: int) -> Agreement:
    return measure_agreement(
        [
            RatedItem(
                labels={who: frozenset(r["sentences"]) for who, r in judged.responses.items()},
                units=judged.item.units,
            )
            for judged in items
        ],
        level="masi",
        seed=seed,
    )


def answer_findings(items: Sequence[JudgedItem], design: Mapping[str, Any], seed: int) -> Findings:
    agreement = answer_agreement(items, seed)
    parts, unit = _against_gold(items, seed)
    few = "" if unit == "documents" else ", as there are fewer than 10 articles"
    gold = Table(
        key="gold",
        title="Agreement with the gold",
        columns=["Questions", "Responses", *SCORES.values()],
        rows=[[name, s["exact"].n, *map(Share, s.values())] for name, s in parts.items()],
        note="Expected agreement is the chance that one of a rater's picks, taken at random, is a "
        "gold sentence. Exact means that every pick is gold. Distance is counted from the anchor "
        f"to the first gold sentence. 95% intervals resample {unit}{few}.",
    )
    return Findings(
        agreement=agreement,
        figures={"unit": unit, "gold": parts.pop("All"), "gold_by_part": parts},
        tables=[gold, *agreement_tables(agreement)],
        sample=f"We drew {len(items):,} of the {counted(design['population'], 'usable question')} "
        f"of the dataset {design['dataset']} with seed {design['seed']}. Raters saw the article, "
        "the anchor and the question, and picked the answering sentences after the anchor, blind "
        "to the gold answer and to each other.",
        scoring=f"Intervals of agreement with the gold resample {unit}.",
    )


def _against_gold(
    items: Sequence[JudgedItem], seed: int
) -> tuple[dict[str, dict[str, Estimate]], str]:
    rows, bands, units = [], [], []
    for judged in items:
        if not judged.item.gold:
            continue
        gold, anchor = set(judged.item.gold["sentences"]), judged.item.shown["anchor"]
        for response in judged.responses.values():
            picks = set(response["sentences"])
            hit = len(picks & gold) / max(1, len(picks))
            rows.append((hit, hit == 1, 0 < hit < 1, not picks, anchor + 1 in gold))
            bands.append(distance_band(min(gold) - anchor))
            units.append({**judged.item.units, "items": judged.item.key})
    scores = np.array(rows, dtype=float).reshape(-1, len(SCORES))
    bootstrap = Bootstrap(levels_of(units), seed)
    parts = {"All": np.ones(len(rows), dtype=bool)}
    parts |= {f"Distance {band}": np.array(bands) == band for band in sorted(set(bands))}
    articles = [unit["documents"] for unit in units]
    if 1 < len(set(articles)) < MIN_UNITS:
        parts |= {f"Article {name}": np.array(articles) == name for name in sorted(set(articles))}
    empty = "no question with a gold answer has a response yet"
    return {
        name: {
            score: bootstrap.share(scores[:, index] * part, part, empty=empty, n=int(part.sum()))
            for index, score in enumerate(SCORES)
        }
        for name, part in parts.items()
    }, bootstrap.unit
