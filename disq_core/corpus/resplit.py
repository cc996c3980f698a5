"""Correcting where an article's sentences end."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, takewhile
from operator import eq

from disq_core.corpus.article import AnchorQuestion, Article, article_id, find_fault
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.pair import Pair, adjacent_pairs
from disq_core.errors import DisqError
from disq_core.files.limits import check_text
from disq_core.report.table import counted, some_of

Chosen = Mapping[str, Sequence[int]]
"""By question, the new sentences that answer it."""


@dataclass(frozen=True)
class Resplit:
    """An article of `corpus` with `new` sentences.

    By each old sentence's number, `parts` has the new ones that hold some of it, and `middles` the
    one that holds its middle, to which an anchor moves.
    """

    corpus: Corpus
    new: Article
    parts: Mapping[int, range]
    middles: Mapping[int, int]

    @property
    def _questions(self) -> list[AnchorQuestion]:
        return [q for q in self.corpus.questions if q.article == self.new.id]

    def undecided(self) -> list[tuple[AnchorQuestion, list[int]]]:
        """The questions whose answer is cut in parts, each with the sentences to choose among."""
        undecided = []
        for question in self._questions:
            cut = [self.parts[answer] for answer in question.answers if self._cut(answer)]
            if cut and not question.fault:
                undecided.append((question, sorted({number for part in cut for number in part})))
        return undecided

    def changes(self, chosen: Chosen) -> list[str]:
        """What moves other than with its text, and what is dropped."""
        changes = [
            f"The anchor of {q.id} (“{q.text}”) is cut in parts, and becomes "
            f"“{self.new.sentences[self._place(q.anchor) - 1]}”"
            for q in self._questions
            if q.anchor and self._cut(q.anchor)
        ]
        changes += [
            f"{q.id} becomes faulty: {fault}."
            for q in self._questions
            if not q.fault and (fault := self._moved(q, chosen).fault)
        ]
        holders = Counter(number for numbers in self.parts.values() for number in numbers)
        joined = [
            q.id
            for q in self._questions
            if any(holders[n] > 1 for answer in q.answers for n in self.parts.get(answer, ()))
        ]
        if joined:
            changes.append(f"The answer of {some_of(joined)} is joined with other text.")
        kept = set(pairwise(self.new.sentences))
        gone = [p for p in self._pairs() if (p.sentence1, p.sentence2) not in kept]
        if marked := [pair.id for pair in gone if pair.sense or pair.events or pair.meta]:
            changes.append(
                f"The sense, corrected events and own columns of {counted(len(marked), 'pair')} "
                f"are dropped with their sentences: {some_of(marked)}."
            )
        return changes

    def result(self, chosen: Chosen) -> Corpus:
        """The article's pairs are made anew; unchanged ones keep their sense and events."""
        offered = {q.id: candidates for q, candidates in self.undecided()}
        if stray := chosen.keys() - offered:
            raise DisqError(f"This split cuts no answer of {some_of(sorted(stray))}.")
        for name, candidates in offered.items():
            if not chosen.get(name) or not set(chosen[name]) <= set(candidates):
                raise DisqError(
                    f"The answer of {name} is cut in parts. Choose among the new sentences "
                    f"{', '.join(map(str, candidates))} with --answer {name}=NUMBER."
                )
        corpus, new = self.corpus, self.new
        return replace(
            corpus,
            articles=tuple(new if article.id == new.id else article for article in corpus.articles),
            questions=tuple(
                self._moved(q, chosen) if q.article == new.id else q for q in corpus.questions
            ),
            pairs=self._paired_anew(),
            notes=(*corpus.notes, *self.changes(chosen)),
        )

    def _cut(self, number: int) -> bool:
        return len(self.parts.get(number, ())) > 1

    def _place(self, number: int) -> int:
        """A number past the end stays as far past it."""
        return self.middles.get(number, number - len(self.middles) + len(self.new.sentences))

    def _moved(self, question: AnchorQuestion, chosen: Chosen) -> AnchorQuestion:
        picked = chosen.get(question.id, ())
        answers = [self._place(n) for n in question.answers if not (picked and self._cut(n))]
        answers = sorted({*answers, *picked}) if picked else answers
        anchor = question.anchor and self._place(question.anchor)
        question = replace(question, anchor=anchor, answers=tuple(dict.fromkeys(answers)))
        return replace(question, fault=find_fault(question, self.new))

    def _pairs(self) -> list[Pair]:
        return [p for p in self.corpus.pairs if p.doc and article_id(p.doc) == self.new.id]

    def _paired_anew(self) -> tuple[Pair, ...]:
        pairs = self.corpus.pairs
        if not (left := self._pairs()):
            return pairs
        at, old = pairs.index(left[0]), {pair.id for pair in left}
        new = adjacent_pairs(left[0].doc or "", self.new.sentences, left)
        rest = [pair for pair in pairs if pair.id not in old]
        return (*rest[:at], *new, *rest[at:])


def resplit(corpus: Corpus, old: Article, text: str) -> Resplit:
    """`text` is the article with one sentence a line. Only white space may differ."""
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
    parts, middles = {}, {}
    for number, (start, end) in enumerate(pairwise(starts), 1):
        middles[number] = min(len(after), 1 + bisect_right(ends, (start + end) // 2))
        parts[number] = range(1 + bisect_right(ends, start), 2 + bisect_left(ends, end))
    return Resplit(corpus, new, parts, middles)


def _letters(sentences: Sequence[str]) -> list[str]:
    return ["".join(sentence.split()) for sentence in sentences]
