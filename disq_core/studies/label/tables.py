"""The tables of a label study's report."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.report.table import (
    FEW,
    LEVEL,
    Cell,
    Share,
    Table,
    cell_parts,
    cell_text,
    counted,
    p_text,
    resampled,
)
from disq_core.statistics.estimate import Estimate
from disq_core.studies.label.labels import ALL, FOILS, UNRESOLVED
from disq_core.studies.label.shares import Shares

_PER_PAIR = "correct_links_per_pair"
_FOIL = (
    "A foil is a real question with an answer that no model chose, so a good model's answers are "
    "labelled better than the foils."
)
_WEIGHTED = (
    "Some items had a higher chance of being drawn, so shares are weighted to speak for the whole "
    "run. The effective size is how many items of equal weight would say as much. "
)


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
    if not shares:
        return []
    sentences = [f"Labelled {first}: {by_model}."]
    if ties := figures["item_labels"].get(UNRESOLVED):
        labelled = counted(sum(figures["item_labels"].values()), "item")
        tied = {name: figures["by_model"][name].labels[UNRESOLVED].value for name in ranked}
        at_most = "; ".join(f"{m}, {(shares[m].value or 0) + tied[m]:.1%}" for m in tied if tied[m])
        sentences = [f"Not final, with {ties:,} of {labelled} still tied. {sentences[0]}"]
        if at_most:
            sentences.append(f"Adjudicating the ties could raise that to: {at_most}.")
    tested = [d for d in figures["differences"][first] if d.p is not None]
    for d in (clear := [d for d in tested if d.p < LEVEL]):
        ahead, behind = (d.first, d.second) if d.estimate.value > 0 else (d.second, d.first)
        opening = "So far, the" if ties else "The"
        sentences.append(
            f"{opening} share is higher for {ahead} than for {behind} (p {p_words(d.p)})."
        )
    if tested and not clear:
        sentences.append("No two models differ in that beyond chance.")
    return sentences + _on_foils(figures, first)


def _on_foils(figures: Mapping[str, Any], label: str) -> list[str]:
    if "foils" not in figures or not (share := figures["foils"].labels[label]).n:
        return []
    tests = figures["over_foils"]
    above = [d.first for d in tests if d.p is not None and d.p < LEVEL and d.estimate.value > 0]
    verdict = (
        f"Clearly above them: {', '.join(above)}." if above else "No model is clearly above them."
    )
    if share.n < FEW and not above:
        verdict = "That is too few foils to set the models against."
    return [
        f"Of {counted(share.n, 'foil')}, whose answers no model chose, {cell_text(Share(share))} "
        f"were labelled {label}. {verdict}"
    ]


def p_words(p: float) -> str:
    return text.replace("<", "< ") if "<" in (text := p_text(p)) else f"= {text}"


def main_table(figures: Mapping[str, Any], labels: Sequence[str]) -> Table:
    parts, note = dict(figures["by_model"]), "Brackets hold 95% intervals."
    if figures["by_flag"]:
        note = f"Each item counts by how many links it stands for. {note}"
    if "foils" in figures:
        parts[f"({FOILS.lower()})"], note = figures["foils"], f"{_FOIL} {note}"
    shown = [*labels, UNRESOLVED] if UNRESOLVED in figures["item_labels"] else labels
    if UNRESOLVED in shown:
        note = f"{UNRESOLVED} items are those on which the raters are tied. {note}"
    return Table(
        title="How the answers were labelled",
        columns=["Model", "Items", *shown],
        rows=[
            [
                name,
                part.labels[labels[0]].n,
                Share(part.labels[labels[0]]),
                *(cell_parts(Share(part.labels[label]))[0] for label in shown[1:]),
            ]
            for name, part in parts.items()
        ],
        note=note,
    )


def label_tables(
    figures: Mapping[str, Any], labels: Sequence[str], *, weighted: bool
) -> list[Table]:
    shown = ("Items", *labels, UNRESOLVED, "Broken question")
    others = "four columns" if len(labels) == 3 else "columns"
    note = (
        (_WEIGHTED if weighted else "")
        + f"Broken questions are counted apart; the other {others} add up to 100%. "
        + resampled(figures["unit"])
    )
    tables = [
        Table(
            key="by-model",
            title="Labels by model",
            columns=["Model", *shown, *(["Effective size"] if weighted else [])],
            rows=[
                [name, *_cells(shares), *([f"{shares.effective_size:.1f}"] if weighted else [])]
                for name, shares in figures["by_model"].items()
            ],
            note=note,
        ),
        _foils(figures, labels[0]),
        Table(
            key="correct-links",
            title="Correct links per pair",
            columns=["Model", "Correct links per pair", "Items", "Links per pair"],
            rows=[
                [name, correct, correct.n, f"{figures['links_per_pair'][name]:.2f}"]
                for name, correct in figures[_PER_PAIR].items()
            ],
            note="The run's links per pair, at the threshold and on the pairs that the study drew "
            "from, times the share of its links labelled Correct.",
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


def _foils(figures: Mapping[str, Any], label: str) -> Table:
    rows: list[list[Cell]] = []
    for d in figures.get("over_foils", ()):
        shares = (part.labels[label] for part in (figures["by_model"][d.first], figures["foils"]))
        rows.append([d.first, *map(Share, (*shares, d.estimate)), p_text(d.p)])
    return Table(
        key="foils",
        title=f"Labelled {label}, against the foils",
        columns=["Model", "Its links", FOILS, "Difference", "p"],
        rows=rows,
        note=f"{_FOIL} With several models, p is Holm-corrected.",
    )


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
