"""Users' text shows as typed on every page."""

import pytest
from playwright.sync_api import expect

from disq_core.studies.report_files import report_html
from disq_workflows.studies.reports import study_report
from disq_workflows.studies.setup import list_studies
from tests.browser.actions import go_to, press, upload
from tests.filled import ODD

# What a parser would have made of it, in the page or in a field.
TRACES = """() => [
  ...[...document.querySelectorAll("b, strong, em, i, tspan[style*=bold]")]
    .filter((node) => ["x", "a"].includes(node.textContent)),
  ...document.querySelectorAll(".katex, img[src$=x], .error:not([hidden])"),
].map((node) => node.outerHTML).concat(document.body.innerText.match(/😄|&lt;|\\\\\\*/gu) ?? [])"""
TEXT = """() => document.body.textContent +
  [...document.querySelectorAll("input, textarea")].map((field) => field.value).join()"""

VIEWS = [
    "/?run=1&view=summary",
    "/?run=1&view=confusion",
    "/?run=1&view=breakdown",
    "/?run=1&view=breakdown&by_column=document",
    "/?run=1&view=starred",
    "/compare?runs=1-2&view=breakdown",
    "/?run=3",
    "/?run=3&view=summary",
    "/compare?runs=1-2&view=pairs",
    "/compare?runs=1-2&view=leaderboard",
    "/compare?runs=3-4&view=leaderboard",
    "/data?view=datasets",
    "/data?view=runs",
    "/articles",
    "/articles?view=statistics",
    "/articles?view=models",
    "/label?study=new&clone=1",
    "/label?study=1&rater=R005",
    "/label?study=1&view=disagreements",
    "/label?study=1&view=report",
    "/anchor_questions?study=2&view=report",
    "/anchor_questions?study=3&view=disagreements",
    "/anchor_questions?study=4&view=disagreements",
    "/anchor_questions?study=4&view=report",
]


def check(page):
    page.wait_for_function(f"odd => ({TEXT})().includes(odd)", arg=ODD)
    assert page.evaluate(TRACES) == [], page.url


def test_the_owners_pages(filled, visit):
    _, server, _ = filled
    page = visit(server.owner_link, then="/?run=1")
    expect(page.locator(".disq-heatmap th").first).to_contain_text(ODD)
    assert ODD in page.locator(".disq-heatmap td span").first.get_attribute("title")
    check(page)
    for view in VIEWS:
        go_to(page, view)
        check(page)
    go_to(page, "/data?view=datasets&dataset=1")
    press(page, "Delete")
    expect(page.get_by_role("dialog")).to_contain_text(ODD)


@pytest.mark.parametrize(
    ("view", "text"),
    [
        ("/data?view=import", f"sentence1\tsentence2\t{ODD}\n{ODD}\tIt rained.\t{ODD}\n"),
        ("/agreement", f"{ODD}\tother\n{ODD}\t{ODD}\nno\t{ODD}\nno\tno\n"),
    ],
    ids=["import", "agreement"],
)
def test_uploads(filled, visit, view, text):
    page = visit(filled[1].owner_link, then=view)
    upload(page, {"name": "odd.tsv", "mimeType": "text/plain", "buffer": text.encode()})
    expect(page.get_by_role("table").filter(has_text=ODD).first).to_be_visible()
    check(page)


def test_a_raters_page_and_the_reports(filled, visit):
    owner, server, path = filled
    page = visit(server.url + path)
    for part in (".disq-notice", ".disq-guide", ".disq-form .body"):
        expect(page.locator(part).filter(has_text=ODD).first).to_be_visible()
    check(page)
    for study in list_studies(owner):
        page.goto("about:blank")
        page.set_content(report_html(study_report(owner, study)).decode())
        check(page)
