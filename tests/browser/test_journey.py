"""The main job, from an empty database to a restart, with both real models on public data."""

import json
import re

from playwright.sync_api import expect

from tests.browser.actions import (
    choose,
    click_cell,
    downloaded,
    invite,
    judge,
    open_page,
    press,
    switch_view,
    ticket,
    type_into,
    unfold,
    upload,
)
from tests.redraws import redrawing, settled
from tests.servers import Server

MODELS_MS = 600_000


def test_import_probe_compare_label_answer_and_restart(corpora, tmp_path, visit):
    few = tmp_path / "gum.jsonl"
    lines = (corpora / "gum/pairs.jsonl").read_text().splitlines(True)
    # Long pairs would keep the models busy for minutes.
    short = [x for x in lines if len("{sentence1} {sentence2}".format_map(json.loads(x))) < 160]
    few.write_text("".join(short[:4]))
    with Server(tmp_path / "disq.db") as server:
        page = visit(server.owner_link)
        assert "/enter/" not in page.url
        press(page, "Import your own")
        upload(page, few)
        expect(page.get_by_text("How do people look at and experience art?")).to_be_visible()
        press(page, "Import 4 pairs")
        # An extractive model, whose answers are spans and sometimes contradict each other.
        press(page, re.compile("Remove distilbert"))
        choose(page, "Models", "tinyroberta")
        page.keyboard.press("Escape")
        expect(page.get_by_role("listbox")).to_be_hidden()
        settled(page)
        unfold(page, "More options")
        with redrawing(page):
            page.get_by_text("Check links against unrelated sentences", exact=True).click()
        press(page, "Start")
        expect(page.get_by_text("Done: 4 of 4 pairs")).to_have_count(2, timeout=MODELS_MS)
        exported = list(map(json.loads, downloaded(page, "JSON Lines").splitlines()))

        record, link = next(
            (r, a) for r in exported for a in r["answers"] if "contradiction" in a["flags"]
        )
        open_page(page, "Matrices")
        type_into(page, "Search", record["id"])
        choose(page, "Flag", "contradiction")
        expect(page).to_have_url(re.compile(f"pair={record['id']}"))
        click_cell(page, "B1-A1")
        expect(page).to_have_url(re.compile("cell=B1-A1"))
        click_cell(page, f"{link['source']}-{link['target']}")
        card = page.locator(".disq-card").filter(
            has=page.locator(".question", has_text=link["question"])
        )
        expect(card.locator(".answer mark")).to_have_text(link["answer"])
        expect(card).to_contain_text("link, and cannot hold together with")
        assert "Asked about sentence 1" in downloaded(page, "Download SVG")
        cell_url = page.url

        open_page(page, "Compare")
        expect(page.locator(".disq-findings")).to_contain_text("too few cases in 4 pairs")
        switch_view(page, "Pairs")
        expect(page.locator(".disq-heatmap")).to_have_count(3)
        page.keyboard.press("ArrowRight")
        expect(page.get_by_role("combobox", name="Pair")).to_have_value(re.compile("^2 of 4"))
        switch_view(page, "Summary")
        page.get_by_text("All figures, as tables").click()
        expect(page.get_by_text(re.compile(r"roberta\S+ − \S*roberta")).first).to_be_visible()

        open_page(page, "Label")
        type_into(page, "Items", 5)
        press(page, "Open the study")
        first, second = map(visit, invite(page, "first", "second"))
        for key in "123u21":
            judge(first, key)
        for key in "1232":
            judge(second, key)
        next_item = ticket(first)
        # Agreed on 1 and 2, not on 3 and 4; with labels C×3, I×4, N×1, α = 1 − 7 × 4 / 38.
        agreement = re.compile(r"same item agree 50\.0%.*α is 0\.263")
        expect(page.get_by_text(agreement)).to_be_visible()

        open_page(page, "Data")
        switch_view(page, "Import")
        upload(
            page, [corpora / "tedq/questions.json", *sorted((corpora / "tedq/articles").iterdir())]
        )
        press(page, "Import 376 questions")
        press(page, "Open a study")
        press(page, "Open the study")
        switch_view(page, "Rate")
        press(page, "Start rating")
        for _ in range(3):
            ticket(page)
            page.locator(".sentence.after").first.click()
            judge(page, "Enter")
        switch_view(page, "Report")
        answers = list(map(json.loads, downloaded(page, "Responses as JSON Lines").splitlines()))
        assert [a["sentences"] for a in answers] == [[a["anchor"] + 1] for a in answers]
        right = sum(a["sentences"] == a["gold"] for a in answers)
        against_gold = re.compile(rf"^All\s*3\s*{100 * right / 3:.1f}%")
        expect(page.get_by_role("row").filter(has_text=against_gold)).to_be_visible()
        report_url = page.url

        server.stop()
        server.start()
        page.goto(cell_url)
        expect(card.locator(".answer mark")).to_have_text(link["answer"])
        open_page(page, "Label")
        expect(page.get_by_text(agreement)).to_be_visible()
        page.goto(report_url)
        expect(page.get_by_role("row").filter(has_text=against_gold)).to_be_visible()
        first.reload()
        assert ticket(first) == next_item


def test_a_newcomer_gets_a_heatmap_in_one_click_and_can_type_a_pair(tmp_path, visit):
    odd = "The <b>x</b> team lost $x$ and *a* :smile: ![](x) {0} on Monday."
    with Server(tmp_path / "disq.db") as server:
        page = visit(server.owner_link)
        press(page, "Try the sample")
        expect(page.get_by_role("button", name="Cancel")).to_be_visible()
        expect(page.locator(".disq-heatmap")).to_be_visible(timeout=MODELS_MS)
        press(page, "Cancel")
        expect(page.get_by_role("button", name="Resume")).to_be_visible()
        press(page, "Type a pair")
        page.get_by_label("Sentence 1").fill(odd)
        page.get_by_label("Sentence 2").fill("Its goalkeeper was ill.")
        page.get_by_role("button", name="Probe", exact=True).click()
        expect(page.locator(".disq-pair")).to_contain_text(odd, timeout=MODELS_MS)
        expect(page.locator(".disq-heatmap")).to_contain_text("<b>x</b>")
        settled(page)
