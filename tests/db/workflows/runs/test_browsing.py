import io
import json
import random
from statistics import fmean

import pytest
from sklearn.metrics import roc_auc_score

from db.workflows.jobs.queue import export_run
from db.workflows.records import PairFilter
from db.workflows.runs.browsing import (
    compare_runs,
    most_different,
    probed_pair,
    run_summary,
    search_pairs,
)
from disq_core.errors import DisqError
from disq_core.probes.relations import BASIC_RELATIONS
from tests.made_up import answer, probed, store_runs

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
    rates = {name: (rate.value, rate.n) for name, rate in summary.overall.figures.items()}
    assert summary.overall.figures["links_per_pair"].value == pytest.approx(5 / 3)
    assert rates["symmetric"] == rates["contradiction"] == (0.4, 5)
    assert rates["hallucination"] == (pytest.approx(1 / 3), 3)
    assert summary.slices["sense"]["Contingency.Cause.Reason"].figures["symmetric"].value == 1
    assert summary.details["sense_auc"]["mean"].value is None
    assert run_summary(owner, run, 0.15).overall.figures["links_per_pair"].value == 2


def test_a_model_that_ignores_the_relation_is_at_chance(owner):
    same = [answer(s, r, t) for s, t in (("A1", "B1"), ("B1", "A1")) for r in BASIC_RELATIONS]
    (run,) = store_runs(owner, {"m": [probed(*same)]})
    overall = run_summary(owner, run).overall
    assert overall.figures["symmetric"].value == overall.chance["symmetric"].value == 1
    assert overall.figures["symmetric_uncontradicted"].value == 0


def test_sense_auc_equals_scikit_learns(owner):
    senses = {
        "reason": ("Contingency.Cause.Reason", "result"),
        "result": ("Contingency.Cause.Result", "reason"),
        "after": ("Temporal.Asynchronous.Precedence", "before"),
        "example": ("Expansion.Instantiation.Arg2-as-instance", "general"),
    }
    dice = random.Random(1)
    pairs = [
        probed(
            *(
                answer(s, r, None, dice.choice([0.1, 0.4, 0.8]))
                for s in ("A1", "B1")
                for r in BASIC_RELATIONS
            ),
            name=number,
            sense=sense,
        )
        for number, sense in enumerate(
            [s for s, _ in senses.values()] * 6 + ["Expansion.Conjunction"]
        )
    ]
    found = run_summary(owner, store_runs(owner, {"m": pairs})[0]).details["sense_auc"]
    for relation, (sense, converse) in senses.items():
        scores = [
            max(
                a.logit
                for a in one.answers
                if (a.source, a.relation) in (("A1", relation), ("B1", converse))
            )
            - fmean(a.logit for a in one.answers)
            for one in pairs[:-1]
        ]
        expected = roc_auc_score([one.pair.sense == sense for one in pairs[:-1]], scores)
        assert found[relation].value == pytest.approx(expected)
    assert found["mean"].n == 24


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
    (difference,) = compare_runs(owner, runs).overall.differences["links_per_pair"]
    assert difference.estimate.value == -0.5
    assert difference.estimate.high < 0 and difference.p < 0.01
    assert compare_runs(owner, runs, match_links=True).summaries["bold"].threshold == 0.65
    assert list(most_different(owner, runs).items())[:2] == [(1, 1), (3, 1)]
    with pytest.raises(DisqError, match="share no pairs"):
        compare_runs(owner, [runs[0], *store_runs(owner, {"m": THREE}, "other")])


def test_a_run_exports_with_the_documented_keys(owner):
    out = io.StringIO()
    export_run(owner, store_runs(owner, {"m": THREE})[0], ".jsonl", out)
    mirror, clash, weak = map(json.loads, out.getvalue().splitlines())
    assert {"id", "sentence1", "sentence2", "sense", "doc", "meta"} <= set(mirror)
    assert mirror["events"][0] == {
        "id": "A1", "side": 1, "text": "rain fell", "ranges": [[0, 9]], "predicate": [5, 9],
    }  # fmt: skip
    keys = (
        "source relation target question prompt answer start end strength logit controls link flags"
    )
    assert set(keys.split()) <= set(clash["answers"][0])
    assert clash["answers"][0]["flags"] == ["contradiction", "hallucination"]
    assert (weak["answers"][0]["link"], weak["answers"][0]["flags"]) == (False, [])
