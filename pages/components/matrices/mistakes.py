"""Where runs go wrong: by people's relation against the model's, and by slice."""

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Run
from db.workflows.runs.browsing import run_columns, run_confusion, sliced_runs
from disq_core.probes.analysis.findings import commonest_mistake, slice_findings
from disq_core.probes.analysis.parts import usual_way, ways
from disq_core.probes.drawing.runs import confusion_figure, confusion_table, slices_figure
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.outcomes import mistakes
from disq_core.report.table import counted
from pages.components.choice import folded, pick
from pages.components.downloads import show_figure, table_downloads
from pages.components.matrices.filters import open_pairs
from pages.components.matrices.navigation import file_name
from pages.components.text import aside, findings, notice, show_tables

_MISTAKES = 6


def show_confusion(user: User, run: Run) -> None:
    def listed(cell: str) -> None:
        people, model = cell.split()
        open_pairs(people=people, model=model)

    if not (counts := run_confusion(user, run)):
        notice("No finished pair has people's votes or a PDTB-3 sense to set the model against.")
        return
    findings(commonest_mistake(counts) or "The model reads every pair rightly.")
    left, right = st.columns([3, 1])
    with left:
        name = file_name("confusion", [run])
        show_figure(confusion_figure(counts, run.short_model), "confusion", name, listed)
        aside(
            "Numbers are pairs, and green ones are right. Click a cell to list its pairs. Where "
            "people's votes tie, a pair stands under the model's relation if that is among them."
        )
        table_downloads([confusion_table(counts, run.short_model)], name)
    with right:
        for people, top, count in mistakes(counts)[:_MISTAKES]:
            label = f"{people} read as {top}: {counted(count, 'pair')}"
            st.button(label, on_click=listed, args=(f"{people} {top}",), width="stretch", wrap=True)


def show_slices(
    user: User, runs: list[Run], threshold: float, *, match_links: bool = False
) -> None:
    probe, columns = PROBES[runs[0].probe], run_columns(user, runs[0])
    first, second, third = st.columns(3)
    with first:
        by = pick("Slice by", "by_column", ways(columns), default=usual_way(columns))
    slicing = sliced_runs(user, runs, by, threshold, match_links=match_links, whole=False)
    with second:
        titles = {metric.name: metric.title for metric in probe.metrics if metric.compared}
        metric = probe.metric(pick("Figure", "figure", titles, default=slicing.usual_metric().name))
    if not metric.measure:
        slicing = sliced_runs(user, runs, by, threshold, match_links=match_links)
    if not (names := list(next(iter(slicing.parts.values())))):
        notice("No scored pair is finished yet.")
        return
    third.selectbox(
        "List the pairs of",
        names,
        index=None,
        placeholder="Choose, or click a row",
        key="listed",
        on_change=lambda: open_pairs(slice=by, value=st.session_state["listed"]),
    )
    findings(slice_findings(slicing, metric))
    name = file_name(f"{metric.name}-by-{by}", runs)
    figure = slices_figure(slicing, metric)
    show_figure(figure, "slices", name, lambda row: open_pairs(slice=by, value=names[row]))
    show_tables(slicing.table(metric))
    if fold := folded("Every figure"):
        with fold:
            show_tables(*slicing.all_figures())
    table_downloads([slicing.table(metric), *slicing.all_figures()], name)
