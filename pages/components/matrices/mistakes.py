"""Where runs go wrong: by people's relation against the model's, and by slice."""

import streamlit as st

from disq_core.probes.readings import mistakes
from disq_core.probes.relations import RELATIONS, explained
from disq_core.report.table import counted, noted, with_values
from disq_core.results.charts import confusion_chart, slices_chart, sorted_slices
from disq_core.results.findings import commonest_mistake, slice_findings
from disq_core.results.slices import usual_metric, usual_way, ways
from disq_core.results.tables import TIES, confusion_table, metric_table, slice_tables
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.browsing import run_columns, run_confusion
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import file_notes
from pages.components.choice import folded, pick
from pages.components.downloads import show_figure, table_downloads
from pages.components.matrices.filters import chosen_part, open_pairs, show_chosen
from pages.components.matrices.navigation import file_name
from pages.components.text import aside, findings, notice, show_tables

_MISTAKES = 6


def show_confusion(user: User, run: Run) -> None:
    def listed(cell: str) -> None:
        people, model = cell.split()
        open_pairs(
            people=people, model=model, **dict(zip(("slice", "value"), part or (), strict=False))
        )

    show_chosen(part := chosen_part())
    if not (counts := run_confusion(user, run, part)):
        notice("No finished pair has people's votes or a PDTB-3 sense to set the model against.")
        return
    findings(commonest_mistake(counts) or "The model reads every pair rightly.")
    left, right = st.columns([3, 1])
    with left:
        name = file_name("-".join(["confusion", *(part or ())]), [run])
        model = run.short_model + (f" ({part[0]}: {part[1]})" if part else "")
        show_figure(confusion_chart(counts, model), "confusion", name, listed)
        aside(f"Numbers are pairs, and green ones are right. Click a cell to list them. {TIES}")
        table_downloads(noted([confusion_table(counts, model)], file_notes([run])), name)
    with right:
        for people, top, count in mistakes(counts)[:_MISTAKES]:
            label = f"{people} read as {top}: {counted(count, 'pair')}"
            st.button(label, on_click=listed, args=(f"{people} {top}",), width="stretch", wrap=True)
    shown = (name for name in RELATIONS if any(name in (key, *row) for key, row in counts.items()))
    lines = (f"{name}: {explained(name)} ({', '.join(RELATIONS[name].senses)})" for name in shown)
    aside("\n".join(lines))


def show_slices(
    user: User, runs: list[Run], threshold: float, *, match_links: bool = False
) -> None:
    columns = run_columns(user, runs[0])
    first, second, third = st.columns(3)
    with first:
        by = pick("Group the pairs by", "by_column", ways(columns), default=usual_way(columns))
    figures = run_figures(user, runs, threshold, match_links=match_links, by=by)
    with second:
        titles = {metric.name: metric.title for metric in figures.compared}
        chosen = pick("Figure", "figure", titles, default=usual_metric(figures).name)
    if (metric := figures.metrics[chosen]).slow:
        figures = run_figures(user, runs, threshold, match_links=match_links, by=by, slow_too=True)
    if not (names := sorted_slices(figures, by, metric)):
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
    findings(slice_findings(figures, by, metric))
    name = file_name(f"{metric.name}-by-{by}", runs)
    chart = slices_chart(figures, by, metric, clickable=True)
    show_figure(chart, "slices", name, lambda row: open_pairs(slice=by, value=names[row]))
    table, all_figures = metric_table(figures, by, metric), slice_tables(figures)
    if fold := folded("Every figure, and the tests"):
        with fold:
            show_tables(*map(with_values, [table, *all_figures]))
    table_downloads(noted([table, *all_figures], file_notes(runs)), name)
