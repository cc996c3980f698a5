"""The tables of the true/false probe, and what is said beside them of a score."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.relations import RELATIONS
from disq_core.probes.summary.metrics import Metric, Part, Summary
from disq_core.probes.summary.tables import metric_cells, metric_rows, summary_table
from disq_core.probes.summary.tallies import NO_SENSE
from disq_core.probes.true_false.questions import QUESTIONS
from disq_core.probes.true_false.score import (
    COIN,
    FACTORS,
    MEAN,
    SCORE,
    TEXT_BLIND,
    YES_FLAGS,
    Spread,
)
from disq_core.report.table import Cell, Share, Table, counted, resampled
from disq_core.statistics.estimate import Estimate

SCORE_MEANING = (
    "The DiSQ score is the share of true claims accepted (targeted), times the share of false ones "
    "rejected (counterfactual), times the share answered as their converse is (consistency). AUC "
    "is how often a true claim gets more belief than a false one: 0.5 is guessing."
)
# A right model says yes to one question in six.
_ALWAYS, _NEVER = 0.95, 0.01
_LITTLE_MASS = 0.5


def score_table(summaries: Mapping[str, Summary], metrics: Sequence[Metric]) -> Table:
    runs = list(summaries.values())
    head = [SCORE, *(replace(f, title=f"… {f.title.lower()}") for f in FACTORS), MEAN, TEXT_BLIND]
    event_pairs = [run.overall.figures["score"].n for run in runs]
    rows: list[list[Cell]] = [
        *metric_rows(summaries, head),
        ["Baseline: a coin", *(Estimate(value=COIN, n=n) for n in event_pairs)],
        *metric_rows(summaries, (m for m in metrics if m not in (*head, *FACTORS))),
    ]
    masses = [Estimate(value=r.details["mass"], n=r.overall.figures["auc"].n) for r in runs]
    if any(mass.value is not None for mass in masses):
        shares = (None if mass.value is None else Share(mass) for mass in masses)
        rows.append(["Probability on yes and no", *shares])
    rows += [["Pairs", *(run.overall.pairs for run in runs)], ["Event pairs", *event_pairs]]
    note = (
        f"{SCORE_MEANING} A text-blind model says yes to just the relations that are never "
        f"false here. {resampled(runs[0].overall.unit)} {coverage_note(runs[0])}"
    )
    return summary_table(summaries, rows, note)


def score_cells(part: Part, metrics: Sequence[Metric]) -> dict[str, Cell]:
    n = part.figures["score"].n
    blind = Estimate(value=part.figures["text_blind"].value, n=n)
    return {"Event pairs": n, **metric_cells(part, metrics), "Text-blind": blind}


def leaderboard_note(first: Summary) -> str:
    if (blind := first.overall.figures["text_blind"].value) is None:
        return ""
    baselines = f"A coin scores {COIN}, and a model that never reads the text {blind:.3f}."
    return f"{SCORE_MEANING} {baselines} {coverage_note(first)}".strip()


def flag_tables(ranked: Mapping[str, Summary]) -> list[Table]:
    rows = metric_rows(ranked, (replace(flag, tabled=True) for flag in YES_FLAGS))
    note = "Shares of each model's answers of yes."
    return [Table(key="by-flag", title="Flags", columns=["Flag", *ranked], rows=rows, note=note)]


def spread_table(spread: Spread, run: str) -> Table:
    names = ["Main", *(f"Paraphrase {n}" for n in range(1, len(spread.scores))), "Mean"]
    return Table(
        key="paraphrases",
        title=f"By wording: {run}" if run else "By wording",
        columns=["Wording", SCORE.title],
        rows=list(zip(names, (*spread.scores, spread.mean), strict=True)),
        note=f"The score runs from {spread.lowest:.3f} to {spread.highest:.3f}, with a standard "
        f"deviation of {spread.standard_deviation:.3f}. All other figures are the main wording's.",
    )


def verdict_tables(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> list[Table]:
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
                        f"{answer.target} is {RELATIONS[answer.relation].phrases[0]} "
                        f"{answer.source}",
                        "true" if answer.expected else "false",
                        *(_verdict_text(own[index]) for own in runs),
                    ]
                    for index, answer in enumerate(asked, start)
                ],
                note=" ".join(f"{event.id}: “{event.text}”." for event in ends)
                + " ✓ is right and ✗ wrong. The number is the model's probability of yes, and the "
                "score takes over 0.5 for yes.",
            )
        )
    return tables


def _verdict_text(answer: Answer) -> str:
    mark = "✓" if answer.is_link() == answer.expected else "✗"
    return f"{mark} {answer.text} {answer.strength:.2f}"


def score_warnings(summaries: Mapping[str, Summary]) -> list[str]:
    found, below, baseline = [], [], 0.0
    for model, summary in summaries.items():
        figures, mass = summary.overall.figures, summary.details["mass"]
        yes, score, blind = (figures[name].value for name in ("yes_rate", "score", "text_blind"))
        if yes is None or score is None or blind is None:
            continue
        if yes >= _ALWAYS or yes <= _NEVER:
            word, share = ("yes", yes) if yes >= _ALWAYS else ("no", 1 - yes)
            amount = "every question" if share == 1 else f"nearly every question ({share:.1%})"
            found.append(
                f"{model} says {word} to {amount}, so its score shows a habit. Its AUC, "
                f"{figures['auc'].value:.2f}, says whether it leans more to the true claims "
                "(0.5: no)."
            )
        elif score < blind:
            below.append(f"{model} scores {score:.3f}")
            baseline = blind
        if mass is not None and mass < _LITTLE_MASS:
            amount = "almost no" if mass < 0.05 else "little"
            found.append(
                f"{model} puts {amount} probability on yes and no ({mass:.1%} on average). "
                "It would mostly say something else, so its answers here mean little. Try an "
                "instruction-tuned model, or another wording."
            )
    if below:
        found.insert(
            0,
            f"{', '.join(below)}: below the {baseline:.3f} that a model gets on these pairs "
            "without reading the text. Such a score shows no understanding.",
        )
    return found


def coverage_note(summary: Summary) -> str:
    """Which pairs the score rests on."""
    parts, left_out, undirected = [], summary.details["left_out"], summary.details["undirected"]
    if left_out:
        senses = ", ".join(f"{sense} {count:,}" for sense, count in left_out.items())
        why = "no sense" if set(left_out) == {NO_SENSE} else f"another sense ({senses})"
        parts.append(f"Left out: {counted(sum(left_out.values()), 'pair')} with {why}.")
    if undirected:
        parts.append(f"Read as Arg2-as-…: {counted(undirected, 'pair')} with an undirected sense.")
    parts += [
        f"The {name} was added to {count:,} of {counted(summary.overall.pairs, 'pair')}."
        for name, count in summary.details["added"].items()
        if count
    ]
    return " ".join(parts)
