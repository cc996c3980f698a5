"""A probe and a kind of study that the product has never heard of, from command to export."""

import json
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from disq_core.corpus.corpus import Corpus
from disq_workflows.access import local_owner
from disq_workflows.datasets import import_corpus
from disq_workflows.opening import open_database
from tests.browser.actions import (
    downloaded,
    go_to,
    invite,
    judge,
    open_page,
    press,
    switch_view,
    type_into,
    upload,
)
from tests.conftest import ROOT
from tests.judges import REASON, sensed
from tests.servers import Server

TOYS = (sys.executable, "-m", "tests.toys")


@pytest.fixture
def disq(tmp_path):
    def run(*args):
        command = [*TOYS, *map(str, args), "--db", tmp_path / "disq.db", "--json"]
        return json.loads(subprocess.check_output(command, cwd=ROOT))

    return run


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "disq.db", "--no-worker", command=TOYS, cwd=ROOT) as server:
        yield server


def test_a_toy_probe(disq, server, served, visit, tmp_path):
    owner = local_owner(open_database(tmp_path / "disq.db"))
    import_corpus(owner, "d", Corpus(format="jsonl", pairs=tuple(sensed(n, REASON) for n in "abc")))
    asking = ("--probe", "order", "--endpoint", served.url)
    first = disq("probe", "d", "--model", "agreeable", *asking)
    assert first["summary"]["overall"]["in_order"]["value"] == 1
    assert served.requests[-1].prompt.endswith("Does sentence 2 come later than sentence 1?")

    page = visit(server.owner_link)
    expect(page.locator(".disq-cell")).to_contain_text("come later than sentence 1?")
    switch_view(page, "Summary")
    page.get_by_text("All figures, as tables").click()
    expect(page.get_by_role("row", name=re.compile(r"^In order\s*100\.0%"))).to_be_visible()
    expect(page.locator(".js-plotly-plot")).to_contain_text("coin")
    go_to(page, "/data?view=runs")
    page.get_by_text("Order of events", exact=True).click()
    page.get_by_text("On an OpenAI-compatible server").click()
    type_into(page, "Endpoint", served.url)
    type_into(page, "Models", "doubter")
    press(page, "Start")
    with subprocess.Popen([*TOYS, "worker", "--db", tmp_path / "disq.db"], cwd=ROOT) as worker:
        try:
            expect(page.get_by_text("Done: 3 of 3 pairs")).to_have_count(2, timeout=120_000)
        finally:
            worker.terminate()
    records = list(map(json.loads, downloaded(page, "JSON Lines").splitlines()))
    assert [record["answers"][0]["answer"] for record in records] == ["no"] * 3

    open_page(page, "Compare")
    expect(page.get_by_role("row", name=re.compile(r"^agreeable\s*100\.0%"))).to_be_visible()
    board = disq("compare", 2, 1)
    assert board["ranking"] == ["agreeable", "doubter"]
    assert board["differences"]["in_order"][0]["estimate"]["value"] == -1


def test_a_toy_kind_of_study(disq, server, visit, tmp_path):
    lines = tmp_path / "lines.txt"
    lines.write_text("Yes.\nIt rained hard.\nHard it rained did.\n")
    made = disq("study", "create", "s", "--kind", "fluency", "--items", lines, "--size", 1)
    assert (made["kind"], made["items"]) == ("fluency", 1)

    page = visit(server.owner_link)
    open_page(page, "Label")
    press(page, "New study")
    switch_view(page, "Fluency")
    upload(page, lines)
    press(page, "Open the study")
    for link, keys in zip(invite(page, "a", "b"), ("11", "12"), strict=True):
        rater = visit(link)
        for key in keys:
            judge(rater, key)
        expect(rater.get_by_text("You are done")).to_be_visible()
    switch_view(page, "Disagreements")
    judge(page, "2")
    switch_view(page, "Report")
    expect(page.get_by_text("same item agree 50.0%")).to_be_visible()
    rows = list(map(json.loads, downloaded(page, "Responses as JSON Lines").splitlines()))
    assert [(row["fluent"], row["adjudicated"]) for row in rows] == [
        ("yes", None), ("yes", None), ("yes", "no"), ("no", "no"),
    ]  # fmt: skip
    assert {row["text"] for row in rows} == {"It rained hard.", "Hard it rained did."}
    assert disq("study", "report", "fluent or not")["methods"].startswith("Lines had 2 words")
