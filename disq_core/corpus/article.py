"""Articles and the questions anchored in them, as in DCQA (Ko et al. 2022)."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Article:
    """Sentences are numbered from 1: sentence n is `sentences[n - 1]`."""

    id: str
    sentences: tuple[str, ...]

    @property
    def text_hash(self) -> str:
        """The same under any id, spacing, punctuation or sentence split."""
        letters = letters_of("".join(self.sentences))
        return hashlib.sha256(letters.encode()).hexdigest()[:24]


@dataclass(frozen=True, kw_only=True)
class AnchorQuestion:
    """A question that arises at sentence `anchor`; any of `answers` is a gold answer.

    A row with a `fault` (such as an answer before its anchor) is kept, but enters no figure.
    """

    id: str
    article: str
    text: str
    anchor: int | None
    answers: tuple[int, ...] = ()
    fault: str | None = None
    meta: Mapping[str, Any] = field(default_factory=dict)


def article_id(name: str) -> str:
    """DCQA pads the number in a file's name (0168.txt), but not in its questions (168)."""
    return name.lstrip("0") or "0" if name.isdecimal() else name


def letters_of(text: str) -> str:
    """The same under any case, spacing or punctuation."""
    return re.sub(r"\W", "", text).casefold()
