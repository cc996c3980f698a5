"""An answer study's figures and tables: raters against the gold, and against each other."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from disq_core.dcqa.material import CONDITIONS
from disq_core.dcqa.question_types import classified_by
from disq_core.report.agreement import agreement_tables
from disq_core.report.table import Share, Table, cell_text, counted, paired_cells, with_rows
from disq_core.statistics.agreement import Agreement, RatedItem, measure_agreement
from disq_core.statistics.bootstrap import MIN_UNITS, Bootstrap, levels_of
from disq_core.statistics.estimate import Estimate, undefined
from disq_core.studies.answer.gold import (
    NO_GOLD_ANSWER,
    SCORES,
    VERDICTS,
    GoldScores,
    against_models,
    models_left_out,
    models_table,
)
from disq_core.studies.answer.settling import settled_answer
from disq_core.studies.articles import written_note
from disq_core.studies.items import Design, JudgedItem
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
        lead=_lead(figures),
        main=_main_table(figures),
        tables=[*_tables(figures, design), *agreement_tables(agreement)],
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


def _lead(figures: Mapping[str, Any]) -> list[str]:
    if not (expected := figures["gold"]["expected"]).n:
        return []
    return [f"A rater's pick is the gold answer {cell_text(Share(expected))} of the time."]


def _main_table(figures: Mapping[str, Any]) -> Table:
    if not figures["gold"]["expected"].n:
        return _between_table(figures)
    parts = {"All": figures["gold"], **figures["by_distance"]}
    return Table(
        title="How often the gold answer was picked",
        columns=["Distance", "Responses", "Picked by raters", "Always the next sentence"],
        rows=[
            [name, part["expected"].n, Share(part["expected"]), Share(part["next_sentence"])]
            for name, part in parts.items()
        ],
        note="Distance counts the sentences from the anchor to the gold answer. Brackets hold 95% "
        "intervals.",
    )


def _tables(figures: Mapping[str, Any], design: Design) -> list[Table]:
    tables = _gold_tables(figures, design) if design.gold else []
    if figures["between_raters"]["answerability"].n:
        tables.append(_between_table(figures))
    return with_rows(*tables)


def _gold_tables(figures: Mapping[str, Any], design: Design) -> list[Table]:
    reviewed = figures["gold"]["review_noise"].n > 0
    columns = SCORES | ({"review_noise": VERDICTS["noise"]} if reviewed else {})

    def table(
        by: str, title: str, parts: Mapping[str, Mapping[str, Estimate]], note: str = ""
    ) -> Table:
        return Table(
            key=f"gold-by-{by.lower()}",
            title=title,
            columns=[by, "Responses", *columns.values()],
            rows=[
                [name, s["exact"].n, *(Share(s[c]) for c in columns)] for name, s in parts.items()
            ],
            note=note,
        )

    few = "" if figures["unit"] == "documents" else ", as there are fewer than 10 articles"
    conditions = {CONDITIONS[name]: part for name, part in figures["by_condition"].items()}
    distances = {
        "Gold has no answer" if band == NO_GOLD_ANSWER else band: part
        for band, part in figures["by_distance"].items()
    }
    review, under = figures["gold"], f"Condition: {CONDITIONS[figures['condition']].lower()}."
    gaps = (
        f" {d.first} − {d.second}: {cell_text(Share(d.estimate))} in expected agreement."
        for d in figures.get("writer_differences", ())
    )
    return [
        table(
            "Writer",
            "By who wrote the question",
            figures.get("by_writer", {}),
            f"{under} A question is good if raters find the sentence that it was written for."
            + "".join(gaps),
        ),
        table(
            "Distance",
            "Agreement with the gold",
            {"All": figures["gold"], **distances},
            f"{under} Expected agreement is the "
            "chance that one of a rater's picks, taken at random, is gold. Exact means that every "
            f"pick is gold. 95% intervals resample {figures['unit']}{few}. Ko et al. (2022) report "
            "72.2% expected, 69.5% exact, 5.3% several and 2.3% noise on DCQA.",
        ),
        models_table(figures["against_models"], figures["models_left_out"], under),
        Table(
            key="review",
            title="Review of the gold",
            columns=["Verdict", "Responses", "Share"],
            rows=[
                [name, round((share.value or 0) * share.n), Share(share)]
                for verdict, name in VERDICTS.items()
                if (share := review[f"review_{verdict}"]).n
            ],
            note=f"{under} Of the {counted(review['review_noise'].n, 'response')} through the "
            "review; the rest were the gold itself.",
        ),
        table(
            "Type",
            "By question type",
            figures["by_type"],
            f"{under} {classified_by(design.classifier)}",
        ),
        table("Condition", "By condition", conditions if len(conditions) > 1 else {}),
        Table(
            key="condition-differences",
            title="Differences in expected agreement",
            columns=["Conditions", "Difference", "p"],
            rows=[paired_cells(test) for test in figures["differences"]],
            note=f"A paired bootstrap over {figures['unit']}, Holm-corrected. Raters are not "
            "resampled, so with few of them a difference may be one between people.",
        ),
        table("Article", "By article", figures["by_article"], under),
    ]


def _between_table(figures: Mapping[str, Any]) -> Table:
    between, settled = figures["between_raters"], figures["settled"]
    answerability = between["answerability"]
    return Table(
        key="between-raters",
        title="Between raters, before adjudication",
        columns=["Figure", "Value", "Questions"],
        rows=[
            ["Agree on whether there is an answer", Share(answerability), answerability.n],
            ["… as Krippendorff's α", between["answerability_alpha"], answerability.n],
            ["Total agreement on the sentences", Share(between["total"]), between["total"].n],
            ["Partial agreement", Share(between["partial"]), between["partial"].n],
        ],
        note="Total and partial agreement are shares of the questions that at least one of two "
        "raters answered. Ko et al. (2022) report 78.8%, 42.7% and 7.3% on INQUISITIVE. Settled by "
        "adjudication, unanimity or the only rater of its fullest condition: "
        f"{counted(settled['questions'], 'question')}, of which "
        f"{settled['answerable']:,} with an answer and {settled['several']:,} with several.",
    )
