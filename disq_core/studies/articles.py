"""How the studies on anchor questions draw their items."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from disq_core.corpus.article import AnchorQuestion
from disq_core.dcqa.material import MODEL, Material
from disq_core.errors import DisqError
from disq_core.report.table import some_of
from disq_core.studies.contract import ItemSource
from disq_core.studies.items import Design, Item, JudgedItem, Sample
from disq_core.studies.sampling import draw_simple

WRITERS = "written_by"
"""In an item's hidden part, where a model wrote any of the study's questions."""
PEOPLE = "people"


def question_sources(draw: Callable[..., Sample], *options: str) -> dict[str, ItemSource]:
    def draw_mixed(material: Material, *, mix: str | None, **others: Any) -> Sample:
        """`material` holds the questions of `mix` already."""
        return draw(material, **others)

    source = partial(ItemSource, draw=draw_mixed, options=(*options, "mix"))
    return {"dataset": source(what="anchor questions"), "study": source(what="an ask study")}


def writers_of(material: Material, *questions: AnchorQuestion) -> dict[str, list[str]]:
    names = [str(question.meta.get(MODEL) or PEOPLE) for question in questions]
    return {WRITERS: names} if material.has_model_questions else {}


def writer_columns(item: Item) -> dict[str, list[str]]:
    return {WRITERS: item.hidden[WRITERS]} if WRITERS in item.hidden else {}


def writers_title(item: Item) -> str:
    """Empty in a study of people's questions alone."""
    names = sorted(item.hidden.get(WRITERS, ()), key=lambda name: (name == PEOPLE, name))
    return " and ".join(name if name == PEOPLE else f"{name} (model-written)" for name in names)


def written_note(items: Sequence[JudgedItem]) -> str:
    """Ends a methods paragraph."""
    models = {name for judged in items for name in judged.item.hidden.get(WRITERS, ())} - {PEOPLE}
    told = f" Questions by {' and '.join(sorted(models))} were model-written; raters were not told."
    return told if models else ""


def draw_by_article(
    material: Material,
    items: Sequence[Item],
    *,
    size: int | None,
    seed: int,
    leave_out: Collection[str],
    none: str,
) -> Sample:
    """Articles in random order, and shuffled within each, so that the order gives nothing away."""
    items = [item for item in items if item.identity not in leave_out]
    lacking = sorted({question.article for question in material.questions} - set(material.texts))
    lacks = (
        f"{material.name} lacks the articles {some_of(lacking)}. To use their questions, import "
        "them again together with the articles."
    )
    if not items:
        raise DisqError(f"{material.name} has {none}. {lacks if lacking else ''}".strip())
    drawn, chance = draw_simple(items, size, seed)
    order = sorted({item.units["documents"] for item in drawn})
    random.Random(f"articles {seed}").shuffle(order)
    place = {article: index for index, article in enumerate(order)}
    drawn.sort(key=lambda item: place[item.units["documents"]])
    return Sample(
        items=tuple(replace(item, probability=chance) for item in drawn),
        groups={article: {"article": list(material.texts[article].sentences)} for article in order},
        design=Design(population=len(items)).changed(**{material.origin: material.name}),
        warnings=(lacks,) if lacking else (),
    )
