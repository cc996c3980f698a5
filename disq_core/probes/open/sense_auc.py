"""How strongly a model's answers point to each of four relations between the sentences."""

from statistics import fmean

from disq_core.probes.answers import ProbedPair
from disq_core.probes.relations import RELATIONS

AUC_RELATIONS = ("reason", "result", "after", "example")


def sense_scores(probed: ProbedPair) -> tuple[float, ...]:
    """One score for each of `AUC_RELATIONS`. The pair must have answers.

    The score for r is the highest logit among sentence 1's r questions and sentence 2's
    converse(r) questions, minus the pair's mean logit.
    """
    side = {event.id: event.side for event in probed.events}
    mean = fmean(answer.logit for answer in probed.answers)

    def score(relation: str) -> float:
        asked = {1: relation, 2: RELATIONS[relation].converse}
        logits = (a.logit for a in probed.answers if a.relation == asked[side[a.source]])
        return max(logits, default=mean) - mean

    return tuple(map(score, AUC_RELATIONS))
