"""The tables of agreement between raters."""

from collections import defaultdict
from collections.abc import Mapping

from disq_core.report.table import Cell, Share, Table, counted, resampled
from disq_core.statistics.agreement import Agreement
from disq_core.statistics.reliability import MAX_RATERS, Reliability
from disq_core.statistics.replacing import Replacement


def agreement_tables(agreement: Agreement) -> list[Table]:
    if not agreement.alpha.n:
        why = f"Not measured: {agreement.raw_agreement.reason}."
        return [
            Table(
                key="agreement",
                title="Agreement",
                columns=["Figure", "Value"],
                rows=[["Agreement", why]],
            )
        ]
    level = "MASI distance" if agreement.level == "masi" else agreement.level
    figures: dict[str, Cell] = {
        "Raw agreement": Share(agreement.raw_agreement),
        f"Krippendorff's α ({level})": agreement.alpha,
        "Fleiss' κ": agreement.fleiss_kappa,
        "Gwet's AC1": agreement.gwet_ac1,
    }
    shown = len(agreement.cohen_kappa)
    confusion = zip(agreement.labels, agreement.confusion, strict=True)
    tables = [
        Table(
            key="agreement",
            title="Agreement",
            columns=["Figure", "Value", "Items"],
            rows=[[name, figure, agreement.alpha.n] for name, figure in figures.items()],
            note=f"{counted(agreement.ratings, 'rating')} by {counted(agreement.raters, 'rater')}; "
            f"only items rated twice or more enter. {resampled(agreement.unit)}",
        ),
        Table(
            key="agreement-by-document",
            title="Agreement by document",
            columns=["Document", "Raw agreement", "Krippendorff's α", "Items"],
            rows=[
                [name, Share(own.raw_agreement), own.alpha, own.alpha.n]
                for name, own in agreement.by_document.items()
            ],
        ),
        Table(
            key="rater-pairs",
            title="Pairs of raters",
            columns=["Raters", "Cohen's κ", "Items"],
            rows=[[f"{p.first}, {p.second}", p.kappa, p.kappa.n] for p in agreement.cohen_kappa],
            note=f"The {shown} of {agreement.rater_pairs:,} pairs that share the most items."
            if shown < agreement.rater_pairs
            else "",
        ),
        Table(
            key="confusion",
            title="Confusion matrix",
            columns=["One rater / another", *agreement.labels],
            rows=[[label, *row] for label, row in confusion],
            note="Pairs of ratings of one item. A disagreement shows on both sides of the "
            "diagonal.",
        ),
    ]
    return [table for table in tables if table.rows]


def reliability_table(found: Mapping[str, Reliability], names: Mapping[str, str]) -> Table:
    """`names` are shown in place of the keys that have one."""
    timed = any(own.seconds is not None for own in found.values())
    rows: list[list[Cell]] = []
    for rater, own in found.items():
        pace = [None if own.seconds is None else f"{own.seconds:.1f}"] * timed
        shared = (own.agreement.n, Share(own.agreement), own.commonest_slip())
        rows.append([names.get(rater, rater), *shared, *pace])
    columns = ["Rater", "Shared items", "Agrees with the others", "Commonest difference"]
    return Table(
        key="raters",
        title="Each rater against the others",
        columns=columns + ["Median seconds"] * timed,
        rows=rows,
        note="The share of an item's other raters who gave the same label, averaged over items."
        + f" These are the {MAX_RATERS} with the most items." * (len(found) == MAX_RATERS),
    )


def confusion_table(rater: str, own: Reliability) -> Table:
    labels = sorted({*own.confusion, *(label for row in own.confusion.values() for label in row)})
    return Table(
        title=f"{rater} against the others",
        columns=["Their label / another's", *labels],
        rows=[
            [name, *(row.get(label, 0) for label in labels)] for name, row in own.confusion.items()
        ],
    )


def replacement_table(found: Mapping[str, Replacement]) -> Table:
    def row(name: str, own: Replacement) -> list[Cell]:
        figures = (None if x is None else f"{x:.3f}" for x in (own.winning_rate, own.advantage))
        said = {None: "not tested", True: "passes", False: "fails"}[own.passes]
        return [name, *figures, own.raters, own.items, said]

    lacks = defaultdict(list)
    for name, own in found.items():
        lacks[own.reason].append(name)
    epsilon = next((own.epsilon for own in found.values()), None)
    return Table(
        key="replacement",
        title="May a model replace a rater?",
        columns=["Model", "Winning rate", "Advantage", "Raters", "Items", "Test"],
        rows=[row(name, own) for name, own in found.items()],
        note=f"The alternative annotator test (Calderon et al. 2025), with ε = {epsilon}. The "
        "winning rate is the share of raters whose lead over the model is under ε, and passes from "
        "0.5. The advantage is the share of items on which the model is at least as good."
        + "".join(f" For {', '.join(names)}, {why}." for why, names in lacks.items() if why),
    )
