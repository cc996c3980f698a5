"""The tables and warnings of a run's summary, whichever its probe."""

from collections.abc import Mapping
from typing import Any

from disq_core.probes.open.summary import RunSummary
from disq_core.probes.open.tables import rate_breakdowns, rates_table
from disq_core.probes.true_false.remarks import score_warnings
from disq_core.probes.true_false.score import ScoreSummary
from disq_core.probes.true_false.tables import score_breakdowns, score_table
from disq_core.report.table import Table


def are_scores(summaries: Mapping[str, Any]) -> bool:
    return isinstance(next(iter(summaries.values())), ScoreSummary)


def summary_table(summaries: Mapping[str, Any]) -> Table:
    """A column a run. They are all of one probe."""
    return score_table(summaries) if are_scores(summaries) else rates_table(summaries)


def breakdown_tables(summary: RunSummary | ScoreSummary, name: str = "") -> list[Table]:
    if isinstance(summary, ScoreSummary):
        return score_breakdowns(summary, name)
    return rate_breakdowns(summary, name)


def summary_warnings(summaries: Mapping[str, Any]) -> list[str]:
    return score_warnings(summaries) if are_scores(summaries) else []
