"""Each flag is raised by the fault that it names, and by no other. The models are scripted."""

from dataclasses import replace

import pytest

import disq_core as disq
from disq_core.probes.flags import FLAGS, find_links
from disq_core.probes.open.wording import DEFAULT_WORDING
from disq_core.probes.relations import LINKING, RELATIONS
from tests.made_up import answer, probed

TEXTS = {1: "The town closed the bridge.", 2: "The river flooded the road."}
DIRECTED = [name for name, relation in RELATIONS.items() if relation.converse != name]
# A question is then its relation's name, and the event.
WORDING = {name: f"{name} {{event}}?" for name in DEFAULT_WORDING.templates}


class Planted:
    """`says(relation, forwards, related)` gives whether it answers."""

    def __init__(self, says):
        self.says = says

    def answer(self, queries):
        replies = []
        for query in queries:
            texts = {1: query.sentence1, 2: query.sentence2}
            sure = self.says(query.question.split()[0], query.answer_side == 2, texts == TEXTS)
            text, odds = texts[query.answer_side], (0.9, 2.2) if sure else (0.1, -2.2)
            replies.append(
                disq.Reply(text=text, start=0, end=len(text), strength=odds[0], logit=odds[1])
            )
        return replies


def outcome(says):
    result = disq.probe_pair(*TEXTS.values(), Planted(says), relations="all", wording=WORDING)
    links = result.flags()
    assert len(links) == 2
    return {flag for flag in FLAGS if links[flag].all()}, links[list(FLAGS)].sum().sum(), result


def is_gold(gold, relation, forwards):
    return relation == (gold if forwards else RELATIONS[gold].converse)


@pytest.mark.parametrize("gold", LINKING)
def test_a_model_that_knows_the_gold_is_symmetric_and_otherwise_clean(gold):
    *flags, result = outcome(lambda r, forwards, related: related and is_gold(gold, r, forwards))
    assert flags == [{"symmetric"}, 2]
    assert max(result.reading, key=result.reading.get) == gold


@pytest.mark.parametrize("gold", DIRECTED)
def test_a_model_that_confuses_direction_is_in_contradiction(gold):
    assert outcome(lambda r, _, related: related and r == gold)[:2] == ({"contradiction"}, 2)


@pytest.mark.parametrize("gold", ["reason", "detail", "contrast"])
def test_a_model_that_ignores_the_other_sentence_hallucinates(gold):
    found = outcome(lambda r, forwards, _: is_gold(gold, r, forwards))
    assert found[:2] == ({"symmetric", "hallucination"}, 4)


def test_same_situation_is_read_and_makes_no_link():
    model = Planted(lambda relation, *_: relation == "same-situation")
    result = disq.probe_pair(*TEXTS.values(), model, wording=WORDING)
    assert result.flags().empty
    assert max(result.reading, key=result.reading.get) == "same-situation"


@pytest.mark.parametrize(("careful", "share"), [(True, 0), (False, 1)])
def test_control_pairs_show_a_model_that_links_unrelated_sentences(careful, share):
    class Reading(Planted):
        def answer(self, queries):
            replies = super().answer(queries)
            apart = [careful and "river" not in query.sentence2 for query in queries]
            return [
                replace(r, strength=0.1) if no else r for r, no in zip(replies, apart, strict=True)
            ]

    pairs = [(TEXTS[1], f"The river flooded {number} roads.") for number in range(24)]
    results = disq.probe(pairs, Reading(lambda *_: True), relations=["reason"], wording=WORDING)
    linked = results.summary()["overall"]["unrelated_linked"]
    assert linked["value"] == share and 0 < linked["n"] < 12


def test_a_contradiction_says_which_link_is_the_weaker():
    answers = [answer("A1", "detail", "B1", 0.9), answer("B1", "detail", "A1", 0.6)]
    links = find_links(probed(*answers, answer("A2", "after", "B2")))
    assert [link.weaker for link in links] == [False, True, None]


def test_true_false_claims_contradict_as_links_do():
    def conflicts(relation):
        claims = (answer(a, relation, b, in_text=False) for a, b in (("A1", "B1"), ("B1", "A1")))
        return [link.flags for link in find_links(probed(*claims))]

    assert conflicts("reason") == conflicts("detail") == [("contradiction",)] * 2
