"""Web pages, exports at a threshold, and stored runs in Python."""

import csv
import json
import re
from html import unescape
from pathlib import Path

import pytest

import disq as api
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.made_up import answer, probed, read_as, store_runs

REASON = "Contingency.Cause.Reason"


@pytest.fixture
def stored(tmp_path):
    """Of 20 pairs, the run good reads 18 rightly, and poor 4."""
    by_model = {
        model: [read_as("reason" if n < right else "result", n, REASON) for n in range(20)]
        for model, right in (("/home/me/good", 18), ("poor", 4))
    }
    store_runs(owner := local_owner(open_database(tmp_path / "disq.db")), by_model)
    return owner


def test_the_command_python_and_the_page_give_one_verdict(disq, stored):
    said = disq("compare", 1, 2, "--to", "page.html")["verdict"]["sentence"]
    comparison = api.compare([api.load_run(1), api.load_run(2, db="disq.db")])
    assert comparison.verdict == said
    assert said.startswith("good is ahead of poor") and "is 70.0 points" in said
    assert (comparison.ahead, list(comparison.to_frame()["Model"])) == ("good", ["good", "poor"])
    comparison.to_html("python.html")
    page = Path("page.html").read_text()
    assert page == Path("python.html").read_text()
    assert said in unescape(page) and "the 20 pairs" in page and "/home/me" not in page


def test_a_loaded_run_has_its_stored_answers_and_figures(disq, stored):
    run = api.load_run(2)
    assert [result.outcome for result in run] == ["right"] * 4 + ["reversed"] * 16
    assert (run[-1].pair.id, [result.pair.id for result in run[3:0:-2]]) == ("19", ["3", "1"])
    summary = disq("summary", 2, "--slice", "length")["summary"]
    assert {key: run.summary(slice="length")[key] for key in summary} == summary
    assert run[:5].summary()["reading"]["right"]["value"] == 0.8
    assert [run.to_frame(at)["link"].sum() for at in (0.05, 0.5, 0.95)] == [60, 20, 0]
    disq("delete", "run", 2, "--yes")
    with pytest.raises(api.DisqError, match="deleted since"):
        run[0]


def test_python_names_what_it_cannot_load_or_compare(disq, stored):
    with pytest.raises(api.DisqError, match="no database at"):
        api.load_run(1, db="typo.db")
    assert not Path("typo.db").exists()
    with pytest.raises(api.DisqError, match="each from load_run"):
        api.compare([1, 2])
    disq("backup", "other.db")
    with pytest.raises(api.DisqError, match="different databases"):
        api.compare([api.load_run(1), api.load_run(2, db="other.db")])


def test_a_page_states_its_limit_on_pairs(disq, tmp_path):
    pairs = [probed(answer("A1", "reason", "B1"), name=n) for n in range(201)]
    store_runs(local_owner(open_database(tmp_path / "disq.db")), {"m": pairs})
    disq("export", "run", 1, "--to", "page.html")
    page = Path("page.html").read_text()
    assert len(set(re.findall(r'data-id="(\d+)"', page))) == 200
    assert "a random 200 of the 201" in page


def test_an_export_takes_a_threshold_and_names_it(disq, stored):
    for ending in ("csv", "jsonl", "html"):
        disq("export", "run", 1, "--to", f"low.{ending}", "--threshold", 0.05)
    disq("export", "run", 1, "--to", "usual.csv")
    for name, threshold, links in (("low.csv", "0.05", 60), ("usual.csv", "0.5", 20)):
        rows = list(csv.DictReader(Path(name).read_text("utf-8-sig").splitlines()))
        assert {row["threshold"] for row in rows} == {threshold}
        assert sum(row["link"].lower() == "true" for row in rows) == links
    line = json.loads(Path("low.jsonl").read_text().splitlines()[0])
    assert (line["threshold"], [a["link"] for a in line["answers"]]) == (0.05, [True] * 3)
    assert "a strength above 0.05." in Path("low.html").read_text()
    wrong = ("--to", "x.csv", "--threshold")
    assert "one of 0.05, 0.1" in disq("export", "run", 1, *wrong, 7, fails=True)
    assert "a probe's run" in disq("export", "dataset", "made up", *wrong, 0.7, fails=True)
