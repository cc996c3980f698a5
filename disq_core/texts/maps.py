"""A text's map: each sentence's anchor and fit, what that comes to, and how two maps differ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from difflib import SequenceMatcher
from itertools import zip_longest
from statistics import fmean, median
from textwrap import shorten
from typing import Any

from disq_core.corpus.article import FALL, Article
from disq_core.models.contract import sigmoid
from disq_core.report.table import counted, some_of
from disq_core.texts.reading import prose_numbers
from disq_core.texts.ties import Anchoring

UNMEASURED = "Only roberta-base's fits have been measured. Other models may see relations anywhere."
# A weak sentence is under the text's median by this much in log-odds, and by this many times the
# median deviation, as each model has a scale of its own.
_LEAST_GAP, _DEVIATIONS = 1.0, 1.5


@dataclass(frozen=True, kw_only=True)
class MappedSentence:
    """`fit` is from 0 to 1, and `tie` is the model's chance that it is related to its anchor.

    A `heading`, which may also be a date, has neither, and the first sentence has no anchor.
    """

    number: int
    text: str
    anchor: int | None = None
    relation: str | None = None
    question: str | None = None
    fit: float | None = None
    tie: float | None = None
    weak: bool = False
    heading: bool = False
    refusal: str | None = None


@dataclass(frozen=True, kw_only=True)
class TextMap:
    id: str
    title: str
    model: str
    sentences: tuple[MappedSentence, ...]
    complete: bool = True
    weak_under: float = 0.0

    @property
    def fits(self) -> dict[int, float]:
        return {each.number: each.fit for each in self.sentences if each.fit is not None}

    @property
    def mean_fit(self) -> float | None:
        return round(fmean(self.fits.values()), 6) if self.fits else None

    @property
    def weakest(self) -> int | None:
        """None where all fit alike, as two sentences always do."""
        fits = self.fits
        return min(fits, key=fits.__getitem__) if len(set(fits.values())) > 1 else None

    @property
    def finding(self) -> str:
        if not self.complete:
            return "The model has not read the whole text yet."
        if self.mean_fit is None:
            if reason := next(filter(None, (each.refusal for each in self.sentences)), None):
                return f"The model could not read this text: {reason}."
            return "This text has no two sentences to set against each other."
        if self.weakest is None:
            return f"No sentence is weaker than another: each has a fit of {self.mean_fit:.0%}."
        weakest = self.sentences[self.weakest - 1]
        named = f"sentence {weakest.number}, “{shorten(weakest.text, 70, placeholder='…')}”"
        named += "" if named[-2] in ".?!" else "."
        others = [
            f"sentence {each.number}" for each in self.sentences if each.weak and each != weakest
        ]
        red = "Red marks" if weakest.weak else "None is marked in red, which takes"
        red += (
            f" a fit below both its neighbours' and at most {self.weak_under:.0%}, a limit that is "
            f"set under this text's median of {median(self.fits.values()):.0%}."
        )
        return (
            f"The weakest place is {named} Its fit is {weakest.fit:.0%}, and the text's average "
            f"is {self.mean_fit:.0%}. {f'Also weak: {some_of(others)}. ' if others else ''}{red}"
        )

    def to_dict(self) -> dict[str, Any]:
        """The keys are public."""
        found = {name: getattr(self, name) for name in ("id", "finding", "weakest", "mean_fit")}
        return found | {"sentences": list(map(asdict, self.sentences))}


def text_map(article: Article, found: Sequence[Anchoring], title: str, model: str) -> TextMap:
    """`found` has the results of the article's first sentences, or of all."""
    prose, complete = prose_numbers(article), len(found) == len(article.sentences)
    logits = _fit_logits(found, prose)
    weak, least = _weak_places(logits) if complete and logits else (set(), 0)
    sentences = []
    for number, (text, result) in enumerate(zip_longest(article.sentences, found), 1):
        sentence = MappedSentence(number=number, text=text, heading=number not in prose)
        if number in logits:
            fit = round(sigmoid(logits[number]), 6)
            sentence = replace(sentence, fit=fit, weak=number in weak)
        if result:
            tie = round(sigmoid(dict(result.ties)[result.anchor]), 6) if result.anchor else None
            names = ("anchor", "relation", "question", "refusal")
            sentence = replace(sentence, tie=tie, **{name: getattr(result, name) for name in names})
        sentences.append(sentence)
    return TextMap(
        id=article.id,
        title=title,
        model=model,
        sentences=tuple(sentences),
        complete=complete,
        weak_under=sigmoid(least),
    )


def _fit_logits(found: Sequence[Anchoring], prose: Sequence[int]) -> dict[int, float]:
    """The mean of a sentence's two sides. In each, nearer ties weigh more."""
    order = {number: place for place, number in enumerate(prose)}
    sides: dict[int, dict[str, list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for later, result in enumerate(found, 1):
        for earlier, logit in result.ties:
            weighted = (logit, (order[later] - order[earlier]) ** -FALL)
            sides[later]["before"].append(weighted)
            sides[earlier]["after"].append(weighted)
    return {
        number: fmean(fmean(*zip(*ties, strict=True)) for ties in both.values())
        for number, both in sides.items()
    }


def _weak_places(logits: dict[int, float]) -> tuple[set[int], float]:
    """With their ceiling. A foreign sentence drags its neighbours down, so only a dip counts."""
    numbers, values = zip(*sorted(logits.items()), strict=True)
    middle = median(values)
    least = middle - max(_LEAST_GAP, _DEVIATIONS * median(abs(each - middle) for each in values))
    return {
        number
        for n, number in enumerate(numbers)
        if values[n] < least and values[n] == min(values[max(0, n - 1) : n + 2])
    }, least


@dataclass(frozen=True)
class MapRow:
    """A sentence of each map, or None where it has none here, and what differs between them."""

    sentences: tuple[MappedSentence | None, ...]
    other_text: bool = False
    other_arc: bool = False


def side_by_side(first: TextMap, second: TextMap) -> list[MapRow]:
    texts = ([each.text.split() for each in mapped.sentences] for mapped in (first, second))
    left, right = (list(map(tuple, words)) for words in texts)
    paired: list[tuple[MappedSentence | None, MappedSentence | None, bool]] = []
    for change, *ends in SequenceMatcher(None, left, right, autojunk=False).get_opcodes():
        both = zip_longest(first.sentences[slice(*ends[:2])], second.sentences[slice(*ends[2:])])
        paired += [(old, new, change != "equal") for old, new in both]
    # An added sentence renumbers the later ones, which does not make their anchors differ.
    moved: dict[int | None, int | None] = {
        old.number: new.number for old, new, _ in paired if old and new
    }
    moved[None] = None

    def other_arc(old: MappedSentence | None, new: MappedSentence | None) -> bool:
        if not (old and new and first.complete and second.complete):
            return False
        return (moved.get(old.anchor, 0), old.relation) != (new.anchor, new.relation)

    return [MapRow((old, new), changed, other_arc(old, new)) for old, new, changed in paired]


def differences(first: TextMap, second: TextMap) -> str:
    rows = side_by_side(first, second)
    texts, arcs = sum(row.other_text for row in rows), sum(row.other_arc for row in rows)
    words = f"The texts differ in {counted(texts, 'sentence')} (yellow)." if texts else ""
    links = f"The anchor or the relation differs for {counted(arcs, 'sentence')} (orange)."
    scales = "Two models' fits are on different scales." if first.model != second.model else ""
    return " ".join(filter(None, [words, links if arcs else "The arcs are the same.", scales]))
