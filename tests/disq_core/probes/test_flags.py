"""The flags against a brute-force reading of docs/reference/method.md, whose table is retyped."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from disq_core.probes.answers import THRESHOLDS
from disq_core.probes.flags import find_links
from disq_core.probes.matrix import build_matrix
from disq_core.probes.open.scoring import tally_pair
from disq_core.probes.packed_links import ceiling_test, listing_columns
from tests.made_up import answer, probed

TURNS = [("reason", "result"), ("before", "after"), ("example", "general")]
CONVERSE = (
    dict(TURNS) | {b: a for a, b in TURNS} | {r: r for r in ("during", "contrast", "similar")}
)
CLASHES = [{*turn} for turn in TURNS] + [
    {"contrast", "similar"},
    {"before", "during"},
    {"after", "during"},
]


@st.composite
def answers(draw):
    asked = st.tuples(st.sampled_from(["A1", "A2", "B1", "B2"]), st.sampled_from(sorted(CONVERSE)))
    found = []
    for source, relation in draw(st.lists(asked, unique=True, min_size=8, max_size=36)):
        other = "B" if source[0] == "A" else "A"
        target = draw(st.sampled_from([f"{other}1", f"{other}2", None]))
        found.append(
            answer(
                source,
                relation,
                target,
                strength=draw(st.sampled_from([0.02, 0.3, 0.5, 0.51, 0.7, 0.99])),
                controls=draw(
                    st.just(()) | st.tuples(*[st.sampled_from([-3.0, -0.1, 0.0, 9.0])] * 3)
                ),
                in_text=target is not None or draw(st.booleans()),
            )
        )
    return found


def by_definition(all_answers, threshold):
    links = [a for a in all_answers if a.strength > threshold]

    def turned(a):
        if a.source[0] == "A":
            return a.source, a.relation, a.target
        return a.target, CONVERSE[a.relation], a.source

    def flags(a):
        triples = [(b.source, b.relation, b.target) for b in links]
        if a.target and (a.target, CONVERSE[a.relation], a.source) in triples:
            yield "symmetric"
        first, relation, second = turned(a)
        others = [r for e1, r, e2 in map(turned, links) if (e1, e2) == (first, second)]
        if a.target and any({relation, other} in CLASHES for other in others):
            yield "contradiction"
        if a.start is None or any(expit(c.logit) >= 0.9 * expit(a.logit) for c in a.controls):
            yield "hallucination"

    return {a: tuple(flags(a)) for a in links}


@given(answers(), st.sampled_from(THRESHOLDS))
def test_flags_follow_their_definitions(given_answers, threshold):
    links = find_links(probed(*given_answers), threshold)
    assert {link.answer: link.flags for link in links} == by_definition(given_answers, threshold)


@given(answers(), st.sampled_from(THRESHOLDS))
def test_evidence_is_mutual(given_answers, threshold):
    links = {link.answer: link for link in find_links(probed(*given_answers), threshold)}
    for own, link in links.items():
        assert link.mirror is None or links[link.mirror].mirror == own
        assert all(own in links[other].conflicts for other in link.conflicts)


@given(answers())
@pytest.mark.slow
def test_a_tally_counts_the_flags_at_every_threshold(given_answers):
    pair = probed(*given_answers)
    tally, ceilings = tally_pair(pair), listing_columns(pair)["ceilings"]
    for threshold in THRESHOLDS:
        expected = list(by_definition(given_answers, threshold).values())
        assert tally.counts["links"][THRESHOLDS.index(threshold)] == len(expected)
        for flag in ("symmetric", "contradiction", "hallucination"):
            count = sum(flag in flags for flags in expected)
            assert tally.counts[flag][THRESHOLDS.index(threshold)] == count
            place, byte = ceiling_test(flag, None, threshold)
            assert (ceilings[place] > byte[0]) == (count > 0)


def test_a_later_event_can_be_a_reason():
    links = find_links(probed(answer("A1", "reason", "B1"), answer("A1", "after", "B1")))
    assert [link.flags for link in links] == [(), ()]


def test_an_answer_with_no_controls_is_not_checked():
    (link,) = find_links(probed(answer("A1", "reason", "B1")))
    assert not link.checked


def test_a_cell_has_its_strongest_link_and_one_relation_keeps_its_flags():
    one = probed(
        answer("A1", "reason", "B1", 0.6),
        answer("A1", "result", "B1", 0.8),
        answer("B2", "after", None),
    )
    whole = build_matrix(one)
    assert {place: whole.value(place) for place in whole.cells} == {
        ("A1", "B1"): 0.8,
        ("B2", None): 0.9,
    }
    matrix = build_matrix(one, 0.5, lambda a: a.relation == "reason")
    assert matrix.value(("A1", "B1")) == 0.6
    assert [link.flags for link in matrix.cells["A1", "B1"]] == [("contradiction",)]
