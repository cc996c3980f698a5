"""Uploads that the app has to ask about."""

from playwright.sync_api import expect

from tests.browser.actions import choose, open_page, upload
from tests.servers import Server

FORM = "Timestamp,Wiek,Łódź,Rain,Wind,Snow\n1/2/26 9:00,2,1,1,2,1\n1/2/26 9:05,1,1,1,2,2\n"


def test_a_surveys_encoding_and_its_columns_of_ratings_are_chosen(visit, tmp_path):
    with Server(tmp_path / "disq.db", "--no-worker") as server:
        page = visit(server.owner_link)
        open_page(page, "Agreement")
        upload(page, {"name": "f.csv", "mimeType": "text/csv", "buffer": FORM.encode("cp1250")})
        expect(page.get_by_text("line 1: this is not text in UTF-8")).to_be_visible()
        choose(page, "Encoding", "windows-1250")
        expect(page.get_by_text("which columns hold ratings?")).to_be_visible()
        for question in ("Łódź", "Rain", "Wind", "Snow"):
            choose(page, "Columns of ratings", question)
            page.keyboard.press("Escape")
        # Pairs agree on 3 of 4 items, with five 1s and three 2s: α = 1 − 7 × 2 / 30.
        expect(page.get_by_role("row", name="Krippendorff")).to_contain_text("0.533")
        open_page(page, "Data")
        open_page(page, "Agreement")
        expect(page.get_by_role("row", name="Krippendorff")).to_contain_text("0.533")
