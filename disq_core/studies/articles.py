"""How the studies on anchor questions draw their items."""

import random
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.report.table import some_of
from disq_core.studies.contract import ItemSource
from disq_core.studies.design import Design
from disq_core.studies.items import Item, Sample
from disq_core.studies.sampling import draw_simple


def question_sources(draw: Callable[..., Sample], *options: str) -> dict[str, ItemSource]:
    return {
        "dataset": ItemSource(what="anchor questions", draw=draw, options=options),
        "study": ItemSource(what="an ask study", draw=draw, options=options),
    }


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
