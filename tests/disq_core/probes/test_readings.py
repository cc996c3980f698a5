"""When a pair is right, and how that is put in words."""

from collections import Counter
from dataclasses import replace

import pytest

from disq_core.drawing.readings import reading_html, reading_sentences
from disq_core.probes.open.reading import open_reading
from disq_core.probes.readings import Reading, relation_votes
from disq_core.probes.relations import RELATIONS
from disq_core.probes.true_false.probe import TRUE_FALSE
from tests.judges import REASON, RESULT
from tests.made_up import answer, probed, read_as

CHANCES = {"reason": 0.5, "result": 0.2, "contrast": 0.2, "none": 0.1}


@pytest.mark.parametrize(
    ("votes", "people", "outcome", "said"),
    [
        ({"reason": 6, "result": 4}, "reason", "right", "People say “reason” (6 of 10 votes)."),
        ({"result": 3, "reason": 3}, "reason", "right", "(3 of 6 votes each)"),
        ({"result": 1}, "result", "reversed", "The data says “result”."),
        ({"contrast": 2, "reason": 1}, "contrast", "wrong", "People say “contrast”"),
        ({"detail": 1}, "detail", "wrong", "This run never asked about that"),
        ({"(Manner)": 2}, "other", "wrong", "We have no relation for that"),
        ({}, None, None, "no relation to check"),
    ],
)
def test_a_pair_is_right_when_its_top_relation_is_a_most_voted_one(votes, people, outcome, said):
    reading = Reading(chances=CHANCES, votes=Counter(votes))
    assert (reading.top, reading.people, reading.outcome) == ("reason", people, outcome)
    own, others = reading_sentences(reading, "m")
    assert own.startswith("m reads the whole pair as “reason” (50%)") and said in others


def test_where_none_wins_the_reading_says_no_relation():
    of_all = open_reading(probed(*(answer("A1", name, "B1", 0.01) for name in RELATIONS)))
    assert "m reads no relation" in reading_html(of_all, "m")
    reading = Reading(chances={"example": 0.004, "result": 0.001, "none": 0.995}, votes=Counter())
    assert "m reads none of the relations asked" in (shown := reading_html(reading, "m"))
    assert "whole pair as" not in shown


def test_a_model_that_cannot_choose_is_not_right_by_the_order_of_the_relations():
    reading = Reading(chances={"reason": 0.4, "result": 0.4, "none": 0.2}, votes=Counter(reason=1))
    assert (reading.top, reading.outcome) == ("undecided", "wrong")
    assert "&lt;m&gt; is undecided between" in reading_html(reading, "<m>")


@pytest.mark.parametrize(
    ("sense", "votes", "expected"),
    [
        ("Contingency.Cause", None, {}),
        ("Contingency.Cause+Belief", None, {}),
        ("Temporal", None, {}),
        ("Comparison.Concession", None, {"denial": 1}),
        ("Expansion.Manner", None, {"(Expansion.Manner)": 1}),
        (None, {"Cause": 3, "reason": 1}, {}),
        (None, {"reason": 3, "Example": 5}, {"reason": 3, "example": 5}),
    ],
)
def test_a_sense_with_no_direction_judges_nothing(sense, votes, expected):
    assert relation_votes(read_as("reason", 0, sense, meta={"votes": votes}).pair) == expected


def test_peoples_votes_judge_a_true_false_reading_too():
    claims = (
        replace(answer("A1", "reason", "B1", 0.2), expected=True),
        replace(answer("A1", "result", "B1", 0.9), expected=False),
    )
    assert TRUE_FALSE.reading(probed(*claims, sense=REASON)).outcome == "reversed"
    tied = probed(*claims, sense=REASON, meta={"votes": {REASON: 5, RESULT: 5}})
    assert TRUE_FALSE.reading(tied).outcome == "right"
