from dataclasses import replace

from playwright.sync_api import expect

from disq_workflows.access import local_owner
from disq_workflows.data.datasets import import_corpus
from disq_workflows.opening import open_database
from tests.browser.actions import press, switch_view
from tests.finders import corpus_of, cued
from tests.made_up import Rater, study_of
from tests.redraws import settled
from tests.servers import Server


def test_a_models_pick_shows_beside_the_gold_and_the_raters(tmp_path, visit):
    owner, material = local_owner(open_database(str(tmp_path / "disq.db"))), cued(1, asked=1)
    question = replace(material.questions[0], text="Why <b>*so*</b>?", answers=(5,))
    import_corpus(owner, "d", corpus_of(replace(material, questions=[question])))
    study = study_of(owner, {"dataset": "d"}, "s", "answer", review=False)
    for name, picks in (("one", [3, 5]), ("two", [5])):
        rater = Rater(owner, study, name)
        rater.send({"sentences": picks}, rater.screen())
    with Server(tmp_path / "disq.db") as server:
        page = visit(server.owner_link, then="/articles?view=models")
        page.get_by_role("combobox", name="Model").fill("next-sentence")
        page.keyboard.press("Enter")
        settled(page)
        press(page, "Find the answers")
        expect(page.get_by_text("Accuracy by distance")).to_be_visible(timeout=90_000)
        switch_view(page, "Articles")
        table = page.locator(".disq-answers")
        expect(table.locator("th")).to_have_text(["Gold", "Raters", "next-sentence"])
        expect(table.locator("tr").first).to_contain_text(question.text)
        cells = [row.locator("td").all_inner_texts() for row in table.locator("tr").all()[1:]]
        assert [[row[0], *row[2:]] for row in cells] == [
            ["2", "", "", "1st"],
            ["3", "", "1 of 2", ""],
            ["5", "✓", "2 of 2", ""],
        ]
