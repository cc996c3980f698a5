"""The anchor questions that are drawn, how raters see them, and what they may send."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from disq_core.corpus.article import AnchorQuestion, gold_answers
from disq_core.dcqa.material import FULL, Material
from disq_core.dcqa.question_types import question_types
from disq_core.errors import DisqError
from disq_core.studies.answer import settling
from disq_core.studies.answer.findings import answer_agreement, answer_findings, rated_alike
from disq_core.studies.answer.gold import VERDICTS
from disq_core.studies.articles import draw_by_article, question_sources, writer_columns, writers_of
from disq_core.studies.contract import Introduction, Kind, Reporting, Responses, Review, Shown, Task
from disq_core.studies.items import Item, Sample, Value

INSTRUCTIONS = (
    "A reader stopped at one sentence of the article, the anchor, and asked the question. Pick the "
    "sentence that answers it. Pick several only if each of them gives an answer. If none does, "
    'choose "No answer".'
)


def draw_questions(
    material: Material,
    *,
    size: int | None,
    seed: int,
    leave_out: Collection[str],
    gold: bool,
    classifier: str | None,
) -> Sample:
    """Without `gold`, the answers that came with the questions are dropped."""
    items = [
        Item(
            key=question.id,
            shown={"anchor": question.anchor, "question": question.text},
            hidden={"anchor_text": material.sentence(question.article, question.anchor or 0)}
            | writers_of(material, question),
            units={"documents": question.article},
            gold=_gold(question) if gold else None,
            group=question.article,
            text_hash=material.hashes[question.article],
            authors=material.authors(question),
        )
        for question in material.usable()
    ]
    none = "no question that is sound, unused and has its article"
    sample = draw_by_article(material, items, size=size, seed=seed, leave_out=leave_out, none=none)
    types = question_types([item.shown["question"] for item in sample.items], classifier)
    return replace(
        sample,
        items=tuple(
            replace(item, hidden={**item.hidden, "type": question_type})
            for item, question_type in zip(sample.items, types, strict=True)
        ),
        design=sample.design.changed(gold=any(item.gold for item in sample.items)),
    )


def _gold(question: AnchorQuestion) -> Value | None:
    answers = gold_answers(question)
    return None if answers is None else {"sentences": list(answers)}


def _present(shown: Shown, condition: str | None) -> Shown:
    """`article` starts at sentence `start`; sentences from `first` on can be picked."""
    anchor = shown["anchor"]
    start = {"no-context": anchor, "neither": anchor + 1}.get(condition or "", 1)
    return {
        "question": shown["question"],
        "article": shown["article"][start - 1 :],
        "start": start,
        "anchor": None if condition in ("no-anchor", "neither") else anchor,
        "first": 1 if condition == "no-anchor" else anchor + 1,
    }


def _check(shown: Shown, value: Value) -> Value:
    picks, first = value.get("sentences"), shown["first"]
    last = shown["start"] + len(shown["article"]) - 1
    if not isinstance(picks, list | tuple) or any(type(pick) is not int for pick in picks):
        raise DisqError('An answer is a list of sentence numbers, empty for "no answer".')
    for pick in picks:
        if not first <= pick <= last:
            raise DisqError(f"Sentence {pick} cannot be picked: only {first} to {last} can.")
    return {"sentences": sorted(set(picks))}


def _parse(text: str) -> Value:
    parts = [] if text.strip().lower() == "none" else [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() for part in parts):
        raise DisqError(f"Give sentence numbers such as 4,5, or none; not {text!r}.")
    return {"sentences": [int(part) for part in parts]}


def _needs_review(item: Item, value: Value) -> bool:
    return item.gold is not None and set(item.gold["sentences"]) != set(value["sentences"])


def _check_review(value: Value) -> Value:
    if value.get("review") not in tuple(VERDICTS):
        raise DisqError(f"A review is one of {', '.join(VERDICTS)}, not {value.get('review')!r}.")
    return {"review": value["review"]}


def _columns(item: Item) -> Mapping[str, Any]:
    return {
        "article": item.group,
        "anchor": item.shown["anchor"],
        "anchor_text": item.hidden["anchor_text"],
        "question": item.shown["question"],
        "type": item.hidden["type"],
        "gold": item.gold and item.gold["sentences"],
        **writer_columns(item),
    }


ANSWER = Kind(
    name="answer",
    introduction=Introduction(
        title="Have people answer anchor questions",
        text="Raters see an article, the **anchor** sentence at which a reader asked a "
        "question, and the question. They click the sentences that answer it, blind to "
        "the gold answer.",
        usual_name="answering",
        next_step="Have them answered",
    ),
    sources=question_sources(draw_questions, "classifier", "gold"),
    rules=("fresh_raters", "review", "conditions"),
    task=Task(
        form=Path(__file__).with_name("form.js"),
        instructions=INSTRUCTIONS,
        present=_present,
        check=_check,
        summarise="{question} (anchor {anchor})".format_map,
        review=Review(needed=_needs_review, check=_check_review),
    ),
    responses=Responses(
        field="sentences",
        describe=settling.describe,
        noun="sentence",
        parse=_parse,
        positions=settling.final_positions,
        remarks=settling.remarks,
        shows_gold=True,
        outcome=settling.settled_answer,
        picks=lambda judged: {
            who: r["sentences"] for who, r in judged.responses.items() if r["condition"] == FULL
        },
    ),
    reporting=Reporting(
        agreement=answer_agreement,
        findings=answer_findings,
        columns=_columns,
        rated=rated_alike,
        questions=settling.answered_questions,
    ),
)
