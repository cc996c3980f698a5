"""What a DiSQ score does and does not show, in words."""

from collections.abc import Mapping

from disq_core.probes.true_false.score import NO_SENSE, ScoreSummary
from disq_core.report.words import counted

# A right model says yes to one question in six.
_ALWAYS, _NEVER = 0.95, 0.01
_LITTLE_MASS = 0.5


def score_warnings(summaries: Mapping[str, ScoreSummary]) -> list[str]:
    """Reasons not to take these models' scores, all on the same pairs, at their face value."""
    found, below, baseline = [], [], 0.0
    for model, summary in summaries.items():
        overall = summary.overall
        yes, score, blind = overall.yes_rate.value, overall.score.value, overall.text_blind.value
        if yes is None or score is None or blind is None:
            continue
        if yes >= _ALWAYS or yes <= _NEVER:
            word, share = ("yes", yes) if yes >= _ALWAYS else ("no", 1 - yes)
            amount = "every question" if share == 1 else f"nearly every question ({share:.1%})"
            found.append(
                f"{model} says {word} to {amount}, so its score shows a habit. Its AUC, "
                f"{overall.auc.value:.2f}, says whether it leans more to the true claims (0.5: no)."
            )
        elif score < blind:
            below.append(f"{model} scores {score:.3f}")
            baseline = blind
        if summary.mass is not None and summary.mass < _LITTLE_MASS:
            amount = "almost no" if summary.mass < 0.05 else "little"
            found.append(
                f"{model} puts {amount} probability on yes and no ({summary.mass:.1%} on average). "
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


def coverage_note(summary: ScoreSummary) -> str:
    """Which pairs the score rests on."""
    parts = []
    if summary.left_out:
        senses = ", ".join(f"{sense} {count:,}" for sense, count in summary.left_out.items())
        why = "no sense" if set(summary.left_out) == {NO_SENSE} else f"another sense ({senses})"
        parts.append(f"Left out: {counted(sum(summary.left_out.values()), 'pair')} with {why}.")
    if summary.undirected:
        parts.append(
            f"Read as Arg2-as-…: {counted(summary.undirected, 'pair')} with an undirected sense."
        )
    parts += [
        f"The {name} was added to {count:,} of {counted(summary.overall.pairs, 'pair')}."
        for name, count in summary.added.items()
        if count
    ]
    return " ".join(parts)
