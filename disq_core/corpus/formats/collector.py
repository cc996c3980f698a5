"""What the readers of one import have found so far, and the rules that every row must meet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from disq_core.corpus.article import AnchorQuestion, Article, article_id
from disq_core.corpus.corpus import ReadOptions
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.cells import field_text
from disq_core.files.content import Content
from disq_core.files.limits import check_text

MASKED = "the text is masked with underscores. Restore it with DISRPT's process_underscores.py"
Item = TypeVar("Item", Pair, AnchorQuestion)


class Identified(Generic[Item]):
    """Pairs or questions with unique ids."""

    def __init__(self) -> None:
        self._items: list[tuple[Item, str]] = []
        self._places: dict[str, str] = {}

    def add(self, item: Item, place: str, spare_id: str) -> None:
        if item.id in self._places:
            raise DisqError(
                f"the id {item.id!r} is repeated (first at {self._places[item.id]}). "
                "Give each row its own id"
            )
        if item.id:
            self._places[item.id] = place
        self._items.append((item, spare_id))

    def items(self) -> list[Item]:
        """Spare ids are given out last, so that they never take one that a later row states."""
        taken = set(self._places)
        items = []
        for item, spare_id in self._items:
            if not item.id:
                new_id, copy = spare_id, 1
                while new_id in taken:
                    copy += 1
                    new_id = f"{spare_id}-{copy}"
                taken.add(new_id)
                item = replace(item, id=new_id)
            items.append(item)
        return items


@dataclass(kw_only=True)
class Collector:
    """`raw` and `articles` are the companions of the files being read, by stem and by id.

    `texts` are the articles that were themselves read, as pairs.
    """

    options: ReadOptions
    raw: dict[str, Content] = field(default_factory=dict)
    articles: dict[str, Article] = field(default_factory=dict)
    texts: dict[str, Article] = field(default_factory=dict)
    pairs: Identified[Pair] = field(default_factory=Identified)
    questions: Identified[AnchorQuestion] = field(default_factory=Identified)
    invalid: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @contextmanager
    def row(self, place: str) -> Iterator[None]:
        """A DisqError inside makes the row invalid; it need only give the cause."""
        try:
            yield
        except DisqError as error:
            self.reject(place, str(error))

    def reject(self, place: str, cause: str) -> None:
        self.invalid.append(f"{place}: {cause.removesuffix('.')}.")

    def add_pair(self, pair: Pair, place: str, spare_id: str) -> None:
        """A pair whose id is empty gets `spare_id`."""
        check_text("sentence1", pair.sentence1)
        check_text("sentence2", pair.sentence2)
        self.pairs.add(pair, place, spare_id)

    def add_article(self, name: str, sentences: Sequence[Any]) -> None:
        """Sentences that come with their questions win over any other text of the article."""
        texts = tuple(field_text(text, "a sentence") for text in sentences)
        article = Article(id=article_id(name), sentences=texts)
        other = self.articles.get(article.id, article).sentences
        if [text.split() for text in other] != [text.split() for text in texts]:
            self.notes.append(
                f"The questions on {name} count by the sentences that came with them. The other "
                "text of this article differs, and was not used."
            )
        self.articles[article.id] = article

    def add_question(self, question: AnchorQuestion, place: str, spare_id: str) -> None:
        check_text("the question", question.text)
        if not question.article:
            raise DisqError("the question names no article")
        self.questions.add(question, place, spare_id)
