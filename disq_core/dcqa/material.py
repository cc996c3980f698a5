"""Articles with their anchor questions, and what of them a person or a model gets to see."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.errors import DisqError

FULL = "full"
CONDITIONS = {
    FULL: "Whole article, anchor marked",
    "no-context": "Nothing before the anchor",
    "no-anchor": "Anchor not marked",
    "neither": "Neither context nor anchor",
}
ASKER = "rater"
"""The key of a question's `meta` that names who asked it."""
MODEL = "written_by_model"
"""The key that names the model, where no person did."""


@dataclass(frozen=True, kw_only=True)
class Material:
    """Articles and their questions, from a dataset or from an ask study (`origin`).

    `askers` has the pseudonyms of those who wrote a question in any study, by its `asking_key`.
    """

    origin: str
    name: str
    articles: Sequence[Article]
    questions: Sequence[AnchorQuestion] = field(default_factory=tuple)
    askers: Mapping[tuple[str, str], Collection[str]] = field(default_factory=dict)

    @cached_property
    def texts(self) -> dict[str, Article]:
        return {article.id: article for article in self.articles}

    @cached_property
    def hashes(self) -> dict[str, str]:
        return {article.id: article.text_hash for article in self.articles}

    @cached_property
    def has_model_questions(self) -> bool:
        return any(question.meta.get(MODEL) for question in self.questions)

    def mixed_with(self, other: "Material") -> "Material":
        """The questions of both, on the articles that both have asked about and split alike."""
        ours = {self.texts[q.article].sentences: q.article for q in self.usable()}
        added = [
            replace(question, id=f"{other.name}/{question.id}", article=article)
            for question in other.usable()
            if (article := ours.get(other.texts[question.article].sentences))
        ]
        if not (shared := {question.article for question in added}):
            raise DisqError(
                f"{self.name} and {other.name} have no questions on one article, with the same "
                "sentences. Let the model ask on the articles that people asked on."
            )
        kept = [question for question in self.questions if question.article in shared]
        return replace(self, questions=[*kept, *added])

    def sentence(self, article: str, number: int) -> str:
        return self.texts[article].sentences[number - 1]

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
        keys = (asking_key(self.hashes[question.article], question.text) for question in questions)
        return tuple({asker for key in keys for asker in self.askers.get(key, ())})


def asking_key(text_hash: str, words: str) -> tuple[str, str]:
    """What stays of a question when it is saved, exported or imported, or its article re-split."""
    return text_hash, " ".join(words.split()).casefold()
