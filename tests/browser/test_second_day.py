"""Going back, changing one's mind, and working in two tabs."""

import re
import signal

import pytest
from playwright.sync_api import expect

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_workflows.access import local_owner
from disq_workflows.datasets import dataset_material, find_dataset, import_corpus
from disq_workflows.opening import open_database
from disq_workflows.studies import crowd, rating
from disq_workflows.studies.adjudication import disagreements
from tests.browser.actions import choose, judge, press, switch_view, type_into, upload
from tests.made_up import Rater, answer, label_study, probed, store_runs
from tests.redraws import redrawing, settled
from tests.servers import QuickServer


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    return local_owner(open_database(str(tmp_path_factory.mktemp("second") / "disq.db")))


@pytest.fixture(scope="module")
def server(owner):
    flagged = (answer("A2", "result", "B2"), answer("B2", "reason", "A2"))
    pairs = [probed(answer("A1", "contrast", "B1"), name="plain"), probed(*flagged, name="flagged")]
    store_runs(owner, {"model": pairs})
    with QuickServer(owner.database.location) as running:
        yield running


@pytest.fixture
def at(server, visit):
    return lambda path: visit(server.owner_link, then=path)


def test_a_filter_moves_to_a_match_and_back_takes_one_press(at, server):
    page = at("/?run=1")
    expect(page).to_have_url(re.compile("pair=plain"))
    press(page, "Next")
    expect(page).to_have_url(re.compile("pair=flagged"))
    page.go_back()
    expect(page).to_have_url(re.compile("pair=plain"))
    type_into(page, "Search", "flagged")
    expect(page).to_have_url(re.compile("pair=flagged"))
    page.get_by_role("slider").press("ArrowRight")
    expect(page).to_have_url(re.compile("threshold=0.55"))
    for search, pair in (("flagged", "flagged"), ("", "plain")):
        with redrawing(page):
            page.go_back()
        expect(page.get_by_label("Search", exact=True)).to_have_value(search)
        expect(page.get_by_test_id("stSliderThumbValue")).to_have_text("0.50")
        expect(page.locator(".disq-facts")).to_contain_text(pair)
    choose(page, "Flag", re.compile("ymmetric"))
    expect(page).to_have_url(re.compile("pair=flagged"))
    expect(page.get_by_text("Symmetric.").first).to_be_visible()
    choose(page, "Relation", re.compile("^contrast"))
    expect(page.get_by_text("No finished pair matches")).to_be_visible()
    page.goto(f"{server.url}/?run=99")
    expect(page.get_by_text("There is no run '99'")).to_be_visible()


def test_a_clone_keeps_its_source_and_what_was_typed(owner, at):
    page = at(f"/label?study=new&clone={label_study(owner, 2, name='from a file').id}")
    expect(page.get_by_text("Upload the file again")).to_be_visible()
    page.get_by_text("Instructions and consent").click()
    type_into(page, "Consent text", "Do you agree?")
    type_into(page, "Raters for each item", 3)
    sources = page.get_by_test_id("stButtonGroup").get_by_role("radio")
    for place, shows in ((0, "× 3 raters"), (1, "Upload the file again"), (0, "× 3 raters")):
        sources.nth(place).click()
        expect(page.get_by_text(shows)).to_be_visible()
    expect(page.get_by_label("Consent text")).to_have_value("Do you agree?")


def test_adjudicating_in_two_tabs_behind_a_menu_and_after_the_list(owner, at):
    study = label_study(owner, 3, name="disputed")
    Rater(owner, study, "one").label("CCC")
    other = Rater(owner, study, "two")
    last = other.label("III")
    page, stale = (at(f"/label?study={study.id}&view=disagreements") for _ in range(2))
    expect(stale.get_by_text("0 of 3 decided")).to_be_visible()
    judge(page, "1")
    judge(stale, "2")
    expect(stale.get_by_text("decided as Correct in another tab")).to_be_visible()
    press(page, "More")
    expect(page.get_by_role("button", name="Clone")).to_be_visible()
    page.keyboard.press("3")
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Clone")).to_be_hidden()
    choose(page, "Item", re.compile(r"^3\. "))
    judge(page, "2")
    settled(page)
    decided = [one.decision and one.decision["label"] for one in disagreements(owner, study)]
    assert decided == ["Correct", None, "Incorrect"]
    switch_view(page, "Raters")
    expect(page.get_by_text("same item agree 0.0%")).to_be_visible()
    rating.undo(other.user, study.id, last.undo)
    other.label("C")
    expect(page.get_by_text("same item agree 33.3%")).to_be_visible()


def test_a_split_asks_for_the_half_and_a_search_counts_what_it_shows(owner, at):
    text = Article(id="a", sentences=("It rained.", "We left. They stayed.", "Night fell."))
    asked = AnchorQuestion(id="q", article="a", text="Who left?", anchor=1, answers=(2,))
    import_corpus(owner, "news", Corpus(format="dcqa", articles=(text,), questions=(asked,)))
    page = at("/articles?search=night")
    expect(page.get_by_role("combobox", name="Article")).to_have_value("Article a · 1 question")
    press(page, "Fix the sentence split")
    page.get_by_label("Sentences").fill("It rained.\nWe left.\nThey stayed.\nNight fell.")
    press(page, "Save")
    choose(page, "Which of them", "2: We left.")
    page.get_by_text("is cut in parts").click()
    press(page, "Save")
    expect(page.get_by_text("Saved as news@2")).to_be_visible()
    assert dataset_material(owner, find_dataset(owner, "news@2")).questions[0].answers == (2,)


def test_an_event_with_no_sentence_is_asked_about(at):
    page = at("/?run=1&pair=plain")
    press(page, "Correct the events")
    grid = page.get_by_test_id("data-grid-canvas")
    expect(page.get_by_text("Saving makes made up@2")).to_be_visible()
    box = grid.bounding_box()
    row = box["height"] / 6
    with redrawing(page):
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 5.5 * row)
    page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + 5.5 * row)
    page.locator(".gdg-input").fill("rain and wind")
    with redrawing(page):
        page.keyboard.press("Enter")
    press(page, "Save and probe")
    expect(page.get_by_role("alert")).to_contain_text("Choose the sentence of the event")


def test_an_error_names_the_pages_control(at):
    page = at("/data?view=import")
    rows = b"sentence1,sentence2\nIt rained.,We left.\nIt snowed.,\n"
    upload(page, [{"name": "a.csv", "mimeType": "text/csv", "buffer": rows}])
    expect(page.get_by_role("alert")).to_contain_text("tick “Skip invalid rows”")


def test_a_framed_link_opens_a_tab_where_each_item_starts_in_view(owner, server, visit):
    link = server.url + crowd.study_link(owner, label_study(owner, 3, name="crowd"))
    page = visit(f"{server.url}/_stcore/health", viewport={"width": 360, "height": 420})
    page.set_content(f'<iframe src="{link}?workerId=W1" height="400"></iframe>')
    with page.expect_popup() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open the task").click()
    task = opened.value
    task.get_by_role("button", name="Broken question").click()
    expect(task.get_by_text("1 done")).to_be_in_viewport()
    expect(task.locator(".disq-pair p").first).to_be_in_viewport(ratio=1)


def test_the_next_pair_shows_before_the_server_has_answered(at, server):
    page = at("/?run=1&pair=plain")
    settled(page)
    shown = page.locator(".disq-above, .disq-heatmap")
    expect(shown).to_contain_text(["plain", "contrast"])
    server.process.send_signal(signal.SIGSTOP)
    try:
        page.keyboard.press("ArrowRight")
        early = shown.all_inner_texts()
    finally:
        server.process.send_signal(signal.SIGCONT)
    settled(page)
    expect(page.locator(".disq-card")).to_contain_text("Symmetric")
    assert "flagged" in early[0] and early == shown.all_inner_texts()
