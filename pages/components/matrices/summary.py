"""Run summaries on a page."""

from collections.abc import Sequence

import streamlit as st

from disq_core.report.table import noted
from disq_core.results.charts import detail_chart, lead_chart
from disq_core.results.figures import Figures
from disq_core.results.findings import run_findings
from disq_core.results.leaderboard import Leaderboard
from disq_core.results.tables import summary_tables
from disq_workflows.records import Run
from disq_workflows.runs.listing import file_notes, provenance_text
from pages.components.choice import folded
from pages.components.downloads import show_figure, table_downloads
from pages.components.matrices.navigation import file_name
from pages.components.text import aside, findings, notice, show_tables, tag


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
    with st.container(width=900):
        show_figure(lead_chart(figures), "lead", file_name("summary", runs))
    tables = summary_tables(figures)
    if len(runs) > 1:
        board = Leaderboard(figures)
        tables[1:1] = [*board.duels(), board.tests(*figures.compared)]
    with st.expander("All figures, as tables"):
        show_tables(*tables)
    _show_detail(runs, figures)
    table_downloads(noted(tables, file_notes(list(runs))), file_name("summary", runs))
    show_provenance(runs)


def _show_detail(runs: Sequence[Run], figures: Figures) -> None:
    moves = figures.probe.asks_every_cell
    title = "Links and flags as the threshold moves" if moves else "By sense, as a chart"
    if not (fold := folded(title)):
        return
    with fold:
        if moves:
            aside(
                "Two models at one threshold differ partly in how sure they sound. Dotted: chance."
            )
        name = "curves" if moves else f"{figures.leader.name}-by-sense"
        show_figure(detail_chart(figures), "summary", file_name(name, runs))


def show_provenance(runs: Sequence[Run]) -> None:
    for run in runs:
        if run.provenance:
            aside(provenance_text(run))
