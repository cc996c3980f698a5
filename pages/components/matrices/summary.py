"""Run summaries on a page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from db.workflows.records import Run
from disq_core.probes.open.curves import curves_figure
from disq_core.probes.summary.tables import (
    are_scores,
    breakdown_tables,
    summary_table,
    summary_warnings,
)
from disq_core.probes.true_false.tables import score_figure
from disq_core.report.table import Table
from disq_core.report.words import counted
from pages.components.charts import show_figure
from pages.components.downloads import table_downloads
from pages.components.text import aside, notice, show_tables


def show_summaries(runs: Sequence[Run], summaries: Mapping[str, Any], *more: Table) -> None:
    for warning in summary_warnings(summaries):
        notice(warning, "warning")
    tables = [summary_table(summaries), *more]
    if not are_scores(summaries):
        show_tables(*tables)
        st.subheader("Over the threshold", anchor=False)
        st.caption(
            "Two models at one threshold differ partly in how sure they sound. Dotted: chance."
        )
        show_figure(curves_figure(summaries), "curves", "curves")
    else:
        left, right = st.columns([6, 5]) if len(runs) == 1 else (st.container(), st.container())
        with left:
            show_tables(*tables)
        if next(iter(summaries.values())).by_sense:
            with right:
                show_figure(score_figure(summaries), "scores", "disq-score-by-sense")
    for run, (name, summary) in zip(runs, summaries.items(), strict=True):
        own = breakdown_tables(summary, name if len(summaries) > 1 else "")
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
                settings.get("connective") and "with the connective",
                (wider := settings.get("context")) and f"{counted(wider, 'sentence')} of context",
                f"seed {settings['seed']}",
                f"DISQ Studio {made['version']}",
            ]
            aside(f"Run {run.id}: {'; '.join(filter(None, facts))}.")
