"""Which texts are read whole, which of their lines are prose, and what a user asks for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from disq_core.corpus.article import Article
from disq_core.corpus.formats.text import ENDS_SENTENCE, typed_sentences
from disq_core.errors import DisqError
from disq_core.models.loading import MASKED_MODEL
from disq_core.models.spec import ModelSpec
from disq_core.spec import option

MOST_SENTENCES, MOST_CHARACTERS = 500, 60_000
LIMITS = f"at most {MOST_SENTENCES} sentences and {MOST_CHARACTERS:,} characters"
_HEADING_WORDS = 16
_DATE_WORD = re.compile(
    r"\d+(?:st|nd|rd|th)?|[ap]m?|m|utc|gmt|of|at|updated|published|(?:mon|tues|wednes|thurs|fri"
    r"|satur|sun)day|(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|oct(?:ober)?|(?:sept?|nov|dec)(?:ember)?"
)


class MapSpec(ModelSpec):
    """Its `limit` counts articles."""

    model: str = MASKED_MODEL
    window: int = option(
        3,
        "Sentences to look back",
        "set each sentence against this many before it",
        metavar="N",
        ge=1,
        le=10,
    )
    article: str | None = option(None, "Article", "only this article", metavar="ID")


class Place(NamedTuple):
    """A sentence, with the numbers of the prose before it. A heading has none."""

    article: Article
    number: int
    earlier: Sequence[int]

    def sentence(self, number: int) -> str:
        return self.article.sentences[number - 1]


def typed_article(name: str, text: str) -> Article:
    if len(text) > MOST_CHARACTERS:
        raise DisqError(
            f"The text has {len(text):,} characters, and may have {LIMITS}. Map it in parts."
        )
    if not any(map(str.isalnum, text)):
        raise DisqError("The text has no words.")
    return check_length(Article(id=name, sentences=typed_sentences(text)))


def check_length(article: Article) -> Article:
    sentences, characters = len(article.sentences), sum(map(len, article.sentences))
    if sentences > MOST_SENTENCES or characters > MOST_CHARACTERS:
        raise DisqError(
            f"“{article.id}” has {sentences:,} sentences and {characters:,} characters, and a text "
            f"may have {LIMITS}. Map it in parts."
        )
    return article


def prose_numbers(article: Article) -> list[int]:
    """The sentences that are no heading, date or rule, as those answer no question.

    A heading is short and has no full stop, which says nothing in a text that has none at all, nor
    of the last sentence, as no text follows that.
    """
    is_punctuated = any(map(ENDS_SENTENCE.search, article.sentences))

    def is_prose(number: int, sentence: str) -> bool:
        words = re.findall(r"\w+", sentence.casefold())
        if sentence.startswith(("# ", "##")) or all(map(_DATE_WORD.fullmatch, words)):
            return False
        # Tokenised text has spaces between its closing marks, and marked-up text has tags.
        closed = ENDS_SENTENCE.search(re.sub(r"</\w+>|[\s*_]|\[\d+\]", "", sentence))
        if number == len(article.sentences) or sentence.endswith((":", ";")):
            return True
        return bool(closed) or not is_punctuated or len(words) > _HEADING_WORDS

    return [number for number, text in enumerate(article.sentences, 1) if is_prose(number, text)]


def places_in(article: Article, reach: int) -> list[Place]:
    """Each sentence, with up to `reach` sentences of the prose before it."""
    prose = prose_numbers(article)
    earlier = {number: prose[max(0, n - reach) : n] for n, number in enumerate(prose)}
    return [Place(article, n, earlier.get(n, [])) for n in range(1, len(article.sentences) + 1)]
