"""A pair's heatmap beside the answers in the chosen cell, and its probe's tables."""

from collections.abc import Mapping

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Run
from db.workflows.runs.browsing import probed_pair
from db.workflows.runs.own_pairs import matrix_run, request_matrix
from disq_core.probes.answers import ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.heatmaps import matrix_figure, place_name
from disq_core.probes.matrix import build_matrix
from disq_core.probes.registry import PROBES
from disq_core.report.table import counted
from pages.components.choice import pick
from pages.components.downloads import show_figure
from pages.components.matrices.navigation import run_status
from pages.components.matrices.pair_view import show_cell, show_prompts
from pages.components.session import attempt, go
from pages.components.text import aside, notice, show_tables


def _show_matrix(run: Run, probed: ProbedPair, threshold: float, relation: str | None) -> None:
    matrix = build_matrix(probed, threshold, relation)
    places = {place_name(place): place for place in matrix.places()}
    titles = {
        name: f"{source} → {target or 'no event'}"
        + (
            f" · {counted(len(cell.links), 'link')}"
            if (cell := matrix.cells.get((source, target)))
            else ""
        )
        for name, (source, target) in places.items()
    }

    def clicked() -> None:
        for point in st.session_state["matrix"]["selection"]["points"][:1]:
            go(cell=point["customdata"])

    left, right = st.columns([5, 3])
    with right:
        strongest = next(map(place_name, matrix.cells), None)
        place = places[
            pick("Cell", "cell", titles, default=strongest, label_visibility="collapsed")
        ]
        show_cell(probed, matrix, place, relation)
    with left:
        figure = matrix_figure(probed.pair, matrix, selected=place)
        name = f"{run.short_model}-{probed.pair.id}"
        show_figure(figure, "matrix", name, on_select=clicked, selection_mode="points")


def show_pair(
    user: User, run: Run, position: int, probed: ProbedPair, threshold: float, relation: str | None
) -> None:
    """Its matrix, and what its probe adds."""
    probe = PROBES[run.probe]
    if note := probe.pair_note(probed):
        aside(note)
    if probe.matrix_on_demand:
        _on_demand(user, run, position, probed, threshold, relation)
    else:
        _show_matrix(run, probed, threshold, relation)
    show_pair_tables(probe, {run.short_model: probed}, threshold, relation)
    if probe.matrix_on_demand:
        show_prompts(probed)


def show_pair_tables(
    probe: Probe, probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> None:
    first = next(iter(probed.values()))
    if first.answers:
        show_tables(*probe.pair_tables(probed, threshold, relation))
    else:
        no_sense = "This pair has no sense to be scored on, so the score leaves it out."
        aside(probe.unasked if first.pair.sense else no_sense)


def _on_demand(
    user: User, run: Run, position: int, probed: ProbedPair, threshold: float, relation: str | None
) -> None:
    job = matrix_run(user, run, position)
    whole = probed_pair(user, job, position) if job else None
    if job is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Fill the whole matrix",
                icon=":material/grid_on:",
                on_click=attempt,
                args=(request_matrix, user, run, position),
            )
            cells = sum(a.side != b.side for a in probed.events for b in probed.events)
            questions = counted(cells * len(PROBES[run.probe].relations(run.facts)), "question")
            aside(f"Every event pair, relation and direction: {questions}, and their controls.")
    elif whole is None:
        run_status(user, job, refresh_when=lambda now: now.done > 0)
    elif whole.refusal:
        notice(whole.refusal, "warning")
    else:
        _show_matrix(run, whole, threshold, relation)
