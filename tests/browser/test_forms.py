"""A form keeps what was entered, and acts on what it shows."""

import re

import pytest
from playwright.sync_api import expect

from db import jobs, runs
from disq_core.corpus.corpus import Corpus
from disq_core.probes.spec import RunSpec
from disq_workflows.access import local_owner
from disq_workflows.datasets import find_dataset, import_corpus
from disq_workflows.jobs.queue import start_run
from disq_workflows.opening import open_database
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.setup import find_study
from tests.browser.actions import choose, open_page, press, type_into, unfold, upload
from tests.made_up import answer, items_file, pair, probed, store_runs
from tests.redraws import settled
from tests.servers import QuickServer

PAIRS = [probed(answer("A1", "reason", "B1"), answer("A2", "after", "B2"), name=n) for n in "ab"]


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    return local_owner(open_database(str(tmp_path_factory.mktemp("forms") / "disq.db")))


@pytest.fixture(scope="module")
def server(owner):
    store_runs(owner, {"first": PAIRS, "second": PAIRS})
    with QuickServer(owner.database.location) as running:
        yield running


@pytest.fixture
def page(server, visit):
    page = visit("about:blank")
    page.request.get(server.owner_link)
    return page


def fail(owner, run):
    with owner.write() as connection:
        jobs.take(connection, run.id, "test")
        jobs.hold(connection, run.id, "test", state=runs.FAILED)


def test_a_study_opens_as_entered_after_an_error_another_source_and_another_page(
    owner, server, page
):
    page.goto(f"{server.url}/label?study=new")
    type_into(page, "Name", "kept")
    type_into(page, "Items", 3)
    press(page, re.compile("Remove second"))
    unfold(page, "Qualification and attention items")
    choose(page, "Items with a known answer", "From a file")
    checks = items_file(2, "Check", "Correct").data
    upload(page, {"name": "checks.csv", "mimeType": "text/csv", "buffer": checks})
    type_into(page, "Qualification items", 2)
    type_into(page, "Pass mark, %", "")
    unfold(page, "Workload and payment")
    type_into(page, "Completion code", "SAME")
    type_into(page, "Code for those screened out", "SAME")
    expect(page.get_by_role("alert")).to_contain_text("must differ")
    type_into(page, "Code for those screened out", "OUT")
    for place in (1, 0):
        page.get_by_test_id("stButtonGroup").get_by_role("radio").nth(place).click()
        settled(page)
    open_page(page, "Agreement")
    open_page(page, "Label")
    expect(page.get_by_label("Name", exact=True)).to_have_value("kept")
    expect(page.get_by_label("Items", exact=True)).to_have_value("3")
    expect(page.get_by_text("Uploaded: checks.csv")).to_be_attached()
    press(page, "Open the study")
    study = find_study(owner, "kept")
    assert (study.run_ids, study.sizes["main"], study.sizes["qualification"]) == ((1,), 3, 2)
    assert (study.settings.pass_mark, study.settings.screened_out_code) == (None, "OUT")
    press(page, "New study")
    expect(page.get_by_label("Items", exact=True)).to_have_value("200")
    expect(page.get_by_label("Name", exact=True)).not_to_have_value("kept")


def test_a_mistyped_model_starts_no_run_and_a_second_start_takes_the_typed_one(
    owner, server, page, tmp_path
):
    dataset = import_corpus(owner, "to start on", Corpus(format="csv", pairs=(pair(),)))
    typed = str(tmp_path / "typed")
    page.goto(f"{server.url}/data?view=runs")
    press(page, "Clear all")
    page.get_by_role("combobox", name="Models").fill(typed)
    page.get_by_role("option", name="Add:").click()
    page.keyboard.press("Tab")
    settled(page)
    press(page, re.compile("^Start$"))
    expect(page.get_by_role("alert")).to_contain_text(typed)
    assert [run for run in list_runs(owner) if run.dataset_id == dataset.id] == []
    # A model that has answered joins the field's options, and a newer dataset heads the list.
    store_runs(owner, {typed: PAIRS}, "newer")
    press(page, re.compile("^Start$"))
    assert [run.model for run in list_runs(owner) if run.dataset_id == dataset.id] == [typed]


def test_compare_does_not_open_on_a_run_that_never_began(owner, server, page):
    store_runs(owner, {"alive": PAIRS}, "with a dead run")
    fail(owner, start_run(owner, find_dataset(owner, "with a dead run"), RunSpec(model="dead")))
    page.goto(f"{server.url}/compare")
    expect(page.get_by_role("combobox", name="Dataset")).to_have_value("made up")


def test_a_pair_is_typed_while_a_run_ends_and_no_search_hides_it(owner, server, page):
    run = start_run(owner, find_dataset(owner, "made up"), RunSpec(model="first", limit=1))
    page.goto(f"{server.url}/?run={run.id}")
    type_into(page, "Search", "rain")
    expect(page).to_have_url(re.compile("search=rain"))
    press(page, "Type a pair")
    type_into(page, "Sentence 1", "It snowed.")
    page.get_by_label("Sentence 2").fill("We stayed in.")
    fail(owner, run)
    expect(page.get_by_text(f"Run {run.id} failed")).to_be_attached()
    press(page, "Probe")
    expect(page).to_have_url(re.compile("pair=typed-1"))
    expect(page.get_by_label("Search", exact=True)).to_have_value("")
    expect(page.get_by_text("as soon as the model has answered")).to_be_visible()


SURVEY = "Timestamp,Wiek,Łódź,Rain,Wind,Snow\n1/2/26 9:00,2,1,1,2,1\n1/2/26 9:05,1,1,1,2,2\n"


def test_a_surveys_encoding_and_its_columns_of_ratings_are_chosen(visit, tmp_path):
    with QuickServer(tmp_path / "disq.db") as server:
        page = visit(server.owner_link)
        open_page(page, "Agreement")
        upload(page, {"name": "f.csv", "mimeType": "text/csv", "buffer": SURVEY.encode("cp1250")})
        expect(page.get_by_text("line 1: this is not text in UTF-8")).to_be_visible()
        choose(page, "Encoding", "windows-1250")
        expect(page.get_by_text("which columns hold ratings?")).to_be_visible()
        for question in ("Łódź", "Rain", "Wind", "Snow"):
            choose(page, "Columns of ratings", question)
            page.keyboard.press("Escape")
        # Pairs agree on 3 of 4 items, with five 1s and three 2s: α = 1 − 7 × 2 / 30.
        expect(page.locator(".disq-findings")).to_contain_text("0.533")
        open_page(page, "Data")
        open_page(page, "Agreement")
        expect(page.locator(".disq-findings")).to_contain_text("0.533")
