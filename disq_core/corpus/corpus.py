"""What goes into an import, and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.pair import Pair
from disq_core.files.source import SourceFile
from disq_core.report.table import counted


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """`columns` maps a pair's field (id, sentence1, sentence2, sense, doc) to a column's header."""

    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    articles: tuple[SourceFile, ...] = ()
    raw: tuple[SourceFile, ...] = ()
    srl: tuple[SourceFile, ...] = ()
    skip_invalid: bool = False


@dataclass(frozen=True, kw_only=True)
class Corpus:
    """Either pairs or anchor questions, with the articles that they came from or with.

    `skipped` has one message for each invalid row that was left out; `notes` has other things
    that the user should know.
    """

    format: str
    pairs: tuple[Pair, ...] = ()
    questions: tuple[AnchorQuestion, ...] = ()
    articles: tuple[Article, ...] = ()
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def contents(self) -> str:
        """In words, as the user thinks of it."""
        if self.questions:
            return counted(len(self.questions), "question")
        pairs = counted(len(self.pairs), "pair")
        return f"{counted(len(self.articles), 'article')} ({pairs})" if self.articles else pairs
