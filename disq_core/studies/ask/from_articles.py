"""An item for each sentence of an article but the first."""

from collections.abc import Collection
from dataclasses import replace

from disq_core.corpus.article import Article
from disq_core.dcqa.material import Material
from disq_core.dcqa.question_types import question_types
from disq_core.errors import DisqError
from disq_core.studies.contract import ItemSource
from disq_core.studies.design import Design
from disq_core.studies.items import Item, Sample
from disq_core.studies.sampling import draw_simple


def article_items(article: Article, last: int) -> list[Item]:
    text_hash = article.text_hash
    return [
        Item(
            key=f"{article.id}-{number}",
            shown={"target": number},
            hidden={"sentence": sentence},
            units={"documents": article.id},
            group=article.id,
            text_hash=text_hash,
        )
        for number, sentence in enumerate(article.sentences[1:last], 2)
        if sentence
    ]


def qualification_items(article: Article, last: int) -> tuple[Item, ...]:
    """Each carries the article, as it belongs to no group."""
    return tuple(
        replace(item, shown={**item.shown, "article": list(article.sentences)}, group=None)
        for item in article_items(article, last)
    )


def draw_articles(
    material: Material,
    *,
    size: int | None,
    seed: int,
    leave_out: Collection[str],
    last: int,
    classifier: str | None,
) -> Sample:
    """`size` counts articles. One that was used before, even in part, is left out whole."""
    if classifier:
        # Only the report will need it, which is too late to learn that it does not load.
        question_types(["Why?"], classifier)
    by_text = {article.text_hash: article for article in reversed(material.articles)}
    fresh = [
        items
        for article in reversed(by_text.values())
        if (items := article_items(article, last))
        and not any(i.content in leave_out for i in items)
    ]
    if not fresh:
        raise DisqError(
            f"{material.name} has no unused article. Import articles as numbered sentences, plain "
            "text or CoNLL-U."
        )
    drawn, chance = draw_simple(fresh, size, seed)
    names = [items[0].units["documents"] for items in drawn]
    return Sample(
        items=tuple(replace(item, probability=chance) for items in drawn for item in items),
        groups={name: {"article": list(material.texts[name].sentences)} for name in names},
        design=Design(population=len(fresh)).changed(**{material.origin: material.name}),
    )


FROM_ARTICLES = ItemSource(
    what="a dataset of articles", draw=draw_articles, options=("last", "classifier")
)
