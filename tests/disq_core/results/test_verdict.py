from dataclasses import replace

import pytest

from disq_core.models.spec import Provenance
from disq_core.probes.registry import PROBES, complete
from disq_core.probes.spec import RunSpec
from disq_core.probes.tallies import Rows
from disq_core.results.figures import on_shared_pairs
from disq_core.results.findings import run_findings
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.slices import measure_runs
from disq_core.results.tables import main_table
from disq_core.results.verdict import Conditions, verdict
from tests.judges import REASON, RESULT
from tests.made_up import answer, probed, read_as

OPEN = PROBES["open"]
MASKED = {"family": "masked"}


def reads(right, size=40):
    """Half of the pairs are reasons and half results. It reads those numbered in `right` so."""
    truths = [("reason", REASON), ("result", RESULT)] * size
    return [
        read_as(truth if n in right else "contrast", n, sense)
        for n, (truth, sense) in enumerate(truths[:size])
    ]


def reworded(*wordings):
    def joined(*alike):
        answers = (replace(a, paraphrase=n) for n, p in enumerate(alike) for a in p.answers)
        return replace(alike[0], answers=tuple(answers))

    return list(map(joined, *wordings))


def judge(runs, by=None, options=None, origins=None):
    conditions, tallies = {}, {}
    for name, pairs in runs.items():
        spec = complete(RunSpec(model=name, **(options or {}).get(name, {})))
        origin = Provenance(**{"parser": "p"} | (origins or {}).get(name, {}))
        conditions[name], rows = Conditions(spec, origin), Rows.of([p.pair for p in pairs], 0)
        tallies[name] = OPEN.layout(spec).gather(rows, map(OPEN.tallier(spec, tuple), pairs))
    figures = measure_runs(OPEN, on_shared_pairs(tallies, unlike_relations=False))
    return verdict(Leaderboard(figures, by=by), conditions)


GOOD, POOR, CLOSE = reads(range(36)), reads(range(8)), reads([*range(6, 36), 38, 39])


def test_a_clear_lead_is_named_with_its_size_and_interval():
    found = judge({"poor": POOR, "good": GOOD})
    assert found.sentence.startswith(
        "good is ahead of poor on agreement with the data. On 40 pairs, it gets 90.0% against "
        "20.0%. The gap is 70.0 points (95% interval 5"
    )
    assert (found.ahead, found.pairs_needed, found.causes, found.notes) == ("good", None, [], [])


def test_an_unclear_gap_says_how_many_pairs_would_tell():
    found = judge({"good": GOOD, "close": CLOSE})
    assert "40 pairs cannot tell good from close. They get 90.0% against 80.0%" in found.sentence
    assert f"about {found.pairs_needed} pairs" in found.sentence and found.ahead is None
    # Connor's (1987) size for McNemar's test: they differ on 20% of pairs, by 10% on balance.
    assert found.pairs_needed == pytest.approx(
        (1.96 * 0.2**0.5 + 0.84 * 0.19**0.5) ** 2 / 0.01, 0.3
    )


def test_of_many_runs_only_the_beaten_ones_are_said_to_be_behind():
    found = judge({"poor": POOR, "close": CLOSE, "good": GOOD})
    assert "good is ahead of poor, but 40 pairs cannot tell good from close" in found.sentence
    assert found.ahead is None
    found = judge({"poor": POOR, "blind": reads([]), "good": GOOD})
    assert (
        "ahead of all the others" in found.sentence
        and "20.0% for the next, poor." in found.sentence
    )


def test_level_runs_few_pairs_and_trivial_scores_earn_no_credit():
    assert "a and b are level" in judge({"a": GOOD, "b": GOOD}).sentence
    few = judge({"a": reads(range(6), 6), "b": reads([], 6)})
    assert "too few cases in 6 pairs" in few.sentence and few.ahead is None
    weak = judge({"a": reads(range(16)), "b": reads([])})
    assert weak.notes == ["Even a is not clearly above the commonest relation (50.0%)."]


def test_without_gold_a_lead_is_not_one_of_being_right_and_less_can_be_better():
    there, back = answer("A1", "reason", "B1"), answer("B1", "result", "A1")
    clash = answer("B1", "reason", "A1")
    runs = {
        "torn": [probed(there, clash if n % 4 else back, name=n) for n in range(20)],
        "steady": [probed(there, back, name=n) for n in range(20)],
    }
    found = judge(runs, "contradiction")
    assert found.sentence.startswith("steady is ahead of torn on the flag “In contradiction”.")
    assert "The gap is 75" in found.sentence
    assert "does not show which run is right more often" in judge(runs).notes[0]
    assert "cannot be ranked on agreement" in judge(runs, "agreement").sentence


@pytest.mark.parametrize(
    ("options", "origin", "cause"),
    [
        ({}, {"readout": "GUM (0123)"}, "the labelled data that they were fitted on"),
        ({"wording": {"reason": "How come {event}?"}}, {}, "wording"),
        ({"event_limit": 2}, {}, "the number of events a sentence"),
        ({}, {"parser": "another"}, "the parser that found their events"),
    ],
)
def test_another_difference_than_the_model_is_named_as_a_cause(options, origin, cause):
    found = judge({"good": GOOD, "poor": POOR}, None, {"good": options}, {"good": origin})
    assert found.causes == [cause] and "0123" not in found.text
    assert f"differ in {cause}, which may be the cause rather than the model." in found.sentence


def test_masked_models_with_one_recipe_are_alike_in_any_wording():
    origins = {"good": MASKED | {"readout": "GUM (01)"}, "poor": MASKED | {"readout": "GUM (23)"}}
    options = {"good": {"wording": {"reason": "How come {event}?"}, "paraphrases": True}}
    found = judge({"good": GOOD, "poor": POOR}, None, options, origins)
    assert found.causes == [] and "Masked models read no question" in found.notes[0]


def test_the_verdict_says_under_which_wording_it_fails():
    options = {"a": {"paraphrases": True}}
    steady, swayed = reworded(GOOD, GOOD, CLOSE), reworded(GOOD, POOR, reads([]))
    found = judge({"a": steady, "b": POOR}, None, options, {"b": MASKED})
    assert found.holds and found.notes[0] == "This holds under each of the 3 wordings."
    found = judge({"a": swayed, "b": POOR}, None, options, {"b": MASKED})
    assert found.holds is False
    assert "1, a is not clearly ahead of b; under paraphrase 2, a is behind b." in found.notes[0]
    assert judge({"a": swayed, "b": POOR}, None, options).holds is None


def test_a_flag_that_no_link_has_is_not_below_a_chance_inside_its_interval():
    """By chance about 8% of the links are symmetric, and at that rate 0 of 25 is no surprise."""
    alone = [answer("A1", "reason", "B1")]
    weak = [answer("B1", name, "A1", 0.01) for name in ("result", "contrast", "similar", "example")]
    crossed = [*alone, answer("B1", "before", "A1"), *weak]
    pairs = [probed(*(alone if n % 4 else crossed), name=n) for n in range(20)]
    spec, rows = complete(RunSpec(model="m")), Rows.of([p.pair for p in pairs], 0)
    tallies = OPEN.layout(spec).gather(rows, map(OPEN.tallier(spec, tuple), pairs))
    figures = measure_runs(OPEN, {"m": tallies})
    assert figures.against["m"]["symmetric"][0].p < 0.05
    assert run_findings(figures, "m")[-1].endswith("Neither is clearly different from chance.")


def test_the_findings_and_the_short_table_leave_out_no_flag():
    pairs = [
        replace(pair, answers=(answer("A1", "reason", "B1", controls=[5 if n % 4 else -5]),))
        for n, pair in enumerate(GOOD)
    ]
    spec, rows = complete(RunSpec(model="m")), Rows.of([p.pair for p in pairs], 0)
    tallies = OPEN.layout(spec).gather(rows, map(OPEN.tallier(spec, tuple), pairs))
    figures = measure_runs(OPEN, {"m": tallies})
    assert "Of its 40 links, 75.0% [" in run_findings(figures, "m")[-1]
    table = main_table(figures, figures.leader, ["m"])
    assert table.columns[-3:] == ["Symmetric", "In contradiction", "Hallucinated"]
