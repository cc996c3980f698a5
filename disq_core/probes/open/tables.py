"""The tables of the open probe."""

from collections.abc import Mapping

from disq_core.probes.answers import ProbedPair
from disq_core.probes.open.summary import Rates, RunSummary
from disq_core.report.table import Cell, Share, Table
from disq_core.report.words import counted

NAMES = {
    "links_per_pair": "Links per pair",
    "symmetric": "Symmetric",
    "contradiction": "In contradiction",
    "symmetric_uncontradicted": "Symmetric, uncontradicted",
    "hallucination": "Hallucinated",
    "control": "… by the control test",
    "unsupported": "… not in the text",
    "sense_auc": "Sense AUC, mean",
}


def rates_table(summaries: Mapping[str, RunSummary]) -> Table:
    """A column a run."""
    runs = list(summaries.values())
    first = runs[0]
    rows: list[list[Cell]] = [
        ["Threshold", *(f"{run.threshold:.2f}" for run in runs)],
        ["Pairs", *(run.overall.pairs for run in runs)],
        ["Links", *(run.overall.rates["symmetric"].n for run in runs)],
        ["Links checked for hallucination", *(run.overall.rates["control"].n for run in runs)],
        [NAMES["links_per_pair"], *(run.overall.links_per_pair for run in runs)],
    ]
    for rate in first.overall.rates:
        rows.append([NAMES[rate], *(Share(run.overall.rates[rate]) for run in runs)])
        if rate in first.overall.chance:
            rows.append(["… by chance", *(Share(run.overall.chance[rate]) for run in runs)])
    for relation, estimate in first.sense_auc.items():
        title = f"… {relation}"
        if relation == "mean":
            title = f"{NAMES['sense_auc']} ({counted(estimate.n, 'pair')})"
        rows.append([title, *(run.sense_auc[relation] for run in runs)])
    return Table(
        key="summary",
        title="Summary",
        columns=["Figure", *summaries],
        rows=rows,
        note=f"{resampled(first.overall.unit)} Chance is the rate after shuffling the relations "
        "among each event's answers. Sense AUC says how well the answers pick out a pair's gold "
        "sense: 0.5 is guessing, 1 is perfect.",
    )


def rate_breakdowns(summary: RunSummary, name: str) -> list[Table]:
    parts = {"sense": summary.by_sense, "document": summary.by_document}
    return [_breakdown(by, rates, name) for by, rates in parts.items() if rates]


def _breakdown(by: str, parts: Mapping[str, Rates], run: str) -> Table:
    shown = ("symmetric", "contradiction", "symmetric_uncontradicted", "hallucination")
    columns = [by.capitalize(), "Pairs", "Links", NAMES["links_per_pair"]]
    rows: list[list[Cell]] = [
        [name, part.pairs, part.rates["symmetric"].n, part.links_per_pair]
        for name, part in parts.items()
    ]
    for rate in shown:
        by_chance = rate != "hallucination"
        columns += [NAMES[rate], f"{NAMES[rate]} by chance"] if by_chance else [NAMES[rate]]
        for row, part in zip(rows, parts.values(), strict=True):
            row.append(Share(part.rates[rate]))
            if by_chance:
                row.append(Share(part.chance[rate]))
    return Table(
        key=f"by-{by}",
        title=f"By {by}: {run}" if run else f"By {by}",
        columns=columns,
        rows=rows,
        note="A row's intervals resample its documents, or its pairs where it has fewer than 10.",
    )


def disputed_table(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> Table:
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
    return Table(
        key="disputed",
        title="Where they differ on this pair",
        columns=["Asked", "Question", *probed],
        rows=rows,
        note="" if rows else "They make the same links.",
    )


def resampled(unit: str) -> str:
    if unit == "documents":
        return "95% intervals resample documents."
    return "95% intervals resample pairs, as fewer than 10 documents are known."
