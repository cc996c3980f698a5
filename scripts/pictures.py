"""Takes the manual's screenshots: `python -m scripts.pictures DATABASE [NAME...]`.

The database must hold the finished sample, whose two models are runs 1 and 2. The script works on a
copy, where it opens studies but labels nothing. The picture of the map is a download from the app,
and is left alone.
"""

import sqlite3
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, expect, sync_playwright

from disq_core.corpus import sample
from disq_workflows.access import local_owner
from disq_workflows.datasets import datasets_by_name, import_corpus
from disq_workflows.opening import open_database
from disq_workflows.runs.own_pairs import SAMPLE_QUESTIONS
from tests.browser.actions import invite, press, switch_view, ticket, upload
from tests.redraws import Redraws, settled
from tests.servers import Server, launch_chromium

FOLDER = Path(__file__).parent.parent / "docs/pictures"
PAIR = "/?run=1&pair=bridge-7&cell=A1-B1"
CHARTS = {
    "matrix": PAIR,
    "gold": f"{PAIR}&gold=true",
    "summary": "/?run=1&view=summary",
    "confusion": "/?run=1&view=confusion",
    "slices": "/?run=1&view=breakdown",
    "compare": "/compare?runs=1-2",
}
# Charts and folds go on moving for a moment after the page has been drawn.
STILL_MS = 700
PATIENCE_MS = 30_000


def copy_sample(source: Path, copy: Path) -> int:
    """Returns the id of the sample's questions, which are imported if they are not there."""
    read_only = sqlite3.connect(f"{source.resolve().as_uri()}?mode=ro", uri=True)
    with closing(read_only), closing(sqlite3.connect(copy)) as target:
        read_only.backup(target)
    owner = local_owner(open_database(copy))
    known = datasets_by_name(owner).get(SAMPLE_QUESTIONS)
    return (known or import_corpus(owner, SAMPLE_QUESTIONS, sample.sample_questions())).id


def signed_in(browser: Browser, link: str) -> Page:
    page = browser.new_page(viewport={"width": 1280, "height": 800}, color_scheme="light")
    Redraws(page)
    page.goto(link)
    settled(page)
    return page


def first_item(browser: Browser, owner: Page) -> Page:
    """Opens the study that the owner has set up, and returns a new rater's page."""
    press(owner, "Open the study")
    rater = signed_in(browser, *invite(owner, "A rater"))
    ticket(rater)
    return rater


def scenes(browser: Browser, server: Server, questions: int) -> Iterator[tuple[str, Page]]:
    """Each picture's name, with a page that shows it."""
    page = signed_in(browser, server.owner_link)

    def show(path: str) -> Page:
        page.goto(server.url + path)
        settled(page)
        return page

    for name, path in CHARTS.items():
        show(path).locator("[data-cell], .js-plotly-plot .main-svg").first.wait_for()
        yield name, page
    yield "runs", show("/data?view=runs")
    upload(
        show("/data?view=import"), Path(sample.__file__).with_name("sample_data") / "pairs.jsonl"
    )
    yield "import", page
    yield "agreement", show("/agreement")
    yield "questions", show(f"/articles?source=dataset-{questions}&view=questions")
    yield "label-setup", show("/label?study=new")
    yield "rater", first_item(browser, page)
    switch_view(page, "Model judge")
    yield "judge", page
    show(f"/anchor_questions?study=new&kind=answer&source=dataset-{questions}")
    yield "answer", first_item(browser, page)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("names", nargs="*", help="save only these pictures")
    parser.add_argument("--to", type=Path, default=FOLDER, help="default: docs/pictures")
    args = parser.parse_args()
    expect.set_options(timeout=PATIENCE_MS)
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        copy = Path(folder, "disq.db")
        questions = copy_sample(args.database, copy)
        with Server(copy, "--no-worker") as server:
            for name, page in scenes(launch_chromium(playwright), server, questions):
                if name in (args.names or [name]):
                    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
                    page.mouse.move(0, 0)
                    page.wait_for_timeout(STILL_MS)
                    page.screenshot(path=args.to / f"{name}.png")
                    print(name)


if __name__ == "__main__":
    main()
