"""The DiSQ score: targeted accuracy × counterfactual accuracy × consistency."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from disq_core.corpus.senses import COARSE
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.flags import FLAG_TITLES
from disq_core.probes.summary.metrics import (
    RIGHT_PAIRS,
    Measure,
    Measured,
    Metric,
    Slices,
    Totals,
    WholeRun,
)
from disq_core.probes.summary.tallies import NO_SENSE, Index, Tallies
from disq_core.probes.true_false.questions import QUESTIONS
from disq_core.probes.true_false.senses import GROUPS, NEVER_FALSE, SENSE_TESTS
from disq_core.probes.true_false.tally import RELATION_TYPES
from disq_core.statistics.auc import auc_columns, linear_auc
from disq_core.statistics.bootstrap import divide
from disq_core.statistics.estimate import Estimate

COIN = 0.125
_TRUE = 2
"""Of an event pair's questions, the first two are the true ones."""
_NOTHING = "no pair that the model answered has a sense that the true/false probe tests"


@dataclass(frozen=True, kw_only=True)
class Spread:
    """The score under each wording. All other figures are those of the first."""

    scores: tuple[Estimate, ...]
    mean: Estimate
    lowest: float
    highest: float
    standard_deviation: float


def _score(totals: Totals) -> Measure:
    sums = totals.sums
    draws = (
        divide(sums["targeted"], sums["true"])
        * divide(sums["counterfactual"], sums["false"])
        * divide(sums["consistent"], sums["questions"])
    )
    return totals.measure(draws, "event_pairs", empty=_NOTHING)


def _share(part: str, whole: str, totals: Totals) -> Measure:
    never = whole == "yes" and totals.columns["pairs"].any()
    return totals.share(part, whole, empty="the model never said yes" if never else _NOTHING)


def _auc(totals: Totals) -> Measure:
    return totals.measure(linear_auc(totals.sums), "questions", empty=_NOTHING)


SCORE = Metric(
    "score", "DiSQ score", _score, baselines={"a text-blind model": "text_blind", "a coin": COIN}
)
FACTORS = (
    Metric("targeted", "Targeted accuracy", partial(_share, "targeted", "true")),
    Metric("counterfactual", "Counterfactual accuracy", partial(_share, "counterfactual", "false")),
    Metric("consistency", "Consistency", partial(_share, "consistent", "questions")),
)
MEAN = Metric("mean_over_senses", "Mean over senses")
TEXT_BLIND = Metric(
    "text_blind", "Baseline: text-blind", partial(_share, "blind", "event_pairs"), compared=False
)
"""The score of saying yes to just the relations that are never false."""
YES_FLAGS = tuple(
    Metric(
        flag,
        FLAG_TITLES[flag],
        partial(_share, flag, "yes"),
        percent=True,
        lower_is_better=flag == "contradiction",
        tabled=False,
    )
    for flag in ("symmetric", "contradiction")
)
METRICS = (
    SCORE,
    MEAN,
    *FACTORS,
    Metric("yes_rate", "Yes-rate", partial(_share, "yes", "questions"), percent=True),
    Metric("auc", "AUC", _auc, baselines={"guessing": 0.5}),
    *YES_FLAGS,
    TEXT_BLIND,
    RIGHT_PAIRS,
)


def asked_only(tallies: Tallies) -> Tallies:
    asked, rows = tallies.count("event_pairs")[:, 0] > 0, tallies.rows
    senses = rows.senses.only(np.flatnonzero(~asked)).split(NO_SENSE)
    left_out = Counter({sense: len(own) for sense, own in senses.items()})
    if left_out:
        tallies = tallies.only(np.flatnonzero(asked), rows.only(np.flatnonzero(asked)))
    return replace(tallies, left_out=dict(left_out.most_common()))


def score_slices(tallies: Tallies) -> dict[str, dict[str, Index]]:
    def of(group: str) -> Index:
        return tallies.rows.with_sense(lambda sense: SENSE_TESTS[sense].group == group)

    return {
        "sense": {group: of(group) for group in GROUPS},
        "type": {name: np.flatnonzero(tallies.count(name)[:, 0]) for name in RELATION_TYPES},
        "document": tallies.rows.by_document,
    }


def verdict_totals(
    tallies: Tallies, index: Index, threshold: float = THRESHOLD, wording: int = 0
) -> Totals:
    """All parts share the whole run's resamples. The AUC's columns are the first wording's."""
    columns, logits = tallies.columns(index, wording), tallies.score("logit", index)
    event_pairs, blind = columns["event_pairs"], np.zeros(len(tallies.rows))
    blind[tallies.rows.with_sense(lambda sense: SENSE_TESTS[sense].targeted in NEVER_FALSE)] = 1
    columns |= {
        "true": _TRUE * event_pairs,
        "false": (QUESTIONS - _TRUE) * event_pairs,
        "questions": QUESTIONS * event_pairs,
        "blind": blind[index] * event_pairs,
    }
    true = np.arange(len(logits)) % QUESTIONS < _TRUE
    wins = auc_columns(
        logits, true, np.repeat(np.arange(len(index)), tallies.sizes[index]), len(index)
    )
    return Totals(tallies.rows.bootstrap.part(index), columns | wins)


def _mean(tallies: Tallies, scores: Sequence[Measure]) -> Measure:
    """A resample that misses one of them has no mean, and is passed over."""
    mean = np.mean([score.draws for score in scores], axis=0) if scores else np.full(2, np.nan)
    totals = Totals(tallies.rows.bootstrap, {"event_pairs": tallies.count("event_pairs")[:, 0]})
    return totals.measure(mean, "event_pairs", empty=_NOTHING)


def _mean_over_senses(tallies: Tallies, by_sense: Mapping[str, Measured]) -> Measure:
    bootstrap = tallies.rows.bootstrap
    mean = _mean(tallies, [part.figures["score"] for part in by_sense.values()])
    lone = [name for name, part in by_sense.items() if part.figures["score"].bootstrap.groups == 1]
    if not lone:
        return mean
    # Every resample would repeat that sense's score, as if it were certain.
    why = f"a mean needs two or more {bootstrap.unit} of each sense, unlike {lone[0]}"
    mean.draws[1:] = np.nan
    return replace(mean, estimate=replace(mean.estimate, low=None, high=None, reason=why))


def _spread(tallies: Tallies) -> Spread | None:
    pairs, _, wordings = tallies.counts.shape
    if wordings < 2 or not pairs:
        return None
    scores = [_score(verdict_totals(tallies, np.arange(pairs), wording=n)) for n in range(wordings)]
    values = np.array([score.draws[0] for score in scores])
    return Spread(
        scores=tuple(score.estimate for score in scores),
        mean=_mean(tallies, scores).estimate,
        lowest=float(values.min()),
        highest=float(values.max()),
        standard_deviation=float(values.std(ddof=1)),
    )


def whole_run(tallies: Tallies, slices: Slices) -> WholeRun:
    """`mass` is the mean probability on yes and no together, where the model gives it.

    `undirected` counts the pairs whose sense has no direction, and `added` those that got a
    connective or context.
    """
    masses = tallies.score("mass", np.arange(len(tallies.rows)))
    return {MEAN.name: _mean_over_senses(tallies, slices["sense"])}, {
        "coin": COIN,
        "mass": None if np.isnan(masses).all() else float(np.nanmean(masses)),
        "paraphrases": _spread(tallies),
        "left_out": tallies.left_out,
        "undirected": len(tallies.rows.with_sense(COARSE.__contains__)),
        "added": {name: int(tallies.count(name)[:, 0].sum()) for name in ("connective", "context")},
    }
