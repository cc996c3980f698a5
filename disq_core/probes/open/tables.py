"""The tables of the open probe."""

from collections.abc import Mapping, Sequence

from disq_core.probes.answers import ProbedPair
from disq_core.probes.open.summary import LINKS, SENSE_AUC
from disq_core.probes.summary.metrics import Metric, Summary
from disq_core.probes.summary.tables import metric_rows, resampled, summary_table
from disq_core.report.table import Cell, Table
from disq_core.report.words import counted


def rates_table(summaries: Mapping[str, Summary], rates: Sequence[Metric]) -> Table:
    runs = list(summaries.values())
    rows: list[list[Cell]] = [
        ["Threshold", *(f"{run.threshold:.2f}" for run in runs)],
        ["Pairs", *(run.overall.pairs for run in runs)],
        ["Links", *(run.overall.figures["symmetric"].n for run in runs)],
        ["Links checked for hallucination", *(run.overall.figures["control"].n for run in runs)],
        *metric_rows(summaries, [LINKS, *rates]),
    ]
    for relation, estimate in runs[0].details["sense_auc"].items():
        title = f"… {relation}"
        if relation == "mean":
            title = f"{SENSE_AUC.title} ({counted(estimate.n, 'pair')})"
        rows.append([title, *(run.details["sense_auc"][relation] for run in runs)])
    note = (
        f"{resampled(runs[0].overall.unit)} Chance is the rate after shuffling the relations "
        "among each event's answers. Sense AUC says how well the answers pick out a pair's gold "
        "sense: 0.5 is guessing, 1 is perfect."
    )
    return summary_table(summaries, rows, note)


def disputed_tables(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> list[Table]:
    """One pair's questions on which the runs' links differ. The runs have the same events."""
    answers = [{(a.source, a.relation): a for a in one.answers} for one in probed.values()]
    rows: list[list[Cell]] = []
    for asked, first in answers[0].items():
        given = [own[asked] for own in answers]
        targets = [(a.target or "no event") if a.is_link(threshold) else None for a in given]
        if len(set(targets)) > 1 and relation in (None, first.relation):
            cells = (
                f"{a.strength:.2f} → {target}: {a.text}" if target else f"{a.strength:.2f}, no link"
                for a, target in zip(given, targets, strict=True)
            )
            rows.append([f"{first.source} {first.relation}", first.question, *cells])
    table = Table(
        key="disputed",
        title="Where they differ on this pair",
        columns=["Asked", "Question", *probed],
        rows=rows,
        note="" if rows else "They make the same links.",
    )
    return [table] if len(probed) > 1 else []
