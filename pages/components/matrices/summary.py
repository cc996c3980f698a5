"""Run summaries on a page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from disq_core.report.table import LEVEL, noted, resampled
from disq_core.results.charts import detail_chart, lead_chart
from disq_core.results.figures import Figures
from disq_core.results.findings import run_findings
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.tables import meanings, summary_tables
from disq_workflows.records import Run
from disq_workflows.runs.listing import comparison_notes, file_notes, provenance_text
from disq_workflows.web_page import web_page
from pages.components.choice import folded
from pages.components.downloads import show_figure, table_downloads
from pages.components.matrices.navigation import file_name
from pages.components.session import require_user
from pages.components.text import aside, findings, notice, paragraph, show_wide_tables, tag


def show_summaries(runs: Sequence[Run], figures: Figures) -> None:
    for warning in figures.warnings:
        notice(warning, "warning")
    for name in figures.runs:
        if len(runs) > 1:
            st.html(tag("h3", name, "disq-heading"))
        findings(*run_findings(figures, name))
    if not figures.whole.pairs:
        notice("No pair has been scored yet.")
        return
    if len(runs) == 1 and (notes := comparison_notes(list(runs))):
        aside(" ".join(notes))
    with st.container(width=900):
        show_figure(lead_chart(figures), "lead", file_name("summary", runs))
    aside(f"{figures.leader.meaning} Brackets and lines show 95% intervals.".strip())
    tables = summary_tables(figures)
    if len(runs) > 1:
        board = Leaderboard(figures)
        tables[1:1] = [*board.duels(), board.tests(*board.tested)]
    with st.expander("All figures, as tables"):
        show_wide_tables(*tables)
    _show_detail(runs, figures)
    show_method(runs, figures)
    page = partial(web_page, require_user(), list(runs), Leaderboard(figures))
    table_downloads(noted(tables, file_notes(list(runs))), file_name("summary", runs), page)


def _show_detail(runs: Sequence[Run], figures: Figures) -> None:
    moves = figures.probe.asks_every_cell
    title = "Links and flags as the threshold moves" if moves else "By sense, as a chart"
    if not (fold := folded(title)):
        return
    with fold:
        if moves:
            aside(
                "The dotted lines are what chance would give. "
                "Only links above 0.5 are checked for hallucination."
            )
        name = "curves" if moves else f"{figures.leader.name}-by-sense"
        show_figure(detail_chart(figures), "summary", file_name(name, runs))


def show_method(runs: Sequence[Run], figures: Figures, *notes: str) -> None:
    if not (fold := folded("What the figures mean, and how they were made")):
        return
    with fold:
        for text in filter(None, [*meanings(figures), resampled(figures.whole.unit), *notes]):
            paragraph(text)
        if len(runs) > 1:
            paragraph(
                "One run is ahead of another if a paired test on the pairs that they share gives "
                f"p < {LEVEL}, after Holm's correction for the number of tests."
            )
        for run in runs:
            if run.provenance:
                aside(provenance_text(run))
