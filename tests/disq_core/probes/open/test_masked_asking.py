"""The real roberta-base, with the read-out that ships."""

import json
from collections import Counter
from dataclasses import replace

import pytest

import disq_core as disq
from disq_core.corpus.records import pair_record
from disq_core.corpus.sample import sample_pairs
from disq_core.models.loading import MASKED_MODEL
from disq_core.probes.open.readout import readout_for
from disq_core.probes.relations import RELATIONS, gold_relation

PAIRS = sample_pairs().pairs[:6]


@pytest.fixture(scope="module")
def model(real_models):
    return disq.load_model(MASKED_MODEL)


@pytest.fixture(scope="module")
def results(model):
    return disq.probe(PAIRS, model)


def test_its_links_are_answers_like_any_other_and_a_cell_has_one(model, results):
    assert readout_for(model).fitted_on == "GUM and EventStoryLine"
    for result in results:
        answers, events = result.to_frame(), result.events()
        asked = answers.drop_duplicates(["source", "relation"])
        assert Counter(asked.relation) == dict.fromkeys(RELATIONS, len(events))
        assert list(answers.answer) == list(events.text[answers.target])
        links = answers[answers.link]
        assert not links.duplicated(["source", "target"]).any()
        assert all(len(controls) == 3 for controls in links.controls)
        assert sum(result.reading.values()) == pytest.approx(1)


def test_it_ranks_the_gold_high_and_tells_an_unrelated_sentence(model, results):
    ranks = [
        sorted(RELATIONS, key=lambda r: -one.reading[r]).index(gold_relation(one.pair.sense))
        for one in results
    ]
    assert sum(rank < 3 for rank in ranks) >= 4
    apart = disq.probe_pair(PAIRS[0].sentence1, "Lentils need no soaking.", model)
    assert apart.reading["none"] > 3 * results[0].reading["none"]
    assert apart.flags().empty


def test_an_event_links_to_several_in_their_order_in_time(model):
    result = disq.probe_pair(
        "The police arrested the driver on Monday.",
        "He had stolen a lorry the night before, and he had crashed it into a wall.",
        model,
    )
    earlier = result.flags().query("source == 'A1' and relation in ['before', 'reason']")
    assert sorted(earlier.target) == ["B1", "B2"]


def test_exported_events_get_the_answers_that_parsed_ones_do(model, results, tmp_path):
    records = [pair_record(result.pair) | {"events": events_of(result)} for result in results]
    (path := tmp_path / "events.jsonl").write_text("\n".join(map(json.dumps, records)))
    again = disq.probe(disq.read_pairs(path), model)
    assert list(again.to_frame().logit) == pytest.approx(list(results.to_frame().logit), abs=0.01)


def events_of(result):
    return result.events().reset_index().to_dict("records")


def test_the_directions_are_asked_apart(results):
    logits = results[4].to_frame().set_index(["source", "relation", "target"]).logit.to_dict()
    mirrored = [
        (logit, logits[mirror])
        for (source, relation, target), logit in logits.items()
        if (mirror := (target, RELATIONS[relation].converse, source)) in logits
    ]
    assert mirrored and all(abs(there - back) > 1e-4 for there, back in mirrored)


def test_an_answer_depends_on_neither_the_other_relations_nor_the_gold(model, results):
    blind = replace(PAIRS[0], sense=None)
    some = disq.probe([blind], model, relations=["result", "reason"])[0]
    whole = results[0].to_frame().query("relation in ['reason', 'result']")
    assert list(some.to_frame().strength) == pytest.approx(list(whole.strength), abs=1e-4)
    assert list(some.reading) == ["reason", "result", "none"]


def test_pairs_that_it_was_fitted_on_are_not_scored(model, corpora):
    pairs = [
        *disq.read_pairs(corpora / "gum/pairs.jsonl")[:1],
        ("It rained.", "We left.", "Result"),
    ]
    reading = disq.probe(pairs, model).summary()["reading"]
    assert (reading["agreement"]["n"], reading["held_back"]) == (1, 1)
