"""True/false runs of served models, from the form to the leaderboard and a whole matrix."""

import re

from playwright.sync_api import expect

from disq_core.corpus.corpus import Corpus
from disq_workflows.access import local_owner
from disq_workflows.datasets import import_corpus
from disq_workflows.opening import open_database
from tests.browser.actions import choose, downloaded, open_page, press, switch_view, type_into
from tests.judges import CONJUNCTION, REASON, RESULT, sensed
from tests.redraws import settled
from tests.servers import QuickServer, worker_beside


def test_two_models_are_scored_ranked_and_asked_for_a_whole_matrix(tmp_path, visit, served):
    pairs = tuple(sensed(n, sense) for n, sense in enumerate([REASON, RESULT, CONJUNCTION] * 2))
    database = open_database(str(tmp_path / "disq.db"))
    import_corpus(local_owner(database), "d", Corpus(format="jsonl", pairs=pairs))
    database.engine.dispose()
    with QuickServer(tmp_path / "disq.db") as server, worker_beside(server):
        page = visit(server.owner_link, then="/data?view=runs")
        for choice in ("True or false", "On an OpenAI-compatible server"):
            page.get_by_text(choice, exact=True).click()
            settled(page)
        type_into(page, "Endpoint", served.url)
        type_into(page, "Models", "agreeable, reader")
        press(page, "Start")
        expect(page.get_by_text("Done: 6 of 6 pairs, 72 questions")).to_have_count(
            2, timeout=120_000
        )

        open_page(page, "Compare")
        expect(page.locator(".disq-findings")).to_contain_text(
            "reader from agreeable (1.000 against"
        )
        rows = page.locator(".disq-table").first.locator("tbody tr")
        starts = ("reader1.000", "agreeable0.000", "(a text-blind model)0.333", "(a coin)0.125")
        expect(rows).to_contain_text(starts)
        expect(page.get_by_text("agreeable says yes to every question")).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_have_count(1)
        assert "1,reader,1.0" in downloaded(page, "Leaderboard as CSV")
        choose(page, "Rank by", "Yes-rate")
        expect(rows.first).to_contain_text("agreeable100.0%")
        switch_view(page, "Pairs")
        claim = page.get_by_role("row").filter(has_text="B1 is the result of A1")
        expect(claim).to_have_text(re.compile("false✗ yes 0.95✓ no 0.05"))

        open_page(page, "Matrices")
        press(page, "Fill the whole matrix")
        expect(page.locator(".disq-heatmap")).to_contain_text("reason", timeout=120_000)
        expect(page.locator(".disq-card").first).to_contain_text("Symmetric")
        switch_view(page, "Summary")
        expect(page.get_by_text("against a text-blind model (0.333)")).to_be_visible()
        expect(page.locator(".js-plotly-plot")).to_contain_text("a text-blind model")
        page.get_by_text("All figures, as tables").click()
        expect(page.get_by_role("row").filter(has_text="Conjunction").first).to_be_visible()
