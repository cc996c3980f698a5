"""What the studies on anchor questions share: their source, and how its items are drawn."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.intake import some_of
from disq_core.errors import DisqError
from disq_core.studies.items import Item, Sample
from disq_core.studies.sampling import draw_simple

ASKER = "rater"
"""The key of a question's `meta` that names who asked it."""


@dataclass(frozen=True, kw_only=True)
class Material:
    """Articles and their questions, from a dataset or from an ask study (`origin`).

    Only an ask study's questions are known to be by the raters of this database.
    """

    origin: str
    name: str
    articles: Sequence[Article]
    questions: Sequence[AnchorQuestion] = field(default_factory=tuple)

    @cached_property
    def texts(self) -> dict[str, Article]:
        return {article.id: article for article in self.articles}

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {article.id: article.text_hash for article in self.articles}

    def usable(self) -> list[AnchorQuestion]:
        """The sound questions whose article is there, and goes on after their anchor."""
        return [
            question
            for question in self.questions
            if (article := self.texts.get(question.article))
            and not question.fault
            and question.anchor is not None
            and question.anchor < len(article.sentences)
        ]

    def authors(self, *questions: AnchorQuestion) -> tuple[str, ...]:
        return tuple({q.meta[ASKER] for q in questions}) if self.origin == "study" else ()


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
    items = [item for item in items if item.content not in leave_out]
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
        design={material.origin: material.name, "population": len(items)},
        warnings=(lacks,) if lacking else (),
    )


def origin_of(design: Mapping[str, object]) -> str:
    """For a methods paragraph."""
    return (
        f"the study {design['study']}" if "study" in design else f"the dataset {design['dataset']}"
    )
