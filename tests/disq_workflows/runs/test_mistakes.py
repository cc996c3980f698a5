"""Listing, slicing and starring the pairs on which stored runs go wrong."""

import csv
import io
import random
from dataclasses import replace

import pytest

from disq_core.corpus.corrections import EventEdit
from disq_core.errors import DisqError
from disq_core.results.findings import run_findings, slice_findings
from disq_core.results.slices import usual_metric
from disq_workflows.jobs.queue import delete_run, export_run
from disq_workflows.records import PairFilter
from disq_workflows.runs.browsing import most_different, probed_pair, run_confusion, search_pairs
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.starring import export_stars, pair_stars, star, starred_examples, unstar
from disq_workflows.studies.labelled import link_labels
from tests.conftest import on_sqlite
from tests.filled import ODD
from tests.judges import REASON, RESULT
from tests.made_up import Rater, answer, read_as, store_runs, study_of
from tests.tex import compiled

TOPS = {"a": "reason result contrast reason", "b": "reason reason result contrast"}


@pytest.fixture
def runs(owner):
    metas = [{"genre": genre} for genre in ("Novel", "news", "Novel", "=news")]
    made = {
        model: [read_as(top, n, REASON, meta=metas[n]) for n, top in enumerate(tops.split())]
        for model, tops in TOPS.items()
    }
    made["a"][2] = replace(made["a"][2], answers=(answer("A1", "contrast", "B1", 0.99),))
    return store_runs(owner, made)


def test_filters_list_the_pairs_that_the_charts_count(owner, runs):
    def listed(**wanted):
        return search_pairs(owner, runs[0], PairFilter(**wanted))

    assert run_confusion(owner, runs[0]) == {"reason": {"reason": 2, "result": 1, "contrast": 1}}
    assert run_confusion(owner, runs[0], ("genre", "Novel")) == {
        "reason": {"reason": 1, "contrast": 1}
    }
    assert [listed(outcome=own) for own in ("right", "wrong", "reversed")] == [[0, 3], [1, 2], [1]]
    assert listed(order="wrong") == [2, 1, 0, 3]
    assert listed(confused=("reason", "contrast")) == [2]
    assert listed(part=("genre", "Novel"), outcome="right") == [0]
    assert listed(part=("genre", "gone")) == listed(confused=("x", "y")) == []


def test_a_users_column_is_searched_and_exported(owner, runs):
    assert search_pairs(owner, runs[0], PairFilter(text="novel rain")) == [0, 2]
    export_run(owner, runs[0], ".csv", out := io.StringIO())
    rows = csv.DictReader(io.StringIO(out.getvalue().lstrip("\ufeff")))
    assert {(row["genre"], row["outcome"]) for row in rows} == {
        ("Novel", "right"), ("news", "reversed"), ("Novel", "wrong"), ("'=news", "right"),
    }  # fmt: skip


def test_one_right_and_the_other_wrong(owner, runs):
    (duel,) = run_figures(owner, runs).duels
    assert (duel.only_first, duel.only_second, duel.both, duel.neither) == (1, 1, 1, 1)
    a, b = (run.id for run in runs)
    assert list(most_different(owner, runs, {a: "right", b: "wrong"})) == [3]
    assert list(most_different(owner, runs, {a: "wrong"}, ("genre", "Novel"))) == [2]


@on_sqlite
@pytest.mark.slow
def test_a_planted_slice_is_found_and_columns_of_noise_seldom_are(owner):
    dice = random.Random(0)
    # Documents differ in how hard they are, and lie whole in a slice, as in a real corpus.
    hard = [dice.uniform(0.4, 0.9) for _ in range(60)]
    metas = [{f"noise{k}": dice.choice("abcd") for k in range(40)} for _ in hard]

    def run(bad):
        def one(n):
            genre = "xyz"[n % 3]
            top = "reason" if dice.random() < hard[n % 60] - 0.4 * (genre == bad) else "result"
            return read_as(top, n, REASON, doc=str(n % 60), meta=metas[n % 60] | {"genre": genre})

        return list(map(one, range(480)))

    even, uneven = store_runs(owner, {"even": run(None), "uneven": run("z")})
    alone = run_figures(owner, [uneven], by="genre")
    assert "is lowest on “z”" in slice_findings(alone, "genre", usual_metric(alone))
    assert alone.slices["genre"]["z"].unusual["right"] < 0.001
    both = run_figures(owner, [even, uneven], by="genre")
    assert "It is clear" not in (text := slice_findings(both, "genre", usual_metric(both)))
    assert "differ most on “z”" in text and text.endswith("clear on “z”.")
    noise = (run_figures(owner, [even], by=name).slices[name].values() for name in metas[0])
    assert sum(min(part.unusual["right"] for part in parts) < 0.05 for parts in noise) <= 4


@pytest.mark.usefixtures("programs")
def test_stars_keep_their_notes_and_go_into_a_paper(owner, runs, tmp_path):
    run, link = runs[0], "A1 → B1: result"
    with pytest.raises(DisqError, match="Nothing in run 1 is starred"):
        export_stars(owner, run, ".tex")
    star(owner, run, 1, link, "Nguyễn's 50% case")
    star(owner, run, 1, link)
    star(owner, run, 0, note=ODD)
    star(owner, run, 2)
    unstar(owner, run, 2)
    assert pair_stars(owner, run, 1) == {link: "Nguyễn's 50% case"}
    assert list(starred_examples(owner, run)) == [1, 0] and not starred_examples(owner, runs[1])
    html = export_stars(owner, run, ".html").decode()
    assert "&lt;b&gt;x&lt;/b&gt;" in html and "result ★" in html
    text, _ = compiled(tmp_path, export_stars(owner, run, ".tex"))
    for part in ("Rain fell and wind rose.", "Direction reversed", "pair as “result”", "50% case"):
        assert part in text and part in html
    delete_run(owner, run)
    with pytest.raises(DisqError, match="deleted"):
        star(owner, run, 0)


def test_raters_labels_show_on_the_link_of_any_run_that_gave_it(owner, runs):
    study = study_of(owner, {"runs": (runs[0].id,), "size": 4})
    for name in "xy":
        Rater(owner, study, name).finish(
            lambda shown: "C" if "reason" in shown["question"] else "I"
        )
    ((link, (label,)),) = link_labels(owner, probed_pair(owner, runs[1], 0)).items()
    assert (link.relation, label.final, label.given) == ("reason", "Correct", {"Correct": 2})


def test_four_pairs_to_none_are_no_clear_difference(owner):
    made = {
        model: [read_as("reason" if n < right else "result", n, REASON) for n in range(200)]
        for model, right in (("a", 104), ("b", 100))
    }
    (test,) = run_figures(owner, store_runs(owner, made)).whole.differences["right"]
    assert test.p == pytest.approx(2 / 2**4)


def test_people_are_a_yardstick_only_on_the_pairs_that_several_voted_on(owner):
    voted = [{"votes": {REASON: 9, RESULT: 1}}] * 20
    pairs = [read_as("result", n, None, meta=meta) for n, meta in enumerate(voted)]
    pairs += [read_as("reason", n, REASON) for n in range(20, 200)]
    pairs += [read_as("reason", 200, "Contingency.Cause")]
    (run,) = store_runs(owner, {"m": pairs})
    text = " ".join(run_findings(run_figures(owner, [run]), "m"))
    assert "m gets 91.0%" in text and "with a direction: 1 pair." in text
    assert "another person (80.0% on 20 pairs, where it gets 10.0%)" in text.partition("below")[2]


def test_a_corrected_pair_keeps_its_links_notes_as_its_own(owner, runs):
    star(owner, runs[0], 1, "A1 → B1: result", "turned")
    star(owner, runs[0], 1, note="hard")
    star(owner, runs[0], 0, "A1 → B1: reason")
    edits = [EventEdit(side=1, text="wind rose"), EventEdit(side=2, text="fans left")]
    new = correct_events(owner, runs[0], 1, edits)
    assert pair_stars(owner, new, 0) == {"A1 → B1: reason": ""}
    assert pair_stars(owner, new, 1) == {
        "": "(On A1 → B1: result, before a correction) turned hard"
    }
