"""What a model makes of a whole pair, from its answers alone, and how people's votes fall."""

from collections import Counter, defaultdict
from math import exp, log, nan
from statistics import fmean

from disq_core.probes.answers import ProbedPair
from disq_core.probes.readings import Reading, highest, relation_votes, top_relations
from disq_core.probes.relations import NONE, RELATIONS, voted_relation

# Sentence 1's questions meet the text in its own order, which is the order that models know.
_WEIGHTS = {1: 2, 2: 1}
READING_SCORES = (
    "voters", "agreement", "two_people", "panel",
    *(f"{kind} {name}" for kind in ("reading", "votes") for name in RELATIONS),
)  # fmt: skip


def pair_reading(probed: ProbedPair) -> dict[str, float] | None:
    """The probability of each relation asked, from sentence 1 to 2, and of none.

    An answer's logit is its log-odds against no answer. A relation's odds are averaged over a
    sentence's events, and its log-odds over the two sentences.
    """
    logits: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for answer in probed.answers:
        logits[probed.forwards(answer)][probed.event(answer.source).side].append(answer.logit)
    asked = {answer.relation for answer in probed.answers}
    scores = {
        name: fmean(list(map(_mean_odds, own.values())), [_WEIGHTS[side] for side in own])
        for name in RELATIONS
        if name in asked and (own := logits[name])
    }
    if not scores:
        return None
    top = max(0.0, *scores.values())
    odds = {name: exp(score - top) for name, score in (scores | {NONE: 0.0}).items()}
    return {name: own / sum(odds.values()) for name, own in odds.items()}


def _mean_odds(logits: list[float]) -> float:
    top = max(logits)
    return top + log(fmean(exp(logit - top) for logit in logits))


def open_reading(probed: ProbedPair) -> Reading | None:
    if (chances := pair_reading(probed)) is None:
        return None
    gold = voted_relation(probed.pair.sense or "")
    return Reading(chances=chances, votes=relation_votes(probed.pair), gold=gold)


def reading_scores(found: Reading | None) -> list[float]:
    """One for each of `READING_SCORES`, and NaN for a relation that was not asked."""
    reading, votes = (found.chances, found.votes) if found else ({}, Counter())
    voters = votes.total()
    agreement = two_people = panel = 0.0
    if voters:
        agreement = fmean(votes[name] for name in top_relations(reading)) / voters
    if voters > 1:
        two_people = sum(n * (n - 1) for n in votes.values()) / (voters * (voters - 1))
        for name, count in votes.items():
            chosen = highest({**votes, name: count - 1})
            panel += (name in chosen) / len(chosen) * count / voters
    chances = (reading.get(name, nan) for name in RELATIONS)
    return [voters, agreement, two_people, panel, *chances, *(votes[name] for name in RELATIONS)]
