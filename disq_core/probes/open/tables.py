"""The tables of the open probe, and the chart of its rates as the threshold moves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from disq_core.probes.answers import ProbedPair
from disq_core.probes.matrix import of_relation
from disq_core.probes.open.agreement import READING_METRICS
from disq_core.probes.open.summary import LINKS, RATES
from disq_core.probes.summary.metrics import Metric, Summary
from disq_core.probes.summary.tables import metric_rows, summary_table
from disq_core.report.charts import literal, looks
from disq_core.report.table import Cell, Table, counted, resampled

_PANELS = {metric.name: metric.title for metric in (LINKS, *RATES) if metric.compared}


def rates_table(summaries: Mapping[str, Summary], rates: Sequence[Metric]) -> Table:
    runs = list(summaries.values())
    rows: list[list[Cell]] = [
        ["Threshold", *(f"{run.threshold:.2f}" for run in runs)],
        ["Pairs", *(run.overall.pairs for run in runs)],
        ["Links", *(run.overall.figures["symmetric"].n for run in runs)],
        ["Links checked for hallucination", *(run.overall.figures["control"].n for run in runs)],
        *metric_rows(summaries, [LINKS, *rates]),
    ]
    if any(run.overall.figures["agreement"].n for run in runs):
        rows = metric_rows(summaries, READING_METRICS) + rows
    note = (
        f"{resampled(runs[0].overall.unit)} {reading_note(runs[0])} Chance is the rate after "
        "shuffling the relations among each event's answers."
    )
    return summary_table(summaries, rows, note)


def reading_table(summaries: Mapping[str, Summary]) -> Table:
    first = next(iter(summaries.values()))
    note = f"{resampled(first.overall.unit)} {reading_note(first)}"
    table = summary_table(summaries, metric_rows(summaries, READING_METRICS), note)
    return replace(table, key="reading", title="Agreement with people")


def reading_note(summary: Summary) -> str:
    reading = summary.details["reading"]
    voted, several = reading["agreement"].n, reading["two_people"].n
    if not voted and reading["held_back"]:
        return "No pair with people's votes or a PDTB-3 sense is left to score the readings on."
    if not voted:
        return "No pair has people's votes or a PDTB-3 sense, so the readings are not scored."
    aucs = ", ".join(reading["auc"])
    return (
        f"Agreement is the share of a pair's votes that go to the model's top relation, on "
        f"{counted(voted, 'pair')}, of which {several:,} have several votes; a gold sense is one "
        f"vote. The commonest relation is {reading['commonest_relation'] or 'none of ours'}, and "
        "the panel is the other voters' choice." + f" Mean AUC is over {aucs}." * bool(aucs)
    )


def disputed_tables(
    probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> list[Table]:
    """One pair's questions on which the runs' links differ. The runs have the same events."""
    answers = [{(a.source, a.relation): a for a in one.answers} for one in probed.values()]
    rows: list[list[Cell]] = []
    for asked, first in answers[0].items():
        if len(given := [own[asked] for own in answers if asked in own]) < len(answers):
            continue
        targets = [(a.target or "no event") if a.is_link(threshold) else None for a in given]
        if len(set(targets)) > 1 and of_relation(next(iter(probed.values())), relation)(first):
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


def curves_figure(summaries: Mapping[str, Summary]) -> go.Figure:
    """Dotted lines are the chance levels."""
    figure = make_subplots(
        rows=2, cols=3, subplot_titles=list(_PANELS.values()), vertical_spacing=0.2
    )
    for (name, summary), (colour, symbol) in zip(summaries.items(), looks(), strict=False):
        curves = summary.details["curves"]
        for index, panel in enumerate(_PANELS):
            where = {"row": index // 3 + 1, "col": index % 3 + 1}
            shared = {"x": curves["threshold"], "legendgroup": name, **where}
            figure.add_scatter(
                y=curves[panel],
                name=literal(name),
                mode="lines+markers",
                line={"color": colour},
                marker={"symbol": symbol, "size": 5},
                showlegend=index == 0,
                **shared,
            )
            if f"{panel}_chance" in curves:
                figure.add_scatter(
                    y=curves[f"{panel}_chance"],
                    name=f"{literal(name)}, by chance",
                    mode="lines",
                    line={"color": colour, "dash": "dot", "width": 1.5},
                    showlegend=index == 1,
                    **shared,
                )
            figure.update_xaxes(
                title={"text": "threshold", "standoff": 4}, range=[0, 1], automargin=True, **where
            )
            figure.update_yaxes(
                rangemode="tozero", tickformat=".1~%" if index else None, automargin=True, **where
            )
    figure.update_annotations(font_size=13)
    figure.update_layout(
        height=500, margin={"l": 8, "r": 8, "t": 30, "b": 8}, legend={"x": 0.7, "y": 0.36}
    )
    return figure
