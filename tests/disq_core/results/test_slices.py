"""Slices, confusion and findings, on runs whose right pairs are known."""

from dataclasses import replace

import pytest

from disq_core.errors import DisqError
from disq_core.probes.metrics import RIGHT_PAIRS
from disq_core.results.charts import slices_chart
from disq_core.results.findings import slice_findings
from disq_workflows.runs.figures import run_figures
from tests.judges import REASON, RESULT
from tests.made_up import read_as, results_of, store_runs


def results(pairs):
    return results_of(pairs)


def sizes(pairs, by):
    return {
        name: own["overall"]["pairs"]
        for name, own in results(pairs).summary(slice=by)["slices"].items()
    }


def test_a_slice_has_the_figures_of_its_pairs_alone():
    pairs = [
        read_as("reason" if n % 3 else "result", n, REASON, meta={"Genre": "ab"[n % 2]})
        for n in range(23)
    ]
    whole = results(pairs).summary(slice="genre")
    assert whole["reading"]["confusion"] == {"reason": {"reason": 15, "result": 8}}
    for name, own in (("a", pairs[::2]), ("b", pairs[1::2])):
        alone, sliced = results(own).summary(), whole["slices"][name]
        assert sliced.keys() == alone.keys() - {"warnings"}
        assert sliced["reading"] == alone["reading"]


def test_pairs_with_tied_votes_are_counted_apart():
    ties = [{"votes": {REASON: 5, RESULT: 5}, "genre": "a"}] * 12 + [{"genre": "b"}] * 12
    pairs = [read_as("result", n, REASON, meta=meta) for n, meta in enumerate(ties)]
    found = results(pairs)
    reading = found.summary()["reading"]
    assert (reading["tied"], reading["tied_right"], reading["right"]["value"]) == (12, 12, 0.5)
    assert "Of the others it reads 0.0% rightly" in found._repr_html_()
    assert found.summary(slice="genre")["slice_tests"]["right"].keys() == {"a", "b"}


def test_every_pair_is_in_one_slice():
    votes = [{REASON: 1, RESULT: 1}, {REASON: 9, RESULT: 1}, None]
    metas = [{"votes": own, "year": year} for own, year in zip(votes, (10, 9, None), strict=True)]
    pairs = [read_as("reason", n, [REASON, None, None][n], meta=metas[n]) for n in range(3)]
    assert list(sizes(pairs, "year")) == ["9", "10", "(no value)"]
    assert sorted(sizes(pairs, "sense").values()) == [1, 2]
    assert sizes(pairs, "doc") == {"(no document)": 3}
    assert sizes(pairs, "length") == {"up to 20 words": 3}
    assert sizes(pairs, "agreement").keys() == {
        "(fewer than two votes)", "40 to 59% agree", "80% or more agree",
    }  # fmt: skip


def test_many_numbers_make_quarters_and_many_names_are_pooled():
    pairs = [read_as("reason", n, REASON, meta={"n": n, "name": f"x{n}"}) for n in range(104)]
    assert sizes(pairs, "n") == dict.fromkeys(["0 to 25", "26 to 51", "52 to 77", "78 to 103"], 26)
    assert sizes(pairs, "name")["(5 smaller ones)"] == 5


def test_an_unknown_column_is_refused_with_those_that_exist():
    with pytest.raises(DisqError, match=r"no column 'topic'\. Slice by genre, sense, document"):
        sizes([read_as("reason", 0, REASON, meta={"genre": "a"})], "topic")


def test_the_findings_count_right_pairs_and_name_the_commonest_mistake():
    tops = ["reason"] * 6 + ["result"] * 3 + ["contrast"]
    html = results([read_as(top, n, REASON) for n, top in enumerate(tops)])._repr_html_()
    assert "It reads 6 of 10 pairs rightly (60.0%). On 3 it picks the opposite relation" in html
    assert "the data says “reason” and the model reads “result” (3 pairs)" in html


def test_a_common_number_stands_alone_and_long_numbers_stay_apart():
    metas = [{"n": max(0, n - 74), "id": 10**12 + n} for n in range(100)]
    pairs = [read_as("reason", n, REASON, meta=meta) for n, meta in enumerate(metas)]
    assert sizes(pairs, "n") == {"0": 75, "1 to 25": 25}
    assert list(sizes(pairs, "id").values()) == [25] * 4


def test_slices_are_charted_from_the_highest_down_and_tied_ones_are_both_named(owner):
    def run(rights):
        return [
            read_as("reason" if n < right else "result", f"{genre}{n}", REASON, meta={"g": genre})
            for genre, right in rights.items()
            for n in range(10)
        ]

    runs = store_runs(
        owner, {"a": run({"x": 2, "y": 8, "z": 5}), "b": run({"x": 0, "y": 6, "z": 5})}
    )
    figures = run_figures(owner, runs, by="g")
    ticks = slices_chart(figures, "g", RIGHT_PAIRS).layout.yaxis.ticktext
    assert [tick[0] for tick in ticks] == ["y", "z", "x"]
    finding = slice_findings(figures, "g", RIGHT_PAIRS)
    assert "“x”" in finding and "“y”" in finding and "“z”" not in finding


@pytest.mark.parametrize("undecided", [False, True])
def test_one_figure_under_two_names_has_one_p(owner, undecided):
    # Six pairs that all fall one way: McNemar's exact p is 2 / 2 ** 6.
    runs = {
        model: [read_as("result" if n < wrong else "reason", n, REASON) for n in range(40)]
        for model, wrong in (("good", 0), ("poor", 6))
    }
    if undecided:
        both = (*runs["poor"][0].answers, *runs["good"][0].answers)
        runs["poor"][0] = replace(runs["poor"][0], answers=both)
    tests = run_figures(owner, store_runs(owner, runs)).whole.differences
    assert tests["agreement"][0].p == tests["right"][0].p == pytest.approx(2 / 2**6)
