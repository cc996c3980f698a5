"""The tables of the true/false probe."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go

from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.open.tables import resampled
from disq_core.probes.relations import ALL_RELATIONS
from disq_core.probes.true_false.questions import QUESTIONS
from disq_core.probes.true_false.remarks import coverage_note
from disq_core.probes.true_false.score import COIN, Score, ScoreSummary, Spread
from disq_core.report.charts import parts_figure
from disq_core.report.table import Cell, Share, Table
from disq_core.statistics.estimate import Estimate

SCORE_NAMES = {
    "score": "DiSQ score",
    "mean_over_senses": "Mean over senses",
    "targeted": "Targeted accuracy",
    "counterfactual": "Counterfactual accuracy",
    "consistency": "Consistency",
    "yes_rate": "Yes-rate",
    "auc": "AUC",
    "text_blind": "Text-blind score",
}
SCORE_MEANING = (
    "The DiSQ score is the share of true claims accepted (targeted), times the share of false ones "
    "rejected (counterfactual), times the share answered as their converse is (consistency). AUC "
    "is how often a true claim gets more belief than a false one: 0.5 is guessing."
)
_FACTORS = ("targeted", "counterfactual", "consistency")


def score_table(summaries: Mapping[str, ScoreSummary]) -> Table:
    """A column a run."""
    runs = list(summaries.values())

    def row(title: str, figure: str, kind: Any = None) -> list[Cell]:
        values = (getattr(run.overall, figure) for run in runs)
        return [title, *(kind(value) if kind else value for value in values)]

    rows: list[list[Cell]] = [
        row(SCORE_NAMES["score"], "score"),
        *(row(f"… {SCORE_NAMES[figure].lower()}", figure) for figure in _FACTORS),
        [SCORE_NAMES["mean_over_senses"], *(run.mean_over_senses for run in runs)],
        row("Baseline: text-blind", "text_blind"),
        ["Baseline: a coin", *(Estimate(value=COIN, n=run.overall.event_pairs) for run in runs)],
        row(SCORE_NAMES["yes_rate"], "yes_rate", Share),
        row(SCORE_NAMES["auc"], "auc"),
    ]
    if any(run.mass is not None for run in runs):
        masses = (
            None if run.mass is None else Share(Estimate(value=run.mass, n=run.overall.auc.n))
            for run in runs
        )
        rows.append(["Probability on yes and no", *masses])
    return Table(
        key="summary",
        title="Summary",
        columns=["Figure", *summaries],
        rows=[*rows, row("Pairs", "pairs"), row("Event pairs", "event_pairs")],
        note=f"{SCORE_MEANING} A text-blind model says yes to just the relations that are never "
        f"false here. {resampled(runs[0].unit)} {coverage_note(runs[0])}".strip(),
    )


def score_breakdowns(summary: ScoreSummary, name: str) -> list[Table]:
    parts = {"sense": summary.by_sense, "type": summary.by_type, "document": summary.by_document}
    tables = [_breakdown(by, scores, name) for by, scores in parts.items() if scores]
    return tables + ([_spread(summary.paraphrases, name)] if summary.paraphrases else [])


def _breakdown(by: str, parts: Mapping[str, Score], run: str) -> Table:
    shown = ("score", *_FACTORS, "yes_rate", "auc")
    return Table(
        key=f"by-{by}",
        title=f"By {by}: {run}" if run else f"By {by}",
        columns=[by.capitalize(), "Event pairs", *(SCORE_NAMES[f] for f in shown), "Text-blind"],
        rows=[
            [
                name,
                part.event_pairs,
                *(Share(part.yes_rate) if f == "yes_rate" else getattr(part, f) for f in shown),
                Estimate(value=part.text_blind.value, n=part.event_pairs),
            ]
            for name, part in parts.items()
        ],
    )


def _spread(spread: Spread, run: str) -> Table:
    names = ["Main", *(f"Paraphrase {n}" for n in range(1, len(spread.scores))), "Mean"]
    return Table(
        key="paraphrases",
        title=f"By wording: {run}" if run else "By wording",
        columns=["Wording", SCORE_NAMES["score"]],
        rows=list(zip(names, (*spread.scores, spread.mean), strict=True)),
        note=f"The score runs from {spread.lowest:.3f} to {spread.highest:.3f}, with a standard "
        f"deviation of {spread.standard_deviation:.3f}. All other figures are the main wording's.",
    )


def verdict_tables(probed: Mapping[str, ProbedPair]) -> list[Table]:
    """A table for each salient event pair. The runs were asked about the same events."""
    runs = [[answer for answer in one.answers if not answer.paraphrase] for one in probed.values()]
    first, tables = next(iter(probed.values())), []
    for start in range(0, len(runs[0]), QUESTIONS):
        asked = runs[0][start : start + QUESTIONS]
        ends = (first.event(asked[0].source), first.event(asked[0].target or ""))
        tables.append(
            Table(
                key=f"verdicts-{start // QUESTIONS + 1}",
                title=" and ".join(event.id for event in ends),
                columns=["Claim", "Truth", *probed],
                rows=[
                    [
                        claim_text(answer),
                        "true" if answer.expected else "false",
                        *(verdict_text(own[index]) for own in runs),
                    ]
                    for index, answer in enumerate(asked, start)
                ],
                note=" ".join(f"{event.id}: “{event.text}”." for event in ends)
                + " ✓ is right and ✗ wrong. The number is the model's probability of yes, and the "
                "score takes over 0.5 for yes.",
            )
        )
    return tables


def claim_text(answer: Answer) -> str:
    return f"{answer.target} is {ALL_RELATIONS[answer.relation].phrases[0]} {answer.source}"


def verdict_text(answer: Answer) -> str:
    return (
        f"{'✓' if answer.is_link() == answer.expected else '✗'} {answer.text} {answer.strength:.2f}"
    )


def score_figure(summaries: Mapping[str, ScoreSummary]) -> go.Figure:
    """The DiSQ score on all pairs, then by sense."""
    values = {
        name: {"All pairs": own.overall.score} | {s: p.score for s, p in own.by_sense.items()}
        for name, own in summaries.items()
    }
    return parts_figure(values, "DiSQ score", baselines={"coin": COIN})
