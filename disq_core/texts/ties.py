"""What a model of the open probe makes of a sentence beside each of those before it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import logsumexp

from disq_core.corpus.article import FALL
from disq_core.corpus.pair import Pair
from disq_core.events.finding import main_event
from disq_core.models.contract import Query, Refusal, Reply
from disq_core.probes.batches import PAIR_CHARACTERS, ask_groups
from disq_core.probes.open.gaps import text_pair
from disq_core.probes.open.reading import both_ways
from disq_core.probes.open.wording import DEFAULT_WORDING
from disq_core.probes.registry import DEFAULT_PROBE, PROBES
from disq_core.probes.relations import LINKING, PLACES, RELATIONS
from disq_core.probes.spec import RunSpec
from disq_core.statistics.bootstrap import Floats
from disq_core.texts.reading import Place

# A model that gives no probabilities is certain, and one such answer would drown all the others.
_SUREST = 10.0


@dataclass(frozen=True, kw_only=True)
class Anchoring:
    """A model's result for one sentence. `refusal` says why some or all of it is missing.

    `ties` has the numbers of earlier sentences, each with the log-odds that the two are related.
    `leads_back` says whether the answer finder, given the question, picks this sentence.
    """

    anchor: int | None = None
    relation: str | None = None
    question: str | None = None
    ties: Sequence[tuple[int, float]] = ()
    refusal: str | None = None
    leads_back: bool = False


def equipped(model: Any) -> Any:
    """A masked model gets its read-out."""
    return PROBES[DEFAULT_PROBE].equip(RunSpec(model="any"), model)


def tie_sentences(places: Sequence[Place], model: Any) -> list[Anchoring]:
    """One pass a pair for a masked model, and one more for each anchor."""
    pairs = {
        (index, earlier): _pair(place, earlier)
        for index, place in enumerate(places)
        for earlier in place.earlier
    }
    rated = dict(zip(pairs, _relation_logits(list(pairs.values()), model), strict=True))
    found = [_anchoring({n: rated[index, n] for n in p.earlier}) for index, p in enumerate(places)]
    chosen = [(index, each.anchor) for index, each in enumerate(found) if each.anchor]
    logits = {key: value for key in chosen if not isinstance(value := rated[key], Refusal)}
    if hasattr(model, "rate") and logits:
        # The pair's matrix reads it both ways round, and its arc must name the same relation.
        turned = [text_pair(pairs[key], pairs[key].events, backwards=True) for key in logits]
        for key, rating in zip(logits, model.rate(turned), strict=True):
            if not isinstance(rating, Refusal):
                logits[key] = both_ways(logits[key], rating.pair)
    for (index, anchor), scores in logits.items():
        # Of equals the last, which claims least.
        relation = max(reversed(RELATIONS), key=lambda name: scores[PLACES[name]])
        (question,) = _questions(pairs[index, anchor], [relation])
        found[index] = replace(found[index], relation=relation, question=question)
    return found


def _pair(place: Place, earlier: int) -> Pair:
    first, second = place.sentence(earlier), place.sentence(place.number)
    events = (main_event(first, 1), main_event(second, 2))
    return Pair(id="", sentence1=first, sentence2=second, events=events)


def _questions(pair: Pair, relations: Sequence[str]) -> list[str]:
    return [question for *_, question in DEFAULT_WORDING.questions(pair.events[:1], relations)]


def _relation_logits(pairs: Sequence[Pair], model: Any) -> list[Floats | Refusal]:
    """For each pair, every relation's log-odds against none, in the order of the text.

    Any sentence answers the question of a relation that makes no link, so that is not asked.
    """
    is_masked = hasattr(model, "rate")

    def inputs(pair: Pair) -> list[Any]:
        if len(pair.sentence1) + len(pair.sentence2) > PAIR_CHARACTERS:
            return []
        if is_masked:
            return [text_pair(pair, pair.events)]
        return [
            Query(question=text, sentence1=pair.sentence1, sentence2=pair.sentence2, answer_side=2)
            for text in _questions(pair, LINKING)
        ]

    def logits(results: Sequence[Any]) -> Floats | Refusal:
        if not results:
            return Refusal(reason=f"the two sentences have over {PAIR_CHARACTERS:,} characters")
        if refusal := next((each for each in results if isinstance(each, Refusal)), None):
            return refusal
        if is_masked:
            return np.array(results[0].pair)
        answered = dict(zip(LINKING, map(_found_logit, results), strict=True))
        return np.array([answered.get(name, -_SUREST) for name in RELATIONS])

    asked = list(map(inputs, pairs))
    return list(map(logits, ask_groups(model.rate if is_masked else model.answer, asked)))


def _found_logit(reply: Reply) -> float:
    """An answer that is not in the sentence does not tie it to anything."""
    return -_SUREST if reply.start is None else float(np.clip(reply.logit, -_SUREST, _SUREST))


def _anchoring(rated: dict[int, Floats | Refusal]) -> Anchoring:
    ties = {
        number: round(float(logsumexp(logits)), 3)
        for number, logits in rated.items()
        if not isinstance(logits, Refusal)
    }
    reasons = [result.reason for result in rated.values() if isinstance(result, Refusal)]
    distances = {number: steps for steps, number in enumerate(reversed(rated), 1)}
    anchor = max(ties, key=lambda n: ties[n] - FALL * np.log(distances[n]), default=None)
    return Anchoring(anchor=anchor, ties=list(ties.items()), refusal=next(iter(reasons), None))
