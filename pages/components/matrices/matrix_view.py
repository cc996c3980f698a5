"""A pair's heatmap, beside the answers in the cell that is chosen."""

import streamlit as st

from db.workflows.records import Run
from disq_core.probes.answers import ProbedPair
from disq_core.probes.heatmaps import matrix_figure, place_name
from disq_core.probes.matrix import build_matrix
from disq_core.report.words import counted
from pages.components.charts import show_figure
from pages.components.choice import pick
from pages.components.matrices.pair_view import show_cell
from pages.components.session import go


def show_matrix(run: Run, probed: ProbedPair, threshold: float, relation: str | None) -> None:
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
