"""The tables of an answer study's report."""

from collections.abc import Mapping
from typing import Any

from disq_core.dcqa.material import CONDITIONS
from disq_core.dcqa.question_types import classified_by
from disq_core.report.table import Share, Table, cell_text, counted, p_text
from disq_core.statistics.estimate import Estimate
from disq_core.studies.answer.gold import NO_GOLD_ANSWER, SCORES, VERDICTS, models_table
from disq_core.studies.design import Design


def lead_sentences(figures: Mapping[str, Any]) -> list[str]:
    if not (expected := figures["gold"]["expected"]).n:
        return []
    return [f"A rater's pick is the gold answer {cell_text(Share(expected))} of the time."]


def main_table(figures: Mapping[str, Any]) -> Table:
    if not figures["gold"]["expected"].n:
        return _between_raters(figures)
    parts = {"All": figures["gold"], **figures["by_distance"]}
    return Table(
        title="How often the gold answer was picked",
        columns=["Distance", "Responses", "Raters", "Always the next sentence"],
        rows=[
            [name, part["expected"].n, Share(part["expected"]), Share(part["next_sentence"])]
            for name, part in parts.items()
        ],
        note="Distance counts the sentences from the anchor to the gold answer. Brackets hold 95% "
        "intervals.",
    )


def answer_tables(figures: Mapping[str, Any], design: Design) -> list[Table]:
    tables = _gold_tables(figures, design) if design.gold else []
    if figures["between_raters"]["answerability"].n:
        tables.append(_between_raters(figures))
    return [table for table in tables if table.rows]


def _gold_tables(figures: Mapping[str, Any], design: Design) -> list[Table]:
    reviewed = figures["gold"]["review_noise"].n > 0
    columns = SCORES | ({"review_noise": VERDICTS["noise"]} if reviewed else {})

    def table(
        by: str, title: str, parts: Mapping[str, Mapping[str, Estimate]], note: str = ""
    ) -> Table:
        return Table(
            key=f"gold-by-{by.lower()}",
            title=title,
            columns=[by, "Responses", *columns.values()],
            rows=[
                [name, s["exact"].n, *(Share(s[c]) for c in columns)] for name, s in parts.items()
            ],
            note=note,
        )

    few = "" if figures["unit"] == "documents" else ", as there are fewer than 10 articles"
    conditions = {CONDITIONS[name]: part for name, part in figures["by_condition"].items()}
    distances = {
        "Gold has no answer" if band == NO_GOLD_ANSWER else band: part
        for band, part in figures["by_distance"].items()
    }
    review, under = figures["gold"], f"Condition: {CONDITIONS[figures['condition']].lower()}."
    gaps = (
        f" {d.first} − {d.second}: {cell_text(Share(d.estimate))} in expected agreement."
        for d in figures.get("writer_differences", ())
    )
    return [
        table(
            "Writer",
            "By who wrote the question",
            figures.get("by_writer", {}),
            f"{under} A question is good if raters find the sentence that it was written for."
            + "".join(gaps),
        ),
        table(
            "Distance",
            "Agreement with the gold",
            {"All": figures["gold"], **distances},
            f"{under} Expected agreement is the "
            "chance that one of a rater's picks, taken at random, is gold. Exact means that every "
            f"pick is gold. 95% intervals resample {figures['unit']}{few}. Ko et al. (2022) report "
            "72.2% expected, 69.5% exact, 5.3% several and 2.3% noise on DCQA.",
        ),
        models_table(figures["against_models"], figures["models_left_out"], under),
        Table(
            key="review",
            title="Review of the gold",
            columns=["Verdict", "Responses", "Share"],
            rows=[
                [name, round((share.value or 0) * share.n), Share(share)]
                for verdict, name in VERDICTS.items()
                if (share := review[f"review_{verdict}"]).n
            ],
            note=f"{under} Of the {counted(review['review_noise'].n, 'response')} through the "
            "review; the rest were the gold itself.",
        ),
        table(
            "Type",
            "By question type",
            figures["by_type"],
            f"{under} {classified_by(design.classifier)}",
        ),
        table("Condition", "By condition", conditions if len(conditions) > 1 else {}),
        Table(
            key="condition-differences",
            title="Differences in expected agreement",
            columns=["Conditions", "Difference", "p"],
            rows=[
                [f"{d.first} − {d.second}", Share(d.estimate), p_text(d.p)]
                for d in figures["differences"]
            ],
            note=f"A paired bootstrap over {figures['unit']}, Holm-corrected. Raters are not "
            "resampled, so with few of them a difference may be one between people.",
        ),
        table("Article", "By article", figures["by_article"], under),
    ]


def _between_raters(figures: Mapping[str, Any]) -> Table:
    between, settled = figures["between_raters"], figures["settled"]
    answerability = between["answerability"]
    return Table(
        key="between-raters",
        title="Between raters, before adjudication",
        columns=["Figure", "Value", "Questions"],
        rows=[
            ["Agree on whether there is an answer", Share(answerability), answerability.n],
            ["… as Krippendorff's α", between["answerability_alpha"], answerability.n],
            ["Total agreement on the sentences", Share(between["total"]), between["total"].n],
            ["Partial agreement", Share(between["partial"]), between["partial"].n],
        ],
        note="Total and partial agreement are shares of the questions that at least one of two "
        "raters answered. Ko et al. (2022) report 78.8%, 42.7% and 7.3% on INQUISITIVE. Settled by "
        "adjudication, unanimity or the only rater of its fullest condition: "
        f"{counted(settled['questions'], 'question')}, of which "
        f"{settled['answerable']:,} with an answer and {settled['several']:,} with several.",
    )
