"""The tables of agreement between raters."""

from collections import defaultdict
from collections.abc import Mapping

from disq_core.report.table import Cell, Share, Table, cell_text, counted, resampled, with_rows
from disq_core.statistics.agreement import MAX_RATERS, Agreement, Reliability
from disq_core.statistics.alt_test import AltTest


def agreement_finding(agreement: Agreement, *, has_foils: bool = False) -> str:
    raw, alpha = agreement.raw_agreement, agreement.alpha
    if raw.value is None:
        return f"Agreement cannot be measured yet, as {raw.reason}."
    items = counted(alpha.n, "item") + (" (not counting foils)" if has_foils else "")
    text = f"On {items}, two raters of the same item agree {raw.value:.1%} of the time."
    text += " Krippendorff's α"
    if alpha.value is None:
        return f"{text} is undefined: {alpha.reason}."
    text += (
        f" is {cell_text(alpha)}, where 0 is what chance gives, 1 is full agreement, and 0.8 is "
        "usually called reliable."
    )
    if alpha.value < 0:
        text += " Below 0, they agree less than chance would, given how often each label is used."
    return text


def agreement_tables(agreement: Agreement) -> list[Table]:
    if not agreement.alpha.n:
        why = f"Not measured: {agreement.raw_agreement.reason}."
        rows = [["Agreement", why]]
        return [Table(key="agreement", title="Agreement", columns=["Figure", "Value"], rows=rows)]
    figures: dict[str, Cell] = {
        "Raw agreement": Share(agreement.raw_agreement),
        f"Krippendorff's α ({agreement.level_name})": agreement.alpha,
        "Fleiss' κ": agreement.fleiss_kappa,
        "Gwet's AC1": agreement.gwet_ac1,
    }
    shown = len(agreement.cohen_kappa)
    confusion = zip(agreement.labels, agreement.confusion, strict=True)
    return with_rows(
        Table(
            key="agreement",
            title="Agreement",
            columns=["Figure", "Value", "Items"],
            rows=[[name, figure, agreement.alpha.n] for name, figure in figures.items()],
            note=f"{counted(agreement.ratings, 'rating')} by {counted(agreement.raters, 'rater')}; "
            "only items rated twice or more enter. Raw agreement is how often two raters of an "
            "item choose the same. The others allow for chance, each in its own way: 1 is full "
            f"agreement, and 0 is chance. {resampled(agreement.unit)}",
        ),
        Table(
            key="agreement-by-document",
            title="Agreement by document",
            columns=["Document", "Raw agreement", "Krippendorff's α", "Items"],
            rows=[
                [name, Share(part.raw_agreement), part.alpha, part.alpha.n]
                for name, part in agreement.by_document.items()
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
    )


def reliability_table(by_rater: Mapping[str, Reliability], names: Mapping[str, str]) -> Table:
    """`names` are shown in place of the keys that have one."""
    timed = any(reliability.seconds is not None for reliability in by_rater.values())
    rows: list[list[Cell]] = []
    for rater, reliability in by_rater.items():
        agreement, seconds = reliability.agreement, reliability.seconds
        name, slip = names.get(rater, rater), reliability.commonest_slip()
        rows.append([name, agreement.n, Share(agreement), slip])
        if timed:
            rows[-1].append(None if seconds is None else f"{seconds:.1f}")
    columns = ["Rater", "Shared items", "Agrees with the others", "Commonest difference"]
    note = "How often another rater of the same item gave the same label."
    if len(by_rater) == MAX_RATERS:
        note += f" These are the {MAX_RATERS} with the most items."
    return Table(
        key="raters",
        title="Each rater against the others",
        columns=columns + (["Median seconds an item"] if timed else []),
        rows=rows,
        note=note,
    )


def confusion_table(rater: str, reliability: Reliability) -> Table:
    labels = sorted(set(reliability.confusion).union(*reliability.confusion.values()))
    return Table(
        title=f"{rater} against the others",
        columns=["Their label / another's", *labels],
        rows=[
            [name, *(row.get(label, 0) for label in labels)]
            for name, row in reliability.confusion.items()
        ],
    )


def alt_test_table(tests: Mapping[str, AltTest]) -> Table:
    def row(name: str, test: AltTest) -> list[Cell]:
        figures = (None if x is None else f"{x:.3f}" for x in (test.winning_rate, test.advantage))
        outcome = {None: "not tested", True: "passes", False: "fails"}[test.passes]
        return [name, *figures, test.raters, test.items, outcome]

    lacks = defaultdict(list)
    for name, test in tests.items():
        lacks[test.reason].append(name)
    epsilon = next((test.epsilon for test in tests.values()), None)
    return Table(
        key="replacement",
        title="May a model replace a rater?",
        columns=["Model", "Winning rate", "Advantage", "Raters", "Items", "Test"],
        rows=[row(name, test) for name, test in tests.items()],
        note=f"The alternative annotator test (Calderon et al. 2025), with ε = {epsilon}. The "
        "winning rate is the share of raters whose lead over the model is under ε, and passes from "
        "0.5. The advantage is the share of items on which the model is at least as good."
        + "".join(f" For {', '.join(names)}, {why}." for why, names in lacks.items() if why),
    )
