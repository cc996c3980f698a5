"""Keeping the articles that a finder learns from apart from those that it is scored on."""

import hashlib
import random
import re
from collections.abc import Collection, Iterable, Sequence

from disq_core.corpus.article import Article
from disq_core.corpus.formats.squad import DOCUMENT
from disq_core.dcqa.finder.task import Case
from disq_core.errors import DisqError

SHARED_SENTENCES = 3
# Shorter sentences, such as "He declined to comment.", recur in unrelated articles.
_TELLING_LETTERS = 30


def fingerprints(articles: Iterable[Article]) -> set[str]:
    """Of the articles' sentences, under any case, spacing or punctuation."""
    found = set()
    for article in articles:
        spelled = (re.sub(r"\W", "", sentence).casefold() for sentence in article.sentences)
        telling = [letters for letters in spelled if len(letters) >= _TELLING_LETTERS]
        found |= {hashlib.sha256(letters.encode()).hexdigest()[:16] for letters in telling}
        if not telling:
            found.add(article.text_hash)
    return found


def among(articles: Iterable[Article], known: Collection[str]) -> list[Article]:
    """Those that are in the texts with the fingerprints `known`, even renamed or cut short."""

    def is_known(article: Article) -> bool:
        own = fingerprints([article])
        return sum(one in known for one in own) >= min(SHARED_SENTENCES, len(own))

    return list(filter(is_known, articles))


def articles_of(cases: Iterable[Case]) -> list[Article]:
    return list(dict.fromkeys(case.article for case in cases))


def without(cases: Iterable[Case], articles: Iterable[Article]) -> list[Case]:
    unwanted = set(articles)
    return [case for case in cases if case.article not in unwanted]


def split(cases: Sequence[Case], share: float, seed: int) -> tuple[list[Case], list[Case]]:
    """The rest, and the questions of `share` of the articles. A document's parts stay together."""
    if not 0 <= share < 1:
        raise DisqError(f"The share of articles to set apart is from 0 to below 1, not {share}.")
    if share == 0:
        return list(cases), []
    names = [str(case.question.meta.get(DOCUMENT) or case.article.id) for case in cases]
    units = sorted(set(names))
    if len(units) < 2:
        raise DisqError("A split by article needs two or more articles, and there is only one.")
    count = min(len(units) - 1, max(1, round(share * len(units))))
    drawn = set(random.Random(f"split {seed}").sample(units, count))
    apart = [case for case, name in zip(cases, names, strict=True) if name in drawn]
    copies = among(articles_of(cases), fingerprints(articles_of(apart)))
    rest = without((c for c, name in zip(cases, names, strict=True) if name not in drawn), copies)
    if not rest:
        raise DisqError("The articles share so much text that they cannot be split apart.")
    return rest, apart
