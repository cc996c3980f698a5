"""Readings and their agreement with people, on cases worked out by hand."""

import random

import pytest
from scipy.stats import mannwhitneyu

from disq_core.corpus.senses import turned
from disq_core.probes.open.reading import pair_reading
from disq_core.probes.relations import RELATIONS, voted_relation
from tests.made_up import answer, probed, results_of

REASON, RESULT = "Contingency.Cause.Reason", "Contingency.Cause.Result"
MANNER = "Expansion.Manner.Arg2-as-manner"


def believing(reason, result=0.5, name="p", **fields):
    """Sentence 1 is asked for its reason and its result, and gives these strengths."""
    answers = (answer("A1", "reason", "B1", reason), answer("A1", "result", "B1", result))
    return probed(*answers, name=name, **fields)


def summary(pairs):
    return results_of(pairs).summary()


def test_a_reading_runs_from_sentence_one_and_ignores_the_gold():
    answers = [
        answer("A1", "reason", "B1", 0.9),
        answer("A2", "reason", "B1", 0.875),
        answer("B1", "result", "A1", 0.5),
        answer("A1", "result", "B1", 0.5),
        answer("B1", "reason", "A1", 0.5),
    ]
    # Reason: the odds 9 and 7 average 8, and with the reverse's 1, (8 × 8 × 1) ^ ⅓ = 4.
    expected = pytest.approx({"reason": 4 / 6, "result": 1 / 6, "none": 1 / 6})
    assert pair_reading(probed(*answers)) == expected
    assert pair_reading(probed(*answers, sense=RESULT, meta={"votes": {RESULT: 9}})) == expected
    assert pair_reading(probed()) is None


def test_agreement_stands_beside_what_people_reach():
    found = summary(
        [
            believing(0.9, name=1, meta={"votes": {REASON: 2, RESULT: 1, MANNER: 1}}),
            believing(0.1, name=2, meta={"votes": {REASON: 3}}),
            believing(0.5, name=3, sense=RESULT),
            believing(0.9, name=4),
        ]
    )["reading"]
    values = {key: found[key]["value"] for key in ("agreement", "commonest", "two_people", "panel")}
    # Pair 3 ties, and gets half. On pair 1, a reason voter meets a tie of three among the others.
    assert values == pytest.approx(
        {
            "agreement": (1 / 2 + 0 + 1 / 2) / 3,
            "commonest": (1 / 2 + 1 + 0) / 3,
            "two_people": (2 / 12 + 1) / 2,
            "panel": (1 / 2 * 1 / 3 + 1) / 2,
        }
    )
    assert (found["agreement"]["n"], found["panel"]["n"]) == (3, 2)
    assert found["mean_auc"]["value"] is None and "8 pairs" in found["mean_auc"]["reason"]


def test_mean_auc_is_over_the_relations_that_two_people_chose_eight_times():
    dice, pairs = random.Random(0), []
    for n in range(40):
        votes = {REASON: dice.randint(0, 3), RESULT: 2 if n < 7 else 1, MANNER: 1}
        strength = dice.uniform(0.1, 0.5) + votes[REASON] / 10
        pairs.append(believing(strength, name=n, doc=str(n % 12), meta={"votes": votes}))
    chosen, rest = (
        [pair_reading(p)["reason"] for p in pairs if (p.pair.meta["votes"][REASON] >= 2) is side]
        for side in (True, False)
    )
    found = summary(pairs)["reading"]
    auc = found["mean_auc"]
    assert list(found["auc"]) == ["reason"] and auc["low"] < auc["value"] < auc["high"]
    assert auc["value"] == pytest.approx(mannwhitneyu(chosen, rest)[0] / len(chosen) / len(rest))


def test_every_relation_has_a_sense_and_turns_with_it():
    for relation in RELATIONS.values():
        assert {voted_relation(turned(sense)) for sense in relation.senses} == {relation.converse}
    assert voted_relation("Contingency.Cause+Belief.Reason+Belief") == "reason"
    assert voted_relation("Comparison.Concession") == "denial"
    assert voted_relation("Contingency.Cause") is None
