"""What a model makes of a whole pair, from its answers alone, and how people's votes fall."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from math import exp, log, nan
from statistics import fmean

from disq_core.corpus.pair import Pair
from disq_core.corpus.votes import votes_or_gold
from disq_core.probes.answers import ProbedPair
from disq_core.probes.relations import NONE, RELATIONS, voted_relation

_SHOWN = 3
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


def top_relations(reading: Mapping[str, float]) -> list[str]:
    """The likeliest other than none; several where they tie."""
    return _highest({name: chance for name, chance in reading.items() if name != NONE})


def _highest(amounts: Mapping[str, float]) -> list[str]:
    most = max(amounts.values())
    return [name for name, amount in amounts.items() if amount == most]


def relation_votes(pair: Pair) -> Counter[str]:
    """A sense that has no relation stands for itself."""
    votes: Counter[str] = Counter()
    for sense, count in votes_or_gold(pair).items():
        votes[voted_relation(sense) or f"({sense})"] += count
    return votes


def reading_scores(probed: ProbedPair) -> list[float]:
    """One for each of `READING_SCORES`, and NaN for a relation that was not asked."""
    reading, votes = pair_reading(probed) or {}, relation_votes(probed.pair)
    voters = votes.total() if reading else 0
    agreement = two_people = panel = 0.0
    if voters:
        agreement = fmean(votes[name] for name in top_relations(reading)) / voters
    if voters > 1:
        two_people = sum(n * (n - 1) for n in votes.values()) / (voters * (voters - 1))
        for name, count in votes.items():
            chosen = _highest({**votes, name: count - 1})
            panel += (name in chosen) / len(chosen) * count / voters
    chances = (reading.get(name, nan) for name in RELATIONS)
    return [voters, agreement, two_people, panel, *chances, *(votes[name] for name in RELATIONS)]


def reading_text(probed: ProbedPair) -> str:
    reading, votes = pair_reading(probed), relation_votes(probed.pair)
    if reading is None:
        return ""
    likely = sorted(reading, key=lambda name: -reading[name])[:_SHOWN]
    text = "Reading: " + ", ".join(f"{name} {reading[name]:.0%}" for name in likely) + "."
    if votes.total() > 1:
        counts = ", ".join(f"{name} {count}" for name, count in votes.most_common())
        text += f" People's votes: {counts}."
    return text
