"""The tables of a label study's report."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.report.table import LEVEL, Cell, Share, Table, cell_text, p_text, resampled
from disq_core.statistics.estimate import Estimate
from disq_core.studies.label.labels import ALL, UNRESOLVED
from disq_core.studies.label.shares import Shares

_PER_PAIR = "correct_links_per_pair"


def lead_sentences(figures: Mapping[str, Any], labels: Sequence[str]) -> list[str]:
    """On the first label."""
    first = labels[0]
    shares = {
        name: part.labels[first]
        for name, part in figures["by_model"].items()
        if part.labels[first].n
    }
    ranked = sorted(shares, key=lambda name: (name == ALL, -(shares[name].value or 0)))
    by_model = "; ".join(f"{name}, {cell_text(Share(shares[name]))}" for name in ranked)
    sentences = [f"Labelled {first}: {by_model}."] if shares else []
    unresolved = [
        f"{name}, {share:.1%}"
        for name in ranked
        if (share := figures["by_model"][name].labels[UNRESOLVED].value)
    ]
    tested = [d for d in figures["differences"][first] if d.p is not None]
    for d in (d for d in tested if d.p < LEVEL):
        ahead, behind = (d.first, d.second) if d.estimate.value > 0 else (d.second, d.first)
        sentences.append(f"The share is higher for {ahead} than for {behind} (p {p_words(d.p)}).")
    if tested and len(sentences) == 1:
        sentences.append("No two models differ in that beyond chance.")
    if unresolved:
        sentences.append(f"Unresolved, and so not counted as {first}: {'; '.join(unresolved)}.")
    return sentences


def p_words(p: float) -> str:
    return text.replace("<", "< ") if "<" in (text := p_text(p)) else f"= {text}"


def label_tables(
    figures: Mapping[str, Any], labels: Sequence[str], *, weighted: bool
) -> list[Table]:
    shown = ("Items", *labels, UNRESOLVED, "Broken question")
    others = "four columns" if len(labels) == 3 else "columns"
    note = (
        ("Shares are weighted back to the runs. " if weighted else "")
        + f"Broken questions are counted apart; the other {others} add up to 100%. "
        + resampled(figures["unit"])
    )
    tables = [
        Table(
            key="by-model",
            title="Labels by model",
            columns=["Model", *shown],
            rows=[[name, *_cells(shares)] for name, shares in figures["by_model"].items()],
            note=note,
        ),
        Table(
            key="correct-links",
            title="Correct links per pair",
            columns=["Model", "Correct links per pair", "Items"],
            rows=[[name, e, e.n] for name, e in figures["correct_links_per_pair"].items()],
            note="The run's links per pair, times the share of its links labelled Correct.",
        ),
        _differences(figures),
        _flags(figures),
        Table(
            key="under-threshold",
            title="Answers under the threshold",
            columns=["Model", *shown],
            rows=[[name, *_cells(shares)] for name, shares in figures["under_threshold"].items()],
            note="What is Correct here, the model missed.",
        ),
        *(
            Table(
                key=f"by-{by}",
                title=f"Labels by {by}",
                columns=["Model", by.capitalize(), *shown],
                rows=[
                    [model, name, *_cells(shares)]
                    for model, parts in figures[f"by_{by}"].items()
                    for name, shares in parts.items()
                ],
            )
            for by in ("relation", "flag", "document")
        ),
        Table(
            key="comparisons",
            title="Other agreement",
            columns=["Between", "Raw agreement", "Krippendorff's α", "Items"],
            rows=[
                [name, Share(agreement.raw_agreement), agreement.alpha, agreement.alpha.n]
                for name, agreement in figures["comparisons"].items()
            ],
            note="None of these enters the raters' agreement above.",
        ),
    ]
    return [table for table in tables if table.rows]


def _cells(shares: Shares) -> list[Cell]:
    return [shares.items, *map(Share, shares.labels.values()), Share(shares.broken)]


def _differences(figures: Mapping[str, Any]) -> Table:
    return Table(
        key="differences",
        title="Differences between models",
        columns=["Figure", "Models", "Difference", "p"],
        rows=[
            [
                "Correct links per pair" if name == _PER_PAIR else name,
                f"{d.first} − {d.second}",
                d.estimate if name == _PER_PAIR else Share(d.estimate),
                p_text(d.p),
            ]
            for name, differences in figures["differences"].items()
            for d in differences
        ],
        note=f"A paired bootstrap over {figures['unit']}. With more than two models, p is "
        "Holm-corrected within each figure.",
    )


def _flags(figures: Mapping[str, Any]) -> Table:
    return Table(
        key="flags",
        title="Do the flags predict the labels?",
        columns=["Model", "Flag", "Label", "Flagged", "Precision", "Base rate", "Gain",
                 "Recall", "Reading"],
        rows=[
            [
                model, flag, check.label, check.precision.n, Share(check.precision),
                Share(check.base_rate), Share(check.gain), Share(check.recall),
                _evidence(check.gain),
            ]
            for model, checks in figures["flags"].items()
            for flag, check in checks.items()
        ],
        note="Precision is the share of flagged links that have the label, the base rate is that "
        "share among all links, and the gain is their difference. Recall is the share of links "
        "with the label that were flagged. Unresolved items and broken questions are left out.",
    )  # fmt: skip


def _evidence(gain: Estimate) -> str:
    if gain.low is None or gain.high is None:
        return "too few labels"
    if gain.low > 0:
        return "predicts it"
    return "points away" if gain.high < 0 else "no evidence"
