"""What a model makes of a whole pair, from its answers alone, and how people's votes fall."""

from collections import defaultdict
from math import exp, log
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike

from disq_core.probes.answers import ProbedPair
from disq_core.probes.readings import Reading, relation_votes
from disq_core.probes.relations import NONE, RELATIONS, voted_relation
from disq_core.statistics.bootstrap import Floats

# Sentence 1's questions meet the text in its own order, which is the order that models know.
_SIDE_WEIGHTS = {1: 2, 2: 1}
_CONVERSES = [list(RELATIONS).index(relation.converse) for relation in RELATIONS.values()]


def both_ways(forwards: ArrayLike, backwards: ArrayLike) -> Floats:
    """A masked model's log-odds of each relation, from those with the sentences in either order."""
    turned = np.asarray(backwards)[_CONVERSES]
    return np.asarray(
        np.average([np.asarray(forwards), turned], axis=0, weights=list(_SIDE_WEIGHTS.values()))
    )


def pair_reading(probed: ProbedPair) -> dict[str, float] | None:
    """The probability of each relation asked, from sentence 1 to 2, and of none.

    An answer's logit is its log-odds against no answer; a masked model has one for the whole pair.
    A relation's odds are averaged over a sentence's events, and its log-odds over the sentences.
    """
    logits: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for answer in probed.in_wording(0).answers:
        logit = answer.logit if answer.pair_logit is None else answer.pair_logit
        logits[probed.forwards(answer)][probed.event(answer.source).side].append(logit)
    asked = {answer.relation for answer in probed.answers}
    scores = {
        name: fmean(list(map(_mean_odds, sides.values())), [_SIDE_WEIGHTS[side] for side in sides])
        for name in RELATIONS
        if name in asked and (sides := logits[name])
    }
    if not scores:
        return None
    top = max(0.0, *scores.values())
    odds = {name: exp(score - top) for name, score in (scores | {NONE: 0.0}).items()}
    return {name: value / sum(odds.values()) for name, value in odds.items()}


def _mean_odds(logits: list[float]) -> float:
    top = max(logits)
    return top + log(fmean(exp(logit - top) for logit in logits))


def open_reading(probed: ProbedPair) -> Reading | None:
    if (chances := pair_reading(probed)) is None:
        return None
    gold = voted_relation(probed.pair.sense or "")
    return Reading(chances=chances, votes=relation_votes(probed.pair), gold=gold)
