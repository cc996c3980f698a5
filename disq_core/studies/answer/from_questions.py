"""Items drawn from anchor questions."""

from collections.abc import Collection
from dataclasses import replace

from disq_core.corpus.article import AnchorQuestion, gold_answers
from disq_core.dcqa.material import Material
from disq_core.dcqa.question_types import question_types
from disq_core.studies.articles import draw_by_article, writers_of
from disq_core.studies.items import Item, Sample, Value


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
