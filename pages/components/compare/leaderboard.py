"""Runs ranked by one figure, with its paired tests and its breakdowns."""

from dataclasses import replace

import streamlit as st

from disq_core.report.latex import tables_latex
from disq_core.report.render import table_csv, tables_zip
from disq_core.report.table import Table, noted
from disq_core.results.charts import baselines_chart
from disq_core.results.figures import Figures
from disq_core.results.findings import held_back_notes
from disq_core.results.leaderboard import Leaderboard, with_labels
from disq_core.results.tables import main_table
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.listing import file_notes, run_warnings, runs_verdict
from disq_workflows.studies.reports import human_labels, label_studies
from disq_workflows.web_page import web_page
from pages.components.choice import folded, link_to, pick
from pages.components.downloads import download, show_figure
from pages.components.matrices.filters import open_pairs
from pages.components.matrices.navigation import file_name
from pages.components.matrices.summary import show_method
from pages.components.text import aside, findings, notice, paragraph, show_tables, show_wide_tables


def show_leaderboard(user: User, runs: list[Run], figures: Figures) -> None:
    with st.sidebar:
        studies = {study.name: study.name for study in label_studies(user, runs)}
        options = {None: "The first study with labels"} | studies
        study = pick("Labels from", "study", options) if len(studies) > 1 else None
        labels = human_labels(user, runs, study)
        figures = with_labels(figures, labels)
        titles = {m.name: m.title for m in figures.compared if figures.has_value(m)}
        by = pick("Rank by", "by", titles, default=figures.leader.name)
    board, notes = Leaderboard(figures, labels, by), held_back_notes(figures)
    verdict = runs_verdict(board, runs)
    findings(verdict.sentence)
    if verdict.notes:
        paragraph(" ".join(verdict.notes))
    with st.container(width=900):
        chart = baselines_chart(figures, board.metric, board.ranking)
        show_figure(chart, "ranking", f"leaderboard-{by}")
    show_tables(main_table(figures, board.metric, board.ranking))
    if warnings := [*run_warnings(runs), *figures.warnings]:
        notice(" ".join(warnings), "warning")
    if user.is_owner and any(
        details.get("gold", {}).get("study_gold") for details in figures.details.values()
    ):
        _offer_unjudged(runs, figures)
    if fold := folded("Every figure, and the tests behind the verdict"):
        with fold:
            show_wide_tables(replace(board.table(), note=""))
            if studies and labels is None:
                aside("The raters' labels join this table once there are some.")
            _duels(runs, board)
            tables = [board.tests(board.metric), *board.breakdowns(board.metric)]
            show_wide_tables(*tables)
    show_method(runs, figures, labels.note() if labels else "")

    def all_tables() -> list[Table]:
        return noted(board.all_tables(notes), [verdict.text, *file_notes(runs)])

    with st.container(horizontal=True):
        name = file_name("leaderboard", runs)
        download("Web page", name, ".html", lambda: web_page(user, runs, board), primary=True)
        download("Leaderboard as CSV", name, ".csv", lambda: table_csv(board.table()).encode())
        download("CSV tables", name, ".zip", lambda: tables_zip(all_tables()))
        download("LaTeX tables", name, ".tex", lambda: tables_latex(all_tables(), name))


def _offer_unjudged(runs: list[Run], figures: Figures) -> None:
    shares = figures.whole.figures["unjudged_links"].values()
    if lacking := [str(run.id) for run, share in zip(runs, shares, strict=True) if share.value]:
        link_to("label", "Label the unjudged links", study="new", unjudged="-".join(lacking))


def _duels(runs: list[Run], board: Leaderboard) -> None:
    show_tables(*(tables := board.duels()))
    if tables and len(runs) == 2:
        with st.container(horizontal=True):
            for label, (a, b) in (("A right, B wrong", runs), ("B right, A wrong", runs[::-1])):
                st.button(
                    f"List {label}", on_click=open_pairs, kwargs={"outcome": f"{a.id}-{b.id}"}
                )
