import random
from collections import Counter
from dataclasses import replace

import pytest

from benchmarks.coverage import coverage
from disq_core.studies.label.from_runs import FROM_RUNS, draw_answers
from disq_core.studies.sampling import SharedPairs, draw_spread
from disq_core.studies.spec import StudySpec
from tests.made_up import answer, probed

USUAL = {"spread": "relation", "below": 0.0, "foils": 0.0}
DEFAULTS = StudySpec(kind="label").values_of(FROM_RUNS.options)


def draw(runs, seed=0, leave_out=(), **plan):
    return draw_answers(
        SharedPairs(answers=runs, chance=0.5), seed=seed, leave_out=leave_out, **USUAL | plan
    ).items


def test_a_unit_is_drawn_as_often_as_its_stored_probability_says():
    measures, hits, stated = [1, 1, 1, 1, 2, 2, 30], Counter(), {}
    for seed in range(4000):
        drawn = draw_spread(measures, "aaaabbc", "pqpqrrs", 3, random.Random(seed))
        assert len(drawn) == 3
        hits.update(drawn.keys())
        stated |= drawn
    assert [stated[unit] for unit in range(7)] == [0.25] * 4 + [0.5, 0.5, 1]
    assert {unit: n / 4000 for unit, n in hits.items()} == pytest.approx(stated, abs=0.025)


def test_a_rare_relation_gets_its_share_and_is_weighted_back():
    pairs = [
        probed(answer("A1", "reason", "B1"), *[answer("A2", "example", "B2")] * (n < 10), name=n)
        for n in range(100)
    ]
    items = draw({"m": pairs}, size=10)
    found = Counter((i.hidden["origins"][0]["relation"], round(i.probability, 9)) for i in items)
    assert found == {("reason", 0.5 * 5 / 100): 5, ("example", 0.5 * 5 / 10): 5}
    assert items == draw({"m": pairs}, size=10) != draw({"m": pairs}, seed=1, size=10)


def test_by_default_a_models_items_weigh_the_same_and_no_pair_comes_twice():
    common, rare = answer("A1", "reason", "B1"), answer("A2", "example", "B2")
    pairs = [
        probed(
            common, *([rare] if n < 10 else []), name=n, sentence1=f"Rain fell and wind rose {n}."
        )
        for n in range(100)
    ]
    for seed in range(10):
        items = draw({"m": pairs}, seed, size=30, **DEFAULTS)
        real = [item for item in items if not item.is_foil]
        assert (len(items), len({item.hidden["pair"] for item in real})) == (30, 27)
        assert [item.probability for item in real] == pytest.approx([0.5 * 27 / 110] * 27)


@pytest.mark.parametrize(("cells", "worded"), [((), "Play ended"), ((0.1, 0.9), "the play ended")])
def test_a_foil_is_a_clause_that_no_model_chose_and_is_worded_like_its_link(cells, worded):
    def run(*answers):
        pair = probed(*answers)
        events = [replace(e, text="the play ended") if e.id == "B1" else e for e in pair.events]
        return [replace(pair, events=tuple(events))]

    alone = replace(answer("A1", "reason", "B2"), cells=cells)
    runs = {"a": run(alone, answer("A2", "after", "B1")), "b": run(answer("A2", "after", "B2"))}
    items = draw(runs, size=9, foils=0.5)
    (foil,) = (item for item in items if item.is_foil)
    assert foil.hidden["foil"] == {"source": "A1", "target": "B1", "relation": "reason"}
    (link,) = (item for item in items if item.key == "p/A1/reason/1")
    assert foil.shown == {**link.shown, "answer": worded, "start": 0, "end": 10}
    assert foil.key == "p/A1/reason/2"


def test_what_a_pilot_leaves_of_a_relation_stands_for_all_of_it():
    common, rare = answer("A1", "reason", "B1"), answer("A2", "example", "B2")
    pairs = [
        probed(common, *[rare] * (n < 10), name=n, sentence1=f"Rain fell and wind rose {n}.")
        for n in range(100)
    ]
    used = {item.content for item in draw({"m": pairs}, size=16)}
    weights = Counter()
    for item in draw({"m": pairs}, size=10, leave_out=used):
        weights[item.hidden["origins"][0]["relation"]] += 0.5 / item.probability
    assert weights == pytest.approx({"reason": 100, "example": 10})
    used = {item.content for item in draw({"m": pairs}, size=20)}
    sample = draw_answers(
        SharedPairs(answers={"m": pairs}, chance=1), size=5, seed=0, leave_out=used, **USUAL
    )
    assert "10 of 110 answers" in sample.warnings[0]


def test_the_same_answer_from_two_models_is_one_item():
    shared = answer("A1", "reason", "B1")
    items = draw(
        {"a": [probed(shared)], "b": [probed(shared, answer("A2", "after", "B2"))]}, size=9
    )
    assert sorted([o["model"] for o in item.hidden["origins"]] for item in items) == [
        ["a", "b"],
        ["b"],
    ]
    assert set(items[0].shown) == {
        "sentence1",
        "sentence2",
        "question",
        "answer",
        "side",
        "start",
        "end",
    }


def test_answers_under_the_threshold_come_only_when_asked_for():
    pairs = [
        probed(answer("A1", "reason", "B1"), answer("A2", "after", "B2", 0.2), name=n)
        for n in range(30)
    ]

    def links(**plan):
        return Counter(
            item.hidden["origins"][0]["link"] for item in draw({"m": pairs}, size=20, **plan)
        )

    assert links() == {True: 20}
    assert links(below=0.25) == {True: 15, False: 5}


@pytest.mark.slow
def test_intervals_cover_a_known_truth():
    """A quick run of the benchmark; its bounds allow for the noise of 150 studies."""
    for figure, share in coverage(documents=20, size=30, studies=150, judges=["biased"]).items():
        assert 0.9 <= share < 1, figure
