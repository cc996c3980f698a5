"""The tables of agreement between raters."""

from disq_core.report.table import Cell, Share, Table, counted, resampled
from disq_core.statistics.agreement import Agreement


def agreement_tables(agreement: Agreement) -> list[Table]:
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
            rows=[[label, *row] for label, row in confusion] if agreement.alpha.n else [],
            note="Pairs of ratings of one item. A disagreement shows on both sides of the "
            "diagonal.",
        ),
    ]
    return [table for table in tables if table.rows]
