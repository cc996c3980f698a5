"""Run summaries on a page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from db.workflows.records import Run
from disq_core.figures.curves import curves_figure
from disq_core.probing.summary import RunSummary
from disq_core.tables.runs import breakdown_tables, summary_table
from disq_core.tables.table import Table
from pages.components.charts import show_figure
from pages.components.downloads import table_downloads
from pages.components.text import aside, show_tables


def show_summaries(runs: Sequence[Run], summaries: Mapping[str, RunSummary], *more: Table) -> None:
    tables = [summary_table(summaries), *more]
    show_tables(*tables)
    st.subheader("Over the threshold", anchor=False)
    st.caption("Two models at one threshold differ partly in how sure they sound. Dotted: chance.")
    show_figure(curves_figure(summaries), "curves", "curves")
    for run, (name, summary) in zip(runs, summaries.items(), strict=True):
        own = breakdown_tables(summary, name if len(summaries) > 1 else "")
        show_tables(*own)
        tables += [replace(table, key=f"run-{run.id}-{table.key}") for table in own]
    table_downloads(tables, "summary")
    for run in runs:
        if made := run.provenance:
            aside(
                f"Run {run.id}: {run.model}, revision {made['revision']}, {made['dtype']} on "
                f"{made['device']}; parser {made['parser']}; at most {run.settings['event_limit']} "
                f"events a sentence; seed {run.settings['seed']}; DISQ Studio {made['version']}."
            )
