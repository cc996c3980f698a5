"""Items drawn from a dataset of anchor questions."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.errors import DisqError
from disq_core.studies.items import Item, Sample
from disq_core.studies.sampling import draw_simple


def draw_questions(
    dataset: str,
    questions: Sequence[AnchorQuestion],
    articles: Sequence[Article],
    *,
    size: int | None,
    seed: int,
    leave_out: Collection[str] = (),
) -> Sample:
    """Shuffled within each article, so that their order gives no answer away."""
    texts = {article.id: article.sentences for article in articles}
    lacking = sorted({question.article for question in questions} - set(texts))
    usable = [
        Item(
            key=question.id,
            shown={"anchor": question.anchor, "question": question.text},
            hidden={"anchor_text": text[question.anchor - 1]},
            units={"documents": question.article},
            gold={"sentences": list(question.answers)} if question.answers else None,
            group=question.article,
        )
        for question in questions
        if (text := texts.get(question.article))
        and not question.fault
        and question.anchor is not None
        and question.anchor < len(text)
    ]
    usable = [item for item in usable if item.content not in leave_out]
    lacks = (
        f"{dataset} lacks the articles {', '.join(lacking[:8])}{'…' if len(lacking) > 8 else ''}. "
        "To use their questions, import them again together with the articles."
    )
    if not usable:
        why = lacks if lacking else "Each is faulty or was used before."
        raise DisqError(f"There is no question to answer. {why}")
    drawn, chance = draw_simple(usable, size, seed)
    order = sorted({item.units["documents"] for item in drawn})
    random.Random(f"articles {seed}").shuffle(order)
    place = {article: index for index, article in enumerate(order)}
    drawn.sort(key=lambda item: place[item.units["documents"]])
    return Sample(
        items=tuple(replace(item, probability=chance) for item in drawn),
        groups={article: {"article": list(texts[article])} for article in order},
        design={"dataset": dataset, "population": len(usable)},
        warnings=(lacks,) if lacking else (),
    )
