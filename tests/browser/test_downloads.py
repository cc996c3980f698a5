"""Every download button gives a file that opens, and a figure's file equals the screen."""

import csv
import io
import json
import re
import time
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from disq_cli.main import main
from tests.browser.actions import go_to
from tests.filled import ODD
from tests.redraws import settled
from tests.tex import compiled

VIEWS = [
    "/?run=1",
    *(f"/?run=1&view={view}" for view in ("summary", "confusion", "breakdown", "starred")),
    "/?run=3&view=summary",
    "/compare?runs=1-2&view=pairs",
    *(f"/compare?runs=1-2&view={view}" for view in ("leaderboard", "summary", "breakdown")),
    "/compare?runs=3-4&view=leaderboard",
    "/data?view=datasets&dataset=1",
    "/data?view=runs",
    "/articles?source=dataset-3&view=models",
    "/label?study=1&view=report",
    *(f"/anchor_questions?study={study}&view=report" for study in (2, 3, 4)),
]
# What is drawn in a plot or an SVG file, and which of its texts the edge cuts.
DRAWN = """(root) => {
  const all = (what) => [...root.querySelectorAll(what)], edge = root.getBoundingClientRect();
  const texts = all("text").filter((node) => node.textContent && !node.closest(".hoverlayer"));
  const cut = (own) => own.left < edge.left - 1 || own.right > edge.right + 1 ||
    own.top < edge.top - 2 || own.bottom > edge.bottom + 2;
  return {
    labels: texts.filter((node) => !node.closest(".xtick, .x2tick, .x3tick, .x4tick"))
      .map((node) => node.textContent).sort(),
    marks: all(".cartesianlayer .point").length,
    lines: all(".js-line, .errorbar path").length,
    rules: all(".layer-below .shapelayer path, .layer-above .shapelayer path").length,
    bitmaps: all("image").length,
    cut: texts.filter((node) => cut(node.getBoundingClientRect())).map((node) => node.textContent),
  };
}"""


def saved(page, button):
    print("Saving", button.inner_text(), "from", page.url)
    began = time.monotonic()
    with page.expect_download() as download:
        button.click()
    # Chromium drops the eleventh download of a second.
    time.sleep(max(0, began + 0.12 - time.monotonic()))
    return download.value.suggested_filename, download.value.path().read_bytes()


def check_figure(page, figure, blank, *, as_png_too):
    plot, heatmap = figure.locator(".js-plotly-plot"), figure.locator(".disq-heatmap")
    expect(plot.locator("text").or_(heatmap).first).to_be_attached()
    blank.set_content(saved(page, figure.get_by_text("Download SVG"))[1].decode())
    in_file = blank.locator("svg").first.evaluate(DRAWN)
    width = (blank.locator("svg").first if heatmap.count() else plot).bounding_box()["width"]
    if heatmap.count():
        # It gains its two sentences and its threshold.
        text = "".join("".join(in_file["labels"]).split())
        whole = [f"1 Rain fell and wind rose {ODD}", f"a_b {ODD}.", "(threshold 0.5)"]
        whole += heatmap.locator("th, td span").all_inner_texts()
        assert [part for part in whole if "".join(part.split()) not in text] == []
    else:
        assert in_file == plot.evaluate(DRAWN), page.url
    assert in_file["marks"] and not in_file["bitmaps"] and not in_file["cut"], page.url
    if not as_png_too:
        return
    image = Image.open(io.BytesIO(saved(page, figure.get_by_text("Download PNG"))[1]))
    assert image.width == pytest.approx(3 * width, abs=3)
    assert image.convert("L").getextrema()[0] < 60 and image.getpixel((0, 0)) == (255,) * 4


def check_file(name, data):
    if name.endswith(".zip"):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            assert archive.namelist()
            for member in archive.namelist():
                check_file(member, archive.read(member))
    elif name.endswith(".csv"):
        rows = list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))
        assert len({len(row) for row in rows}) == 1, name
    elif name.endswith((".json", ".jsonl")):
        assert list(map(json.loads, data.splitlines() if name.endswith("l") else [data])), name
    else:
        assert data.decode().strip(), name


def test_every_download(filled, visit, tmp_path):
    page, blank = visit(filled[1].owner_link, then="/agreement"), visit("about:blank")
    settled(page)
    papers, shown = {}, set()
    for view in VIEWS:
        go_to(page, view)
        buttons = page.get_by_test_id("stDownloadButton").get_by_role("button")
        expect(buttons.or_(page.get_by_text("Download SVG")).first).to_be_attached()
        settled(page)
        for fold in page.get_by_test_id("stExpander").locator("summary").all():
            fold.evaluate("node => node.parentElement.open || node.click()")
            settled(page)
        for figure in page.locator("[class*=st-key-figure-]").all():
            # A PNG is the same drawing, and slow to make: a heatmap and a chart stand for all.
            check_figure(page, figure, blank, as_png_too=view in VIEWS[:2])
        for button in buttons.filter(visible=True).all():
            name, data = saved(page, button)
            check_file(name, data)
            if name.endswith(".tex"):
                papers[name] = data
                shown |= set(page.locator(".disq-table td.figure small").all_inner_texts())
            elif name.endswith(".html"):
                blank.set_content(data.decode())
                expect(blank.get_by_role("table").first).to_be_visible()
    text = "".join(compiled(tmp_path, *papers.values())[0].split())
    assert len(papers) >= 10 and len(shown) > 20
    assert [own for own in shown if "".join(own.split()) not in text] == []


def test_a_comparison_opens_from_its_file_with_the_network_off(filled, visit, tmp_path):
    database, file = filled[0].database.location, tmp_path / "page.html"
    assert main(["compare", "1", "2", "--to", str(file), "--db", database]) == 0
    page, fetched = visit("about:blank", offline=True), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator(".findings")).to_contain_text("too few cases in 4 pairs to tell")
    pair = page.locator(".pair:visible")
    expect(pair).to_contain_text(f"Rain fell and wind rose {ODD} 0.")
    second = pair.locator(".run").last
    second.locator("[data-cell=B1-A1]").click()
    answers = second.locator("aside")
    expect(answers).to_contain_text(f"{ODD} What is the reason of B1? {ODD} rain fell")
    expect(answers).to_contain_text("strength 0.90, symmetric")
    page.keyboard.press("ArrowRight")
    expect(answers).to_have_text("B2 → A1No link here.")
    page.get_by_role("button", name="Next").click()
    expect(pair).to_contain_text(f"{ODD} 1.")
    page.get_by_label("Search").fill("ROSE 3.")
    expect(pair).to_contain_text(f"{ODD} 3.")
    assert fetched == [file.as_uri()]
    assert page.locator("b").filter(has_text=re.compile("^x$")).count() == 0
