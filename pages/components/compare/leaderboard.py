"""Runs ranked by one figure, with its paired tests and its breakdowns."""

import streamlit as st

from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.listing import file_notes
from disq_workflows.studies.reports import human_labels, label_studies
from disq_core.probes.analysis.findings import baselines_of
from disq_core.probes.comparison import Comparison
from disq_core.probes.leaderboard import Leaderboard
from disq_core.report.charts import parts_chart, ranking_chart
from disq_core.report.latex import tables_latex
from disq_core.report.render import table_csv, tables_zip
from disq_core.report.table import Table, noted
from pages.components.choice import pick
from pages.components.downloads import download, show_figure
from pages.components.matrices.filters import open_pairs
from pages.components.matrices.navigation import file_name
from pages.components.matrices.summary import show_provenance
from pages.components.text import aside, notice, show_tables


def show_leaderboard(user: User, runs: list[Run], comparison: Comparison) -> None:
    with st.sidebar:
        studies = {study.name: study.name for study in label_studies(user, runs)}
        options = {None: "The first study with labels"} | studies
        study = pick("Labels from", "study", options) if len(studies) > 1 else None
        labels = human_labels(user, runs, study)
        usual = Leaderboard(comparison, labels)
        figures = {figure: usual.metrics[figure].title for figure in usual.figures}
        leading = comparison.leading()
        board = Leaderboard(comparison, labels, pick("Rank by", "by", figures, default=leading))
    show_tables(board.table())
    if studies and labels is None:
        aside("The raters' labels join this table once there are some.")
    values = board.figures[board.figure]
    ranked = {name: values[name] for name in board.ranking if name in values}
    if any(estimate.value is not None for estimate in ranked.values()):
        metric = board.metrics[board.figure]
        yardsticks = baselines_of(metric, comparison.first)
        figure = ranking_chart(ranked, metric.title, yardsticks=yardsticks, share=metric.percent)
        show_figure(figure, "ranking", f"leaderboard-{board.figure}")
    for warning in comparison.probe.warnings(comparison.summaries):
        notice(warning, "warning")
    _duels(runs, board)
    breakdowns = board.breakdowns(board.figure)
    show_tables(board.tests(board.figure), *breakdowns[:1])
    _by_sense(board)
    show_tables(*breakdowns[1:])

    def tables() -> list[Table]:
        return noted(board.all_tables(), file_notes(runs))

    with st.container(horizontal=True):
        name = file_name("leaderboard", runs)
        download("Leaderboard as CSV", name, ".csv", lambda: table_csv(board.table()).encode())
        download("CSV tables", name, ".zip", lambda: tables_zip(tables()))
        download("LaTeX tables", name, ".tex", lambda: tables_latex(tables(), name))
    show_provenance(runs)


def _duels(runs: list[Run], board: Leaderboard) -> None:
    show_tables(*(tables := board.duels()))
    if tables and len(runs) == 2:
        with st.container(horizontal=True):
            for label, (a, b) in (("A right, B wrong", runs), ("B right, A wrong", runs[::-1])):
                st.button(
                    f"List {label}", on_click=open_pairs, kwargs={"outcome": f"{a.id}-{b.id}"}
                )


def _by_sense(board: Leaderboard) -> None:
    shown = board.broken_down(board.figure)
    if senses := board.parts(shown).get("sense"):
        values = {
            name: {sense: part.figures[shown][name] for sense, part in senses.items()}
            for name in board.ranking
        }
        metric = board.metrics[shown]
        figure = parts_chart(values, metric.title, baselines={}, share=metric.percent)
        show_figure(figure, "senses", f"{shown}-by-sense")
