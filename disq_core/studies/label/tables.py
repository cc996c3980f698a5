"""The tables of a label study's report."""

from collections.abc import Mapping
from typing import Any

from disq_core.report.table import Cell, Share, Table, p_text, resampled
from disq_core.statistics.estimate import Estimate
from disq_core.studies.label.labels import LABELS, UNRESOLVED
from disq_core.studies.label.shares import Shares

_SHARES = ("Items", *LABELS, UNRESOLVED, "Broken question")


def label_tables(figures: Mapping[str, Any], *, weighted: bool) -> list[Table]:
    note = (
        ("Shares are weighted back to the runs. " if weighted else "")
        + "Broken questions are counted apart; the other four columns add up to 100%. "
        + resampled(figures["unit"])
    )
    tables = [
        Table(
            key="by-model",
            title="Labels by model",
            columns=["Model", *_SHARES],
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
            columns=["Model", *_SHARES],
            rows=[[name, *_cells(shares)] for name, shares in figures["under_threshold"].items()],
            note="What is Correct here, the model missed.",
        ),
        *(
            Table(
                key=f"by-{by}",
                title=f"Labels by {by}",
                columns=["Model", by.capitalize(), *_SHARES],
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
                name if name in LABELS else "Correct links per pair",
                f"{d.first} − {d.second}",
                Share(d.estimate) if name in LABELS else d.estimate,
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
                _reading(check.gain),
            ]
            for model, checks in figures["flags"].items()
            for flag, check in checks.items()
        ],
        note="Precision is the share of flagged links that have the label, the base rate is that "
        "share among all links, and the gain is their difference. Recall is the share of links "
        "with the label that were flagged. Unresolved items and broken questions are left out.",
    )  # fmt: skip


def _reading(gain: Estimate) -> str:
    if gain.low is None or gain.high is None:
        return "too few labels"
    return "predicts it" if gain.low > 0 else "points away" if gain.high < 0 else "no evidence"
