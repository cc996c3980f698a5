from dataclasses import replace

import pytest

from disq_core.corpus.pair import Event, Pair
from disq_core.models.contract import Reply
from disq_core.models.loading import QA_MODEL, load_model
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.asking import find_target, probe_pairs
from disq_core.probes.relations import RELATIONS

FLOOD = Pair(id="flood", sentence1="The town closed the bridge.", sentence2="The river flooded.")
POOL = ControlPool(())


def event(name, *ranges):
    side = 1 if name[0] == "A" else 2
    return Event(id=name, side=side, text=name, ranges=ranges, predicate=ranges[0])


@pytest.fixture(scope="module")
def model(real_models):
    return load_model(QA_MODEL, device="cpu")


def test_every_event_is_asked_every_relation_and_only_links_are_checked(model):
    [probed] = probe_pairs([FLOOD], model, controls=POOL)
    asked = [(answer.source, answer.relation) for answer in probed.answers]
    assert asked == [(source, relation) for source in ("A1", "B1") for relation in RELATIONS]
    why = probed.answers[0]
    assert (why.question, why.target) == ("Why did the town close the bridge?", "B1")
    assert "river flooded" in why.text
    assert why.strength > 0.5
    for answer in probed.answers:
        other = FLOOD.sentence2 if answer.source == "A1" else FLOOD.sentence1
        assert other[answer.start : answer.end] == answer.text
        assert len(answer.controls) == (3 if answer.is_link() else 0)


def test_a_control_replaces_the_answering_sentence_and_keeps_the_other():
    class Counter:
        def answer(self, queries):
            logits = [1000 * len(query.sentence1) + len(query.sentence2) for query in queries]
            return [Reply(text="The", start=0, end=3, strength=1, logit=n) for n in logits]

    [probed] = probe_pairs([FLOOD], Counter(), controls=POOL)
    first, last = probed.answers[0], probed.answers[-2]
    assert [c.logit for c in first.controls] == [27_000 + len(s) for s in POOL.pick(FLOOD, 2)]
    assert [c.logit for c in last.controls] == [1000 * len(s) + 18 for s in POOL.pick(FLOOD, 1)]


def test_a_pair_too_long_is_refused_by_name_and_the_others_go_on(model):
    endless = replace(event("A1", (0, 3)), text="word " * 600)
    pairs = [replace(FLOOD, id="endless", events=(endless,)), FLOOD]
    refused, probed = probe_pairs(pairs, model, controls=None)
    assert "endless" in refused.refusal
    assert "512" in refused.refusal
    assert refused.answers == ()
    assert (len(probed.answers), probed.refusal) == (32, None)


@pytest.mark.parametrize(
    ("span", "target"), [((0, 12), "B1"), ((12, 18), "B2"), ((19, 40), "B3"), ((20, 25), None)]
)
def test_the_target_is_the_event_overlapped_most_and_of_equals_the_shortest(span, target):
    events = [event("B1", (0, 20)), event("B2", (10, 20)), event("B3", (0, 3), (25, 30))]
    assert getattr(find_target(events, *span), "id", None) == target
