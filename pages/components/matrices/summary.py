"""Run summaries on a page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from db.workflows.records import Run
from disq_core.probes.registry import PROBES
from disq_core.probes.summary.metrics import Summary
from disq_core.report.table import Table
from pages.components.downloads import show_figure, table_downloads
from pages.components.text import aside, notice, show_tables


def show_summaries(runs: Sequence[Run], summaries: Mapping[str, Summary], *more: Table) -> None:
    probe = PROBES[runs[0].probe]
    for warning in probe.warnings(summaries):
        notice(warning, "warning")
    tables = [*probe.lead_tables(summaries), probe.summary_table(summaries), *more]
    chart = probe.chart(summaries)
    beside = len(runs) == 1 and not chart.title
    left, right = st.columns([6, 5]) if beside else (st.container(), st.container())
    with left:
        show_tables(*tables)
    with right:
        if chart.title:
            st.subheader(chart.title, anchor=False)
            st.caption(chart.caption)
        if chart.title or next(iter(summaries.values())).overall.pairs:
            show_figure(chart.figure, "summary", chart.file_name)
    for run, (name, summary) in zip(runs, summaries.items(), strict=True):
        own = probe.slice_tables(summary, name if len(summaries) > 1 else "")
        show_tables(*own)
        tables += [replace(table, key=f"run-{run.id}-{table.key}") for table in own]
    table_downloads(tables, "summary")
    show_provenance(runs)


def show_provenance(runs: Sequence[Run]) -> None:
    for run in runs:
        if made := run.provenance:
            settings = run.settings
            weights = f"revision {made['revision']}, {made['dtype']} on {made['device']}"
            facts = [
                f"{run.model}, {f'served at {run.endpoint}' if run.endpoint else weights}",
                f"parser {made['parser']}",
                f"at most {settings['event_limit']} events a sentence",
                *PROBES[run.probe].facts(run.facts),
                f"seed {settings['seed']}",
                f"DISQ Studio {made['version']}",
            ]
            aside(f"Run {run.id}: {'; '.join(facts)}.")
