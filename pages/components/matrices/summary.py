"""Run summaries on a page."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from disq_workflows.records import Run
from disq_workflows.runs.listing import file_notes
from disq_core.drawing.runs import lead_figure
from disq_core.probes.analysis.findings import run_findings
from disq_core.probes.metrics import Summary
from disq_core.probes.registry import PROBES
from disq_core.report.table import Table, noted
from pages.components.choice import folded
from pages.components.downloads import show_figure, table_downloads
from pages.components.matrices.navigation import file_name
from pages.components.text import aside, findings, notice, show_tables, tag


def show_summaries(runs: Sequence[Run], summaries: Mapping[str, Summary], *more: Table) -> None:
    probe = PROBES[runs[0].probe]
    for warning in probe.warnings(summaries):
        notice(warning, "warning")
    for name, summary in summaries.items():
        if len(summaries) > 1:
            st.html(tag("h3", name, "disq-heading"))
        findings(*run_findings(probe, summary, name))
    if not next(iter(summaries.values())).overall.pairs:
        notice("No pair has been scored yet.")
    else:
        with st.container(width=900):
            show_figure(lead_figure(probe, summaries), "lead", file_name("summary", runs))
    tables = [probe.summary_table(summaries), *more]
    parts = [
        replace(table, key=f"run-{run.id}-{table.key}")
        for run, (name, summary) in zip(runs, summaries.items(), strict=True)
        for table in probe.slice_tables(summary, name if len(summaries) > 1 else "")
    ]
    with st.expander("All figures, as tables"):
        show_tables(*tables, *parts)
    if fold := folded(probe.chart_title):
        with fold:
            chart = probe.chart(summaries)
            aside(chart.caption)
            show_figure(chart.figure, "summary", file_name(chart.file_name, runs))
    table_downloads(noted(tables + parts, file_notes(list(runs))), file_name("summary", runs))
    show_provenance(runs)


def show_provenance(runs: Sequence[Run]) -> None:
    for run in runs:
        if made := run.provenance:
            settings = run.settings
            weights = f"revision {made['revision']}, {made['dtype']} on {made['device']}"
            facts = [
                f"{run.model}, {f'served at {run.endpoint}' if run.endpoint else weights}",
                *(f"{key} {made[key]}" for key in ("torch", "transformers") if made.get(key)),
                *[f"request {json.dumps(settings.get('request'))}"] * ("request" in settings),
                *[f"{made.get('thinking_tokens')} tokens to think"]
                * bool(made.get("thinking_tokens")),
                *run.spent,
                f"parser {made['parser']}",
                f"at most {settings['event_limit']} events a sentence",
                *PROBES[run.probe].facts(run.facts),
                f"seed {settings['seed']}",
                f"DISQ Studio {made['version']}",
            ]
            aside(f"Run {run.id}: {'; '.join(facts)}.")
