"""An evaluation of answer finders, as tables."""

from collections.abc import Callable, Mapping

from disq_core.dcqa.finder.evaluation import FIGURES, Evaluation, FinderFigures
from disq_core.report.table import LEVEL, Cell, Share, Table, cell_text, counted, p_text
from disq_core.statistics.estimate import Estimate


def finder_findings(evaluation: Evaluation, subject: str = "") -> str:
    name, figures = next(iter(evaluation.systems.items()))
    if figures.accuracy.value is None:
        return f"No accuracy can be given, as {figures.accuracy.reason}."
    share, questions = cell_text(Share(figures.accuracy)), counted(figures.accuracy.n, "question")
    sentences = [f"{subject or name} finds the answering sentence for {share} of {questions}."]
    for test in evaluation.comparisons:
        if test.first == name and test.p is not None:
            side = "ahead of" if (test.difference.value or 0) > 0 else "behind"
            clearly = "clearly" if test.p < LEVEL else "not clearly"
            sentences.append(f"It is {clearly} {side} {test.second}.")
    return " ".join(sentences)


def finder_tables(evaluation: Evaluation) -> list[Table]:
    tables = [_accuracy(evaluation)]
    if evaluation.comparisons:
        tables.append(_comparisons(evaluation))
    tables += [
        _breakdown(
            evaluation,
            "Distance",
            lambda figures: figures.by_distance,
            "Sentences from the anchor to the nearest gold sentence.",
        ),
        _breakdown(evaluation, "Type", lambda figures: figures.by_type, evaluation.types_from),
    ]
    if any(figures.pipeline for figures in evaluation.systems.values()):
        tables.append(_pipeline(evaluation))
    return [table for table in tables if table.rows]


def _accuracy(evaluation: Evaluation) -> Table:
    systems = evaluation.systems
    columns: dict[str, list[Cell]] = {
        "System": list(systems),
        "Questions": [figures.accuracy.n for figures in systems.values()],
        "Accuracy": [Share(figures.accuracy) for figures in systems.values()],
    }
    if any(figures.failed for figures in systems.values()):
        columns["Unusable replies"] = [figures.failed for figures in systems.values()]
    note = (
        "Accuracy is the share of the questions with an answer for which a gold sentence was "
        "picked. The baseline, next-sentence, always picks the sentence after the anchor. "
        f"95% intervals resample {evaluation.resampled}."
    )
    if evaluation.left_out:
        articles = counted(len(evaluation.left_out), "article")
        note += f" Every figure leaves out the {articles} that a finder was trained or tuned on."
    return Table(
        key="accuracy",
        title="Finding the answer",
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        note=note,
    )


def _comparisons(evaluation: Evaluation) -> Table:
    return Table(
        key="paired-tests",
        title="Paired tests",
        columns=["First", "Second", "Difference", "p", "Only first", "Only second", "Binomial p"],
        rows=[
            [
                test.first,
                test.second,
                Share(test.difference),
                p_text(test.p),
                test.only_first,
                test.only_second,
                p_text(test.binomial_p),
            ]
            for test in evaluation.comparisons
        ],
        note=f"p resamples {evaluation.resampled}, with Holm's correction. The binomial test, on "
        "the questions that only one system gets right, takes questions as independent.",
    )


def _breakdown(
    evaluation: Evaluation,
    by: str,
    part: Callable[[FinderFigures], Mapping[str, Estimate]],
    note: str,
) -> Table:
    parts = [part(figures) for figures in evaluation.systems.values()]
    return Table(
        key=f"accuracy-by-{by.lower()}",
        title=f"Accuracy by {by.lower()}",
        columns=[by, "Questions", *evaluation.systems],
        rows=[
            [name, first.n, *(Share(shares[name]) for shares in parts)]
            for name, first in parts[0].items()
            if first.n
        ],
        note=note,
    )


def _pipeline(evaluation: Evaluation) -> Table:
    systems = evaluation.systems.values()
    rows: list[list[Cell]] = [
        [title, *(Share(figures.pipeline[name]) for figures in systems if figures.pipeline)]
        for name, title in FIGURES.items()
    ]
    thresholds = (
        "none" if figures.threshold is None else f"{figures.threshold:.2f}" for figures in systems
    )
    return Table(
        key="answerability",
        title="With the questions that have no answer",
        columns=["Figure", *evaluation.systems],
        rows=[*rows, ["Threshold", *thresholds]],
        note="Under its threshold a system says that there is no answer, which makes no "
        "prediction: that costs recall, and leaves precision alone.",
    )
