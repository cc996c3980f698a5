import re
from dataclasses import replace

from playwright.sync_api import expect

from disq_workflows.access import local_owner
from disq_workflows.datasets import import_corpus
from disq_workflows.opening import open_database
from tests.browser.actions import downloaded, invite, press, switch_view, type_into
from tests.finders import corpus_of, cued
from tests.made_up import Rater, study_of
from tests.redraws import settled
from tests.servers import QuickServer, worker_beside

MODELS_MS = 240_000
TEXT = (
    "The town closed the bridge on Monday. Inspectors had found cracks in one of its pillars. "
    "{}Drivers now have to cross the river by ferry. The bridge will reopen after repairs in May."
)
FOREIGN = "Penguins feed their <b>chicks</b> on fish. "


def test_a_models_pick_shows_beside_the_gold_and_the_raters(tmp_path, visit):
    owner, material = local_owner(open_database(str(tmp_path / "disq.db"))), cued(1, asked=1)
    question = replace(material.questions[0], text="Why <b>*so*</b>?", answers=(5,))
    import_corpus(owner, "d", corpus_of(replace(material, questions=[question])))
    study = study_of(owner, {"dataset": "d"}, "s", "answer", review=False)
    for name, picks in (("one", [3, 5]), ("two", [5])):
        rater = Rater(owner, study, name)
        rater.send({"sentences": picks}, rater.screen())
    with QuickServer(tmp_path / "disq.db") as server, worker_beside(server):
        page = visit(server.owner_link, then="/articles?view=models")
        page.get_by_role("combobox", name="Model").fill("next-sentence")
        page.keyboard.press("Enter")
        settled(page)
        press(page, "Find the answers")
        expect(page.get_by_text("Accuracy by distance")).to_be_visible(timeout=90_000)
        switch_view(page, "Questions")
        table = page.locator(".disq-answers")
        expect(table.locator("th")).to_have_text(["Gold", "Raters", "next-sentence"])
        expect(table.locator("tr").first).to_contain_text(question.text)
        cells = [row.locator("td").all_inner_texts() for row in table.locator("tr").all()[1:]]
        assert [[row[0], *row[2:]] for row in cells] == [
            ["2", "", "", "1st"],
            ["3", "", "1 of 2", ""],
            ["5", "✓", "2 of 2", ""],
        ]


def test_a_pasted_text_goes_from_its_map_to_an_answer_study(tmp_path, visit, real_models):
    with QuickServer(tmp_path / "disq.db") as server, worker_beside(server):
        page = visit(server.owner_link, then="/articles")
        type_into(page, "Text", TEXT.format(FOREIGN))
        press(page, "Map the text")
        finding = page.locator(".disq-findings")
        weakest = f"The weakest place is sentence 3, “{FOREIGN.strip()}”"
        expect(finding).to_contain_text(weakest, timeout=MODELS_MS)
        assert "Penguins feed their &lt;b&gt;chicks" in downloaded(page, "Download SVG")
        assert "The weakest place" in downloaded(page, "Download HTML")

        page.get_by_role("button", name=re.compile(r"matrix of sentences \d and 3")).click()
        expect(page.locator(".disq-pair")).to_contain_text("Penguins", timeout=MODELS_MS)
        expect(page.locator(".disq-heatmap")).to_be_visible(timeout=MODELS_MS)
        page.go_back()
        expect(finding).to_contain_text(weakest)
        settled(page)

        press(page, "Edit the text")
        type_into(page, "Text", TEXT.format(""))
        press(page, "Map the text")
        expect(finding).to_contain_text("The texts differ in 1 sentence", timeout=MODELS_MS)

        press(page, "Have a model ask questions")
        page.get_by_role("dialog").get_by_role("button", name="Ask", exact=True).click()
        expect(finding).to_contain_text("Of 3 model-written questions", timeout=MODELS_MS)
        press(page, "Have them answered")
        press(page, "Open the study")
        rater = visit(*invite(page, "first"))
        expect(rater.locator(".disq-form .question")).to_contain_text("?")
        expect(rater.locator(".disq-form")).not_to_contain_text("model")
