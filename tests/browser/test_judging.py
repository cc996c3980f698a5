"""A study with its own labels, a real small model as its judge, and a co-author who reads it."""

import io
import zipfile

from playwright.sync_api import expect

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.studies.reports import item_records
from disq_workflows.studies.setup import find_study
from tests.browser.actions import (
    GLANCE_MS,
    choose,
    invite,
    judge,
    open_page,
    press,
    switch_view,
    ticket,
    type_into,
)
from tests.made_up import answer, probed, store_runs
from tests.servers import QuickServer, worker_beside

NLI = "cross-encoder/nli-deberta-v3-xsmall"


def test_own_labels_a_judge_and_a_co_author(tmp_path, visit):
    owner = local_owner(open_database(str(tmp_path / "disq.db")))
    links = (answer("A1", "result", "B1"), answer("B1", "reason", "A1"))
    pairs = [probed(*links, name=n, sentence2=f"Play ended and fans left {n}.") for n in range(6)]
    store_runs(owner, {"maker": pairs})
    with QuickServer(tmp_path / "disq.db") as server, worker_beside(server):
        page = visit(server.owner_link)
        open_page(page, "Label")
        type_into(page, "Items", 4)
        page.get_by_text("Instructions and consent").click()
        type_into(page, "Instructions", "Go by the text alone.")
        page.get_by_text("Labels", exact=True).click()
        type_into(page, "Labels of your own", "Sound [s]: the text bears it out\nFlawed [f]")
        type_into(page, "Follow-up question", "Flawed: What is wrong? reversed, fragment")
        type_into(page, "Name", "own")
        press(page, "Open the study")
        assert find_study(owner, "own").settings.instructions == "Go by the text alone."
        for link in invite(page, "Rater-One", "Rater-Two"):
            rater = visit(link)
            expect(rater.get_by_text("the text bears it out").last).to_be_visible()
            for _ in range(4):
                expect(rater.get_by_role("button", name="Flawed")).to_be_visible()
                if "reason" in rater.locator(".question").inner_text():
                    rater.wait_for_timeout(GLANCE_MS)
                    before = ticket(rater)
                    rater.keyboard.type("f2")
                    expect(rater.locator(".disq-form")).not_to_have_attribute("data-ticket", before)
                else:
                    judge(rater, "s")

        switch_view(page, "Model judge")
        choose(page, "Model", NLI)
        page.get_by_text("Also every link").click()
        press(page, "Start judging")
        expect(page.get_by_text("Done: 12 of 12")).to_be_visible(timeout=180_000)
        expect(
            page.get_by_text("only their names: Flawed, reversed, fragment.").last
        ).to_be_visible()
        records = item_records(owner, find_study(owner, "own"))
        ends = {(record["final"], record["final_follow_up"]) for record in records}
        assert ends == {("Sound", None), ("Flawed", "fragment")}
        for record in records:
            (said,) = record["judges"].values()
            assert set(said["probabilities"]) == {"Sound", "Flawed", "Broken"}

        switch_view(page, "Report")
        page.get_by_text("A link for a co-author").click()
        press(page, "Make a co-author's link")
        received = bytearray()
        link = page.get_by_test_id("stCode").filter(has_text="/enter/").inner_text().strip()
        reader = visit(link, received)
        reader.get_by_text("Every table").click()
        expect(reader.get_by_text("Shares of all 12 links, with the model nli-")).to_be_visible()
        with reader.expect_download() as download:
            reader.get_by_role("button", name="All, with CSV").first.click()
        with zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes())) as archive:
            assert b"Flawed" in archive.read("responses.csv")
            received += b"".join(map(archive.read, archive.namelist()))
        expect(
            reader.get_by_text("Raters", exact=True).and_(reader.locator("button *"))
        ).to_have_count(0)
        switch_view(reader, "Items")
        press(reader, "Open its matrix")
        expect(reader.locator(".disq-heatmap").first).to_be_visible()
        assert b"Rater-One" not in received and b"rater-one" not in received
    owner.database.engine.dispose()
