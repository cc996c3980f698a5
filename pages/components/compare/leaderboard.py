"""Runs ranked by one figure, with its paired tests and its breakdowns."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from disq_core.report.latex import tables_latex
from disq_core.report.render import table_csv, tables_zip
from disq_core.report.table import Table, noted
from disq_core.results.charts import baselines_chart, slices_chart
from disq_core.results.figures import Figures
from disq_core.results.findings import held_back_notes
from disq_core.results.leaderboard import Leaderboard
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.listing import comparison_notes, file_notes
from disq_workflows.studies.reports import human_labels, label_studies
from pages.components.choice import pick
from pages.components.downloads import download, show_figure
from pages.components.matrices.filters import open_pairs
from pages.components.matrices.navigation import file_name
from pages.components.matrices.summary import show_provenance
from pages.components.text import aside, notice, show_tables

_MOST_COLUMNS = 8


def show_leaderboard(user: User, runs: list[Run], figures: Figures) -> None:
    with st.sidebar:
        studies = {study.name: study.name for study in label_studies(user, runs)}
        options = {None: "The first study with labels"} | studies
        study = pick("Labels from", "study", options) if len(studies) > 1 else None
        labels = human_labels(user, runs, study)
        titles = {m.name: m.title for m in Leaderboard(figures, labels).figures.compared}
        by = pick("Rank by", "by", titles, default=figures.leader.name)
    board, notes = Leaderboard(figures, labels, by), held_back_notes(figures)
    table = board.table([*comparison_notes(runs), *notes])
    show_tables(*_fitted(table))
    if studies and labels is None:
        aside("The raters' labels join this table once there are some.")
    if board.figures.has_value(board.metric):
        chart = baselines_chart(board.figures, board.metric, board.ranking)
        show_figure(chart, "ranking", f"leaderboard-{by}")
    for warning in figures.warnings:
        notice(warning, "warning")
    _duels(runs, board)
    breakdowns = board.breakdowns(board.metric)
    show_tables(board.tests(board.metric), *breakdowns[:1])
    if any(by in part.differences for part in figures.slices["sense"].values()):
        show_figure(slices_chart(figures, "sense", board.metric), "senses", f"{by}-by-sense")
    show_tables(*breakdowns[1:])

    def tables() -> list[Table]:
        return noted(board.all_tables(notes), file_notes(runs))

    with st.container(horizontal=True):
        name = file_name("leaderboard", runs)
        download("Leaderboard as CSV", name, ".csv", lambda: table_csv(table).encode())
        download("CSV tables", name, ".zip", lambda: tables_zip(tables()))
        download("LaTeX tables", name, ".tex", lambda: tables_latex(tables(), name))
    show_provenance(runs)


def _fitted(table: Table) -> list[Table]:
    """In two parts where it would not fit the page. The second repeats the models' names."""
    if len(table.columns) <= _MOST_COLUMNS:
        return [table]
    cut = max(_MOST_COLUMNS - 1, len(table.columns) // 2 + 1)
    left, right = range(cut), [1, *range(cut, len(table.columns))]

    def part(places: Sequence[int]) -> Table:
        rows = [[row[place] for place in places] for row in table.rows]
        return replace(table, columns=[table.columns[place] for place in places], rows=rows)

    return [replace(part(left), note=""), replace(part(right), title="")]


def _duels(runs: list[Run], board: Leaderboard) -> None:
    show_tables(*(tables := board.duels()))
    if tables and len(runs) == 2:
        with st.container(horizontal=True):
            for label, (a, b) in (("A right, B wrong", runs), ("B right, A wrong", runs[::-1])):
                st.button(
                    f"List {label}", on_click=open_pairs, kwargs={"outcome": f"{a.id}-{b.id}"}
                )
