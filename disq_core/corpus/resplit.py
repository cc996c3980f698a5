"""Correcting where an article's sentences end."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, takewhile
from operator import eq

from disq_core.corpus.anchoring import find_fault
from disq_core.corpus.article import AnchorQuestion, Article, article_id
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.limits import check_text


def resplit(corpus: Corpus, old: Article, text: str) -> Corpus:
    """`text` is the article with one sentence a line. Only white space may differ.

    Anchors and answers move to the sentence that holds the middle of their old one. The article's
    pairs are made anew; those whose sentences are unchanged keep their sense and events.
    """
    new = Article(id=old.id, sentences=tuple(filter(None, map(str.strip, text.splitlines()))))
    before, after = _letters(old.sentences), _letters(new.sentences)
    if "".join(before) != "".join(after):
        same = sum(takewhile(bool, map(eq, "".join(before), "".join(after))))
        line = min(len(after), 1 + bisect_right(list(accumulate(map(len, after))), same))
        raise DisqError(
            f"The text of {old.id} differs from sentence {max(1, line)} on. Only move, add or "
            "remove line breaks; to change words, import the article again."
        )
    if before == after:
        raise DisqError(f"The sentences of {old.id} end where they did.")
    if len(after) < 2:
        raise DisqError("An article needs two or more sentences.")
    for number, sentence in enumerate(new.sentences, 1):
        check_text(f"Sentence {number}", sentence)
    ends, starts = list(accumulate(map(len, after))), accumulate(map(len, before), initial=0)
    moved = {
        number: min(len(after), 1 + bisect_right(ends, start + len(letters) // 2))
        for number, (start, letters) in enumerate(zip(starts, before, strict=False), 1)
    }
    return replace(
        corpus,
        articles=tuple(new if article.id == old.id else article for article in corpus.articles),
        questions=tuple(
            _move(q, moved, new) if q.article == old.id else q for q in corpus.questions
        ),
        pairs=_pair_anew(corpus.pairs, new),
    )


def _letters(sentences: Sequence[str]) -> list[str]:
    return ["".join(sentence.split()) for sentence in sentences]


def _move(question: AnchorQuestion, moved: dict[int, int], article: Article) -> AnchorQuestion:
    def place(number: int) -> int:
        """A number past the end stays as far past it."""
        return moved.get(number, number - len(moved) + len(article.sentences))

    question = replace(
        question,
        anchor=question.anchor and place(question.anchor),
        answers=tuple(dict.fromkeys(map(place, question.answers))),
    )
    return replace(question, fault=find_fault(question, article))


def _pair_anew(pairs: Sequence[Pair], article: Article) -> tuple[Pair, ...]:
    own = [n for n, pair in enumerate(pairs) if pair.doc and article_id(pair.doc) == article.id]
    if not own:
        return tuple(pairs)
    doc, old = pairs[own[0]].doc, set(own)
    known = {(pairs[n].sentence1, pairs[n].sentence2): pairs[n] for n in own}
    new = [
        replace(known[first, second], id=f"{doc}-{number}")
        if (first, second) in known
        else Pair(id=f"{doc}-{number}", sentence1=first, sentence2=second, doc=doc)
        for number, (first, second) in enumerate(pairwise(article.sentences), 1)
    ]
    rest = [pair for n, pair in enumerate(pairs) if n not in old]
    return (*rest[: own[0]], *new, *rest[own[0] :])
