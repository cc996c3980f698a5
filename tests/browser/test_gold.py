"""Label once and score every model: a study, its gold, a cell fixed by hand, and a later run."""

import json
import re

from playwright.sync_api import expect

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.runs.browsing import probed_pair
from tests.browser.actions import click_cell, downloaded, go_to, judge, press, switch_view
from tests.made_up import answer, probed, store_runs, study_of
from tests.redraws import redrawing, settled
from tests.servers import QuickServer

LINKS = {
    "seen": [("A1", "result", "B1"), ("A2", "after", "B2")],
    "unseen": [("B1", "reason", "A1"), ("A2", "after", "B2"), ("A1", "before", "B2")],
}


def counted_from(exported):
    """The links that are right, wrong and unjudged, from the gold cells of an exported run."""
    verdicts = []
    for record in map(json.loads, exported.splitlines()):
        predicates = {event["id"]: event["predicate"] for event in record["events"]}
        for link in (a for a in record["answers"] if a["link"]):
            spans = [predicates[name] for name in sorted([link["source"], link["target"]])]
            relation = {"reason": "result"}.get(link["relation"], link["relation"])
            verdict = None
            for cell in (c for c in record["cells"] if [c["span1"], c["span2"]] == spans):
                if cell["relation"] == relation:
                    verdict = cell.get("holds", True)
                elif "holds" not in cell:
                    verdict = False
            assert link["gold"] is verdict
            verdicts.append(verdict)
    return [verdicts.count(verdict) for verdict in (True, False, None)]


def test_a_study_and_a_hand_score_a_model_that_the_study_never_saw(tmp_path, visit):
    owner = local_owner(open_database(tmp_path / "disq.db"))
    by_model = {
        model: [
            probed(
                *(answer(*link) for link in links),
                name=n,
                sentence1=f"Rain fell and wind rose{'.' * n}",
            )
            for n in (1, 2)
        ]
        for model, links in LINKS.items()
    }
    seen, unseen = store_runs(owner, by_model)
    study_of(owner, {"runs": (seen.id,)}, "pilot", raters=1, foils=0)
    with QuickServer(tmp_path / "disq.db") as server:
        page = visit(server.owner_link, then="/label?view=rate")
        press(page, "Start rating")
        for _ in range(4):
            expect(page.locator(".disq-form")).to_contain_text("What is the")
            judge(page, "1" if "the result" in page.locator(".disq-form").inner_text() else "2")
        switch_view(page, "Gold")
        press(page, "Make them gold")
        expect(page.get_by_text("These labels are gold of made up.")).to_be_visible()

        go_to(page, f"/?run={unseen.id}&pair=1")
        click_cell(page, "A2-B2")
        expect(page.get_by_text("cell's gold: not after, from the study pilot.")).to_be_visible()
        with redrawing(page):
            page.get_by_text("Set gold").click()
        expect(page.locator(".keypad")).to_be_visible()
        page.keyboard.press("4")
        expect(page.get_by_text("cell's gold: after, from the owner.")).to_be_visible()
        # With no wait between the keys: none on A2 → B1, and two relations on A1 → B2.
        for key in ("ArrowUp", "0", "ArrowUp", "1", "Shift+6"):
            page.keyboard.press(key)
        expect(page.locator("[data-cell=A1-B2]")).to_have_text("beforegold: reasongold: contrast")
        expect(page.locator("[data-cell=A2-B1]")).to_have_text("gold: no relation")
        expect(page).to_have_url(re.compile("cell=A1-B2"))
        for _ in range(3):
            page.locator(".keypad").get_by_text("Undo").click()
        expect(page.locator("[data-cell=A2-B1]")).to_have_text("")

        # A key that follows the arrow at once is not taken for the pair that is being left.
        for key in ("ArrowRight", "6"):
            page.keyboard.press(key)
        expect(page).to_have_url(re.compile("pair=2"))
        settled(page)
        assert "contrast" not in str(probed_pair(owner, unseen, 0).pair.marks)
        page.keyboard.press("u")
        settled(page)

        go_to(page, "/data?view=runs")
        assert counted_from(downloaded(page, "JSON Lines")) == [3, 1, 2]
        go_to(page, "/compare?view=leaderboard&by=link_precision")
        row = page.get_by_role("row").filter(has_text=re.compile("^unseen"))
        expect(row).to_contain_text("75.0%")
        expect(page.get_by_text("does not judge 33% of the links of unseen")).to_be_visible()
        page.get_by_role("link", name="Label the unjudged links").click()
        expect(page.get_by_text("2 items × 2 raters")).to_be_visible()
