"""Which questions a stage learns from, kept apart from those that it is checked or scored on."""

import hashlib
import random
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from disq_core.corpus.article import Article, letters_of
from disq_core.corpus.formats.squad import DOCUMENT
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.task import Case, cases_of
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.report.table import counted, some_of

SHARED_SENTENCES = 3
# Shorter sentences, such as "He declined to comment.", recur in unrelated articles.
_TELLING_LETTERS = 30
HOLD_OUT = 0.1


def fingerprints(articles: Iterable[Article]) -> set[str]:
    """Of the articles' sentences, under any case, spacing or punctuation."""
    marks = set()
    for article in articles:
        spelled = map(letters_of, article.sentences)
        telling = [letters for letters in spelled if len(letters) >= _TELLING_LETTERS]
        marks |= {hashlib.sha256(letters.encode()).hexdigest()[:16] for letters in telling}
        if not telling:
            marks.add(article.text_hash)
    return marks


def among(articles: Iterable[Article], known: Collection[str]) -> list[Article]:
    """Those that are in the texts with the fingerprints `known`, even renamed or cut short."""

    def is_known(article: Article) -> bool:
        marks = fingerprints([article])
        return sum(mark in known for mark in marks) >= min(SHARED_SENTENCES, len(marks))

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


@dataclass(frozen=True, kw_only=True)
class TrainingData:
    datasets: Sequence[str]
    training: Sequence[Case]
    validation: Sequence[Case]
    notes: Sequence[str] = ()

    def digests(self) -> list[str]:
        """They change with anything that would change what is learnt, and what is checked."""
        digests = hashlib.sha256(), hashlib.sha256()
        for digest, cases in zip(digests, (self.training, self.validation), strict=True):
            for case in cases:
                digest.update(repr((case.problem, case.gold)).encode())
        return [digest.hexdigest()[:32] for digest in digests]


def plan_stage(
    sources: Sequence[Material],
    recipe: Recipe,
    *,
    validation: Material | float = HOLD_OUT,
    tests: Sequence[Material] = (),
    drop_overlap: bool = False,
    seen_before: Collection[str] = (),
) -> TrainingData:
    """`validation` is a dataset, or the share of the articles to hold out.

    `seen_before` has the fingerprints of the articles that the base model's stages learnt from.
    """
    cases = [case for source in sources for case in _gold_cases(source, recipe)]
    notes = []
    for test in tests:
        if learnt := among(test.articles, seen_before):
            raise DisqError(
                f"{recipe.base} was trained on articles of the test set {test.name}: "
                f"{some_of(a.id for a in learnt)}. Train that stage again with --test {test.name}."
            )
    for apart in [*tests, *([validation] if isinstance(validation, Material) else [])]:
        shared = _shared(articles_of(cases), apart)
        overlap = f"{counted(len(shared), 'article')} of {apart.name}"
        overlap += f" ({some_of(article.id for article in shared)})"
        if shared and not drop_overlap:
            raise DisqError(
                f"Training would include {overlap}. Nothing was trained. To leave them out and "
                "train on the rest, add --drop-overlap."
            )
        if shared:
            notes.append(f"Left out {overlap}.")
            cases = without(cases, shared)
    if not cases:
        raise DisqError("Every article is in a test or validation set. Train on another dataset.")
    if isinstance(validation, Material):
        held = _gold_cases(validation, recipe)
    elif validation and len(articles_of(cases)) < 2:
        raise DisqError("One article cannot be split. Add more, or train with --hold-out 0.")
    else:
        cases, held = split(cases, validation, recipe.seed)
    if learnt := among(articles_of(held), seen_before):
        held = without(held, learnt)
        notes.append(
            f"The validation leaves out {counted(len(learnt), 'article')} that {recipe.base} "
            "was trained on."
        )
    # The threshold is tuned on the validation questions.
    for test in tests if recipe.unanswerable or recipe.cut else ():
        if shared := _shared(articles_of(held), test):
            held = without(held, shared)
            notes.append(
                f"The validation leaves out {counted(len(shared), 'article')} of {test.name}."
            )
            if not held:
                raise DisqError(
                    f"The threshold would be tuned on the test set {test.name}. Validate on "
                    "another dataset, or with --hold-out."
                )
    if (recipe.unanswerable or recipe.cut) and all(case.gold for case in cases):
        raise DisqError(
            "Every question has an answer, so there is no answerability to learn. Make "
            "unanswerable ones by cutting the articles shorter with --cut."
        )
    names = [source.name for source in sources]
    return TrainingData(datasets=names, training=cases, validation=held, notes=notes)


def _gold_cases(material: Material, recipe: Recipe) -> list[Case]:
    keep_unanswerable = recipe.unanswerable or recipe.cut is not None
    cases = [
        case
        for case in cases_of(material, recipe.condition, recipe.cut)
        if case.gold or (keep_unanswerable and case.gold is not None)
    ]
    if not cases:
        raise DisqError(f"No question of {material.name} has a gold answer to learn or check.")
    return cases


def _shared(articles: Sequence[Article], other: Material) -> list[Article]:
    """By their text; by their id where `other` has questions on an article but not its text."""
    textless = {question.article for question in other.questions} - set(other.texts)
    by_text = set(among(articles, fingerprints(other.articles)))
    # An article too short to be told by `among`'s count is looked for the other way round.
    for short in among(other.articles, fingerprints(set(articles) - by_text)):
        marks = fingerprints([short])
        by_text |= {article for article in articles if marks <= fingerprints([article])}
    return [article for article in articles if article in by_text or article.id in textless]
