"""The DiSQ score: targeted accuracy × counterfactual accuracy × consistency."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import nan
from typing import Any

import numpy as np

from disq_core.corpus.senses import COARSE
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import Scoring, Summary
from disq_core.probes.flags import FLAG_TITLES, find_links
from disq_core.probes.metrics import RIGHT_PAIRS, Measure, Metric, Totals, count_metric
from disq_core.probes.tallies import NO_SENSE, Index, Layout, Tallies, Tally
from disq_core.probes.true_false.asking import QUESTIONS
from disq_core.probes.true_false.passages import Surroundings, column
from disq_core.probes.true_false.senses import GROUPS, NEVER_FALSE, SENSE_TESTS
from disq_core.report.table import counted
from disq_core.statistics.auc import auc_columns, linear_auc
from disq_core.statistics.bootstrap import Floats, divide

COIN = 0.125
_TRUE = 2
"""Of an event pair's questions, the first two are the true ones."""

_RELATION_TYPES = ("explicit", "implicit")
_COUNTS = (
    "event_pairs", "targeted", "counterfactual", "consistent", "yes", "symmetric", "contradiction",
    "connective", "context", *_RELATION_TYPES,
)  # fmt: skip
"""Right answers of each kind, questions answered as their converse is, answers of yes and their
flags; then 1 or 0 for what is so of the pair."""

_SCORED = ("targeted", "true", "counterfactual", "false", "consistent", "questions")

_NOTHING = "no pair that the model answered has a sense that the true/false probe tests"
# A right model says yes to one question in six.
_ALWAYS, _NEVER = 0.95, 0.01
_LITTLE_MASS = 0.5


def _tally(surroundings: Surroundings, probed: ProbedPair) -> Tally:
    """Its scores have a row for each scored question."""
    scored = [answer for answer in probed.answers if answer.expected is not None]
    said, extras = [answer.is_link() for answer in scored], surroundings.of(probed.pair)
    counts = Counter(flag for link in find_links(probed) for flag in link.flags)
    counts.update(
        event_pairs=len(scored) // QUESTIONS,
        targeted=sum(answer.is_link() for answer in scored if answer.expected),
        counterfactual=sum(not answer.is_link() for answer in scored if not answer.expected),
        consistent=2 * sum(a == b for a, b in zip(said[::2], said[1::2], strict=True)),
        yes=sum(said),
        connective=bool(extras.connective),
        context=bool(extras.before or extras.after),
    )
    relation_type = column(probed.pair, "relationtype", "reltype", "disctype", "type").lower()
    if relation_type in _RELATION_TYPES:
        counts[relation_type] = 1
    return Tally(counts, [(a.logit, nan if a.mass is None else a.mass) for a in scored])


def _slices(tallies: Tallies) -> dict[str, dict[str, Index]]:
    def of(group: str) -> Index:
        return tallies.rows.with_sense(lambda sense: SENSE_TESTS[sense].group == group)

    return {
        "sense": {group: of(group) for group in GROUPS},
        "type": {name: np.flatnonzero(tallies.count(name)[:, 0]) for name in _RELATION_TYPES},
    }


def _columns(tallies: Tallies, index: Index, threshold: float) -> dict[str, Floats]:
    columns, logits = tallies.columns(index, threshold), tallies.score("logit", index)
    event_pairs, blind = columns["event_pairs"], np.zeros(len(tallies.rows))
    blind[tallies.rows.with_sense(lambda sense: SENSE_TESTS[sense].targeted in NEVER_FALSE)] = 1
    columns |= {
        "true": _TRUE * event_pairs,
        "false": (QUESTIONS - _TRUE) * event_pairs,
        "questions": QUESTIONS * event_pairs,
        "blind": blind[index] * event_pairs,
    }
    is_true = np.arange(len(logits)) % QUESTIONS < _TRUE
    pair_of_logit = np.repeat(np.arange(len(index)), tallies.sizes[index])
    return columns | auc_columns(logits, is_true, pair_of_logit, len(index))


def _score_draws(sums: Mapping[str, Floats]) -> Floats:
    return (
        divide(sums["targeted"], sums["true"])
        * divide(sums["counterfactual"], sums["false"])
        * divide(sums["consistent"], sums["questions"])
    )


def _score(totals: Totals) -> Measure:
    return totals.measure(_score_draws(totals.sums), "event_pairs", empty=_NOTHING)


def _share(part: str, whole: str, totals: Totals) -> Measure:
    never = whole == "yes" and totals.columns["pairs"].any()
    return totals.share(part, whole, empty="the model never said yes" if never else _NOTHING)


def _mean_over_senses(totals: Totals) -> Measure:
    """A resample that misses one of the senses has no mean, and is passed over."""
    senses, lone = [], []
    for group, index in _slices(totals.tallies)["sense"].items():
        inside = np.isin(totals.index, index)
        if inside.any():
            senses.append({name: totals.columns[name] * inside for name in _SCORED})
            if totals.bootstrap.part(np.flatnonzero(inside)).groups == 1:
                lone.append(group)
    scores = [_score_draws(sums) for sums in totals.bootstrap.sums_of_tables(senses)]
    draws = np.mean(scores or [totals.sums["pairs"] * nan], axis=0)
    mean = totals.measure(draws, "event_pairs", empty=_NOTHING)
    if not lone:
        return mean
    # Every resample would repeat that sense's score, as if it were certain.
    why = f"a mean needs two or more {totals.bootstrap.unit} of each sense, unlike {lone[0]}"
    draws[1:] = nan
    return Measure(replace(mean.estimate, low=None, high=None, reason=why), draws)


def _flag_metric(flag: str) -> Metric:
    return Metric(
        flag,
        f"{FLAG_TITLES[flag]}, of the answers of yes",
        partial(_share, flag, "yes"),
        shown_as="share",
        lower_is_better=flag == "contradiction",
    )


_METRICS = (
    Metric(
        "score",
        "DiSQ score",
        _score,
        meaning="The DiSQ score runs from 0 to 1. It is the share of true claims that the model "
        "accepts (targeted), times the share of false ones that it rejects (counterfactual), times "
        "the share that it answers alike when they are turned round (consistency). A coin gets "
        f"{COIN}. A text-blind model never reads the text, and accepts just the relations that are "
        "never false here; a score below that shows no understanding.",
        leads=True,
        baselines={"a text-blind model": "text_blind", "a coin": COIN},
    ),
    Metric("targeted", "Targeted accuracy", partial(_share, "targeted", "true")),
    Metric("counterfactual", "Counterfactual accuracy", partial(_share, "counterfactual", "false")),
    Metric("consistency", "Consistency", partial(_share, "consistent", "questions")),
    Metric("mean_over_senses", "Mean over senses", _mean_over_senses, slow=True),
    Metric(
        "text_blind",
        "Baseline: text-blind",
        partial(_share, "blind", "event_pairs"),
        compared=False,
    ),
    Metric("yes_rate", "Yes-rate", partial(_share, "yes", "questions"), shown_as="share"),
    Metric(
        "auc",
        "AUC",
        lambda totals: totals.measure(linear_auc(totals.sums), "questions", empty=_NOTHING),
        baselines={"guessing": 0.5},
    ),
    _flag_metric("symmetric"),
    _flag_metric("contradiction"),
    RIGHT_PAIRS,
    count_metric("event_pairs", "Event pairs"),
)


def _details(totals: Totals) -> dict[str, Any]:
    """`mass` is the mean probability on yes and no together, where the model gives it.

    `undirected` counts the pairs whose sense has no direction, and `added` those that got a
    connective or context.
    """
    tallies = totals.tallies
    masses = tallies.score("mass", totals.index)
    return {
        "coin": COIN,
        "mass": None if np.isnan(masses).all() else float(np.nanmean(masses)),
        "left_out": tallies.left_out,
        "undirected": len(tallies.rows.with_sense(COARSE.__contains__)),
        "added": {name: int(totals.sums[name][0]) for name in ("connective", "context")},
    }


def _note(summary: Summary) -> str:
    details = summary.details
    sentences = [
        "The DiSQ score is the share of true claims accepted (targeted), times the share of false "
        "ones rejected (counterfactual), times the share answered as their converse is "
        f"(consistency). A coin scores {COIN}. A text-blind model says yes to just the relations "
        "that are never false here. AUC is how often a true claim gets more belief than a false "
        "one: 0.5 is guessing."
    ]
    if left_out := details["left_out"]:
        senses = ", ".join(f"{sense} {count:,}" for sense, count in left_out.items())
        why = "no sense" if set(left_out) == {NO_SENSE} else f"another sense ({senses})"
        sentences.append(f"Left out: {counted(sum(left_out.values()), 'pair')} with {why}.")
    if undirected := details["undirected"]:
        sentences.append(f"Read as Arg2-as-…: {counted(undirected, 'pair')} with no direction.")
    for name, count in details["added"].items():
        if count:
            sentences.append(f"The {name} was added to {counted(count, 'pair')}.")
    return " ".join(sentences)


def _warnings(summary: Summary) -> list[str]:
    model, figures, mass = summary.name, summary.figures, summary.details["mass"]
    yes, score, blind = (figures[name].value for name in ("yes_rate", "score", "text_blind"))
    if yes is None or score is None or blind is None:
        return []
    warnings = []
    if yes >= _ALWAYS or yes <= _NEVER:
        word, share = ("yes", yes) if yes >= _ALWAYS else ("no", 1 - yes)
        amount = "every question" if share == 1 else f"nearly every question ({share:.1%})"
        warnings.append(
            f"{model} says {word} to {amount}, so its score shows a habit. Its AUC, "
            f"{figures['auc'].value:.2f}, says whether it leans more to the true claims (0.5: no)."
        )
    elif score < blind:
        warnings.append(
            f"{model} scores {score:.3f}: below the {blind:.3f} that a model gets on these pairs "
            "without reading the text. Such a score shows no understanding."
        )
    if mass is not None and mass < _LITTLE_MASS:
        amount = "almost no" if mass < 0.05 else "little"
        warnings.append(
            f"{model} puts {amount} probability on yes and no ({mass:.1%} on average). It would "
            "mostly say something else, so its answers here mean little. Try an instruction-tuned "
            "model, or another wording."
        )
    return warnings


SCORING = Scoring(
    layout=Layout(version=3, counts=_COUNTS, thresholds=(THRESHOLD,), scores=("logit", "mass")),
    tallier=lambda spec, pairs: partial(_tally, Surroundings(spec, pairs)),
    metrics=_METRICS,
    columns=_columns,
    slices=_slices,
    details=_details,
    note=_note,
    warnings=_warnings,
)
