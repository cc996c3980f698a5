"""What a DiSQ score does and does not show, in words."""

from collections.abc import Mapping

from disq_core.probes.summary.metrics import Summary
from disq_core.probes.true_false.score import NO_SENSE
from disq_core.report.words import counted

# A right model says yes to one question in six.
_ALWAYS, _NEVER = 0.95, 0.01
_LITTLE_MASS = 0.5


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
