"""The tables of a label study's report."""

from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.report.table import (
    FEW,
    Cell,
    Share,
    Table,
    cell_parts,
    cell_text,
    counted,
    is_clear,
    listed,
    p_text,
    paired_cells,
    resampled,
    with_rows,
)
from disq_core.statistics.estimate import Estimate
from disq_core.studies.items import FOIL
from disq_core.studies.label.labels import ALL, FOILS, TIED, UNRESOLVED, FollowUp
from disq_core.studies.label.shares import Shares

_PER_PAIR = "correct_links_per_pair"
_ASKED_RELATION = (
    "Each item stands under the relation that its question asks for. So “What happened before…?” "
    "is under before, even in the lower matrix, where its cell reads after."
)
_WEIGHTED = (
    "Some items had a higher chance of being drawn, so shares are weighted to speak for the whole "
    "run. The effective size is how many items of equal weight would say as much. Items of one "
    "pair or document are also alike, so an interval can be wider than that size suggests. "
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
    if not shares:
        return []
    sentences = [f"The share labelled {first} is {_each({m: shares[m].value for m in ranked})}."]
    tied = {name: figures["by_model"][name].labels[UNRESOLVED].value for name in ranked}
    most = {name: shares[name].value + tied[name] for name in tied if tied[name]}
    if ties := figures["item_labels"].get(UNRESOLVED):
        items = counted(ties, "item")
        if "foils" in figures and (foils := figures["foils"].labels[UNRESOLVED]).value:
            items += f" and {counted(round(foils.value * foils.n), 'foil')}"
        sentences.append(f"That is not final, as the raters are tied on {items}.")
        if most:
            sentences[-1] += f" Deciding the ties could raise it to {_each(most)}."
    tested = [d for d in figures["differences"][first] if d.p is not None]
    for d in (clear := [d for d in tested if is_clear(d.p)]):
        ahead, behind = (d.first, d.second) if d.estimate.value > 0 else (d.second, d.first)
        if most.get(behind, -1) >= shares[ahead].value:
            sentences.append(
                f"There is no verdict between {ahead} and {behind} yet, as the ties could close "
                "the gap."
            )
            continue
        opening = "So far, the" if ties else "The"
        sentences.append(
            f"{opening} share is higher for {ahead} than for {behind} (p {_p_words(d.p)})."
        )
    if tested and not clear:
        sentences.append("Any gap between the models in that share could be chance.")
    return sentences + _on_foils(figures, first)


def _each(shares: Mapping[str, float]) -> str:
    return listed(
        [f"{share:.1%} for {ALL.lower() if m == ALL else m}" for m, share in shares.items()]
    )


def _on_foils(figures: Mapping[str, Any], label: str) -> list[str]:
    if "foils" not in figures or not (share := figures["foils"].labels[label]).n:
        return []
    tests = figures["over_foils"]
    above = [d.first for d in tests if is_clear(d.p) and d.estimate.value > 0]
    if share.n < FEW and not above:
        return [
            f"With {counted(share.n, 'foil')}, it is too early to say whether the models' answers "
            "are better than ones that no model chose."
        ]
    verdict = (
        f"Clearly above that: {listed(above)}." if above else "No model is clearly above that."
    )
    return [f"For the foils, whose answers no model chose, it is {share.value:.1%}. {verdict}"]


def _p_words(p: float) -> str:
    return text.replace("<", "< ") if "<" in (text := p_text(p)) else f"= {text}"


def main_table(figures: Mapping[str, Any], labels: Sequence[str], count_note: str) -> Table:
    parts, notes = dict(figures["by_model"]), [count_note]
    if "foils" in figures:
        parts[f"({FOILS.lower()})"] = figures["foils"]
        notes.append(FOIL)
    if figures["by_flag"]:
        notes.append("Shares are weighted to speak for all of a model's links, not just its items.")
    shown = [*labels, UNRESOLVED] if UNRESOLVED in figures["item_labels"] else labels
    return Table(
        title="How the answers were labelled",
        columns=["Model", "Items", *(TIED if name == UNRESOLVED else name for name in shown)],
        rows=[
            [
                name,
                part.labels[labels[0]].n,
                Share(part.labels[labels[0]]),
                *(cell_parts(Share(part.labels[label]))[0] for label in shown[1:]),
            ]
            for name, part in parts.items()
        ],
        note=" ".join([*notes, "Brackets hold 95% intervals."]).strip(),
    )


def label_tables(
    figures: Mapping[str, Any], labels: Sequence[str], *, weighted: bool
) -> list[Table]:
    shown = ("Items", *labels, TIED, "Broken question")
    others = "four columns" if len(labels) == 3 else "columns"
    note = (
        (_WEIGHTED if weighted else "")
        + f"Broken questions are counted apart; the other {others} add up to 100%. "
        + resampled(figures["unit"])
    )
    return with_rows(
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
                note=_ASKED_RELATION if weighted and by == "relation" else "",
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
            note="This table does not enter the raters' agreement above.",
        ),
    )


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
        note=f"{FOIL} A tied item counts as not {label} until it is decided. With several models, "
        "p is Holm-corrected.",
    )


def _differences(figures: Mapping[str, Any]) -> Table:
    rows: list[list[Cell]] = [
        ["Correct links per pair", *paired_cells(test, lambda number: number)]
        if name == _PER_PAIR
        else [name, *paired_cells(test)]
        for name, tests in figures["differences"].items()
        for test in tests
    ]
    return Table(
        key="differences",
        title="Differences between models",
        columns=["Figure", "Models", "Difference", "p"],
        rows=rows,
        note=f"A paired bootstrap over {figures['unit']}. With more than two models, p is "
        "Holm-corrected within each figure.",
    )


def _flags(figures: Mapping[str, Any]) -> Table:
    return Table(
        key="flags",
        title="Do the flags predict the labels?",
        columns=["Model", "Flag", "Label", "Flagged", "Precision", "Base rate", "Gain",
                 "Recall", "Verdict"],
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
        "with the label that were flagged. A flag predicts its label if the gain's interval lies "
        "above 0. Tied items and broken questions are left out, so the counts can be lower than "
        "in other tables.",
    )  # fmt: skip


def _evidence(gain: Estimate) -> str:
    if gain.low is None or gain.high is None:
        return "too few labels"
    if gain.low > 0:
        return "predicts it"
    return "points away" if gain.high < 0 else "no evidence"


def follow_up_table(asked: FollowUp, figures: Mapping[str, Any]) -> Table:
    alpha, raw = figures["agreement"].alpha, Share(figures["agreement"].raw_agreement)
    agreed = (
        f" On the {counted(alpha.n, 'item')} that two raters gave it, their raw agreement here is "
        f"{cell_text(raw)}, and Krippendorff's α {cell_text(alpha)}."
    )
    return Table(
        key="follow-up",
        title=f"After {asked.label}: {asked.question}",
        columns=["Model", "Items", *asked.options, TIED],
        rows=[
            [name, shares[UNRESOLVED].n, *map(Share, shares.values())]
            for name, shares in figures["by_model"].items()
        ],
        note=f"Shares of the links labelled {asked.label}." + (agreed if alpha.n else ""),
    )
