import io
import json
from dataclasses import replace

import pytest

from disq_core.errors import DisqError
from disq_core.probes.relations import RELATIONS
from disq_core.probes.spec import RunSpec
from disq_core.results.findings import held_back_notes
from disq_workflows.datasets import find_dataset
from disq_workflows.jobs.queue import export_run, start_run
from disq_workflows.records import PairFilter
from disq_workflows.runs.browsing import most_different, probed_pair, search_pairs
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run, list_runs, main_runs
from tests.made_up import answer, probed, read_as, run_summary, store_runs

REASON = "Contingency.Cause.Reason"

CLEAN, FOOLED = (-5, -5, -5), (5, 5, -5)
THREE = [
    probed(
        answer("A1", "reason", "B1", 0.9, CLEAN),
        answer("B1", "result", "A1", 0.7, CLEAN),
        name="mirror",
        sense="Contingency.Cause.Reason",
        sentence1="Rain fell and wind rose, 100% in Évora.",
    ),
    probed(
        answer("A1", "before", "B1", 0.9, FOOLED),
        answer("A1", "after", "B1", 0.9),
        answer("A2", "similar", None, 0.9),
        name="clash",
    ),
    probed(answer("A1", "reason", "B1", 0.2), name="weak"),
]


def test_a_stored_pair_comes_back_as_it_was(owner):
    (run,) = store_runs(owner, {"m": THREE})
    assert [probed_pair(owner, run, position) for position in range(4)] == [*THREE, None]


def test_pairs_are_found_by_text_sense_and_flag(owner):
    (run,) = store_runs(owner, {"m": THREE})

    def found(**wanted):
        return search_pairs(owner, run, PairFilter(**wanted))

    assert (
        found(text="évora RAIN")
        == found(text="%")
        == found(sense="Contingency.Cause.Reason")
        == [0]
    )
    assert found(text="_") == found(text="' OR 1=1 --") == []
    assert found(flag="symmetric") == [0]
    assert found(flag="symmetric", threshold=0.75) == []
    assert found(order="flags") == [1, 0, 2]


def test_the_summary_matches_a_count_by_hand(owner):
    (run,) = store_runs(owner, {"m": THREE})
    summary = run_summary(owner, run)
    rates = {name: (rate.value, rate.n) for name, rate in summary.figures.items()}
    assert summary.figures["links_per_pair"].value == pytest.approx(5 / 3)
    assert rates["symmetric"] == rates["contradiction"] == (0.4, 5)
    assert rates["hallucination"] == (pytest.approx(1 / 3), 3)
    assert run_figures(owner, [run]).slices["sense"][REASON].figures["symmetric"]["m"].value == 1
    assert run_summary(owner, run, 0.15).figures["links_per_pair"].value == 2


def test_a_model_that_ignores_the_relation_is_at_chance(owner):
    same = [answer(s, r, t) for s, t in (("A1", "B1"), ("B1", "A1")) for r in RELATIONS]
    (run,) = store_runs(owner, {"m": [probed(*same)]})
    overall = run_figures(owner, [run]).whole
    assert overall.figures["symmetric"]["m"].value == overall.chance["symmetric"]["m"].value == 1
    # Every relation that can link has one that it cannot hold with.
    assert overall.figures["symmetric_uncontradicted"]["m"].value == 0


def test_runs_that_asked_unlike_relations_are_scored_on_the_pairs_that_all_could_get_right(owner):
    senses = {"reason": "Contingency.Cause.Reason", "same-situation": "Expansion.Conjunction"}
    truth = ["reason"] * 4 + ["same-situation"] * 8

    def model(asked):
        return [
            probed(
                *(answer("A1", r, "B1", 0.9 if r == right else 0.1) for r in asked),
                name=n,
                sense=senses[right],
            )
            for n, right in enumerate(truth)
        ]

    few = ["reason", "result"]
    runs = store_runs(owner, {"all": model(RELATIONS), "few": model(few)}, relations={"few": few})
    for order in (runs, runs[::-1]):
        found = run_figures(owner, order)
        assert {(e.value, e.n) for e in found.whole.figures["agreement"].values()} == {(1, 4)}
        reading = found.details["all"]["reading"]
        assert (reading["commonest_relation"], reading["held_back"]) == ("reason", 8)
        assert "scored on 4 pairs that every run could get right" in held_back_notes(found)[0]
    assert run_summary(owner, runs[0]).figures["agreement"].n == 12
    assert run_summary(owner, runs[1]).details["reading"]["commonest_relation"] == "reason"


def test_pairs_that_a_read_out_was_fitted_on_enter_no_figure_of_the_reading(owner):
    def model(fitted):
        pairs = [read_as("result" if n > 5 else "reason", n, REASON) for n in range(8)]
        return [replace(pair, fitted=n in fitted) for n, pair in enumerate(pairs)]

    fitted, plain = store_runs(owner, {"fitted": model(range(5)), "plain": model(())})
    reading = run_summary(owner, fitted).details["reading"]
    figures = run_summary(owner, fitted).figures
    assert figures["agreement"].value == figures["right"].value == pytest.approx(1 / 3)
    assert reading["confusion"] == {"reason": {"reason": 1, "result": 2}}
    assert run_summary(owner, plain).figures["agreement"].value == 6 / 8
    compared = run_figures(owner, [plain, fitted]).whole.figures["agreement"]
    assert [estimate.n for estimate in compared.values()] == [3, 3]


def test_runs_are_compared_on_their_pairs_and_link_rates_can_be_matched(owner):
    def model(strength):
        return [
            probed(
                answer("A1", "reason", "B1", 0.9),
                answer("A2", "result", "B2", strength if n % 2 else 0.01),
                name=n,
                doc=f"d{n}",
            )
            for n in range(20)
        ]

    runs = store_runs(owner, {"shy": model(0.3), "bold": model(0.62)})
    (difference,) = run_figures(owner, runs).whole.differences["links_per_pair"]
    assert difference.estimate.value == -0.5
    assert difference.estimate.high < 0 and difference.p < 0.01
    for order in (runs, runs[::-1]):
        matched = run_figures(owner, order, match_links=True).thresholds
        assert matched == {"shy": 0.5, "bold": 0.65}
    assert list(most_different(owner, runs).items())[:2] == [(1, 1), (3, 1)]
    with pytest.raises(DisqError, match="on different datasets"):
        run_figures(owner, [runs[0], *store_runs(owner, {"m": THREE}, "other")])


def test_a_run_exports_with_the_documented_keys(owner):
    out = io.StringIO()
    export_run(owner, store_runs(owner, {"m": THREE})[0], ".jsonl", out)
    mirror, clash, weak = map(json.loads, out.getvalue().splitlines())
    assert {"id", "sentence1", "sentence2", "sense", "doc", "meta"} <= set(mirror)
    assert mirror["events"][0] == {
        "id": "A1", "side": 1, "text": "rain fell", "ranges": [[0, 9]], "predicate": [5, 9],
        "depth": 0, "episodic": True,
    }  # fmt: skip
    keys = (
        "source relation target question prompt answer start end strength logit controls link flags"
    )
    assert set(keys.split()) <= set(clash["answers"][0])
    assert clash["answers"][0]["flags"] == ["contradiction", "hallucination"]
    assert (weak["answers"][0]["link"], weak["answers"][0]["flags"]) == (False, [])


def test_a_trial_does_not_displace_a_models_full_run(owner):
    (full,) = store_runs(owner, {"m": [probed(name=n, sentence2=f"It ended {n}.") for n in (1, 2)]})
    start_run(owner, find_dataset(owner, full.dataset), RunSpec(model="m", limit=1))
    assert [run.id for run in main_runs(list_runs(owner))] == [full.id]


def test_runs_on_two_versions_are_compared_on_their_unchanged_pairs(owner):
    pairs = [read_as("reason", n, REASON) for n in range(4)]
    (old,) = store_runs(owner, {"a": pairs})
    pairs[1] = read_as("reason", 1, "Contingency.Cause.Result")
    pairs[2] = read_as("reason", 2, REASON, sentence1="Rain fell and wind rose again.")
    (new,) = store_runs(owner, {"b": [*pairs, read_as("reason", 4, REASON)]}, new_version=True)
    runs = [find_run(owner, old.id), new]
    assert run_figures(owner, runs).whole.pairs == run_figures(owner, runs[::-1]).whole.pairs == 2
    assert sorted(most_different(owner, runs)) == [0, 3]
