"""Pretraining questions from SQuAD that lean on a highlighted span (the paper's section 6.2)."""

import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from disq_core import english
from disq_core.corpus.article import MARKED_SENTENCE, AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus
from disq_core.dcqa.finder.pretraining.chains import PRONOUNS, Chain, resolve
from disq_core.dcqa.finder.task import cases_of, mark_span
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

_LONGEST_PHRASE = 10
_ARTICLE = re.compile(r"^(?:the|an?) ", re.IGNORECASE)
_POSSESSIVE = re.compile(r"\s?['’]s?$")
_SUBJECT, _OBJECT, _POSSESSOR = range(3)
# Each pronoun in those cases.
_FORMS = (
    ("he", "him", "his"), ("she", "her", "her"), ("it", "it", "its"), ("they", "them", "their"),
)  # fmt: skip


def build_from_squad(
    material: Material, chains: Mapping[str, Sequence[Chain]] | None, seed: int
) -> Corpus:
    """With no `chains`, the resolver finds some. A question that names none is left out."""
    cases = [case for case in cases_of(material) if case.gold is not None]
    parses = english.pipeline().pipe((case.question.text for case in cases), disable=["ner"])
    named: dict[str, dict[str, Chain]] = {}
    built = []
    for case, parse in zip(cases, parses, strict=True):
        article = case.article
        if article.id not in named:
            article_chains = resolve(article) if chains is None else chains.get(article.id, ())
            named[article.id] = _by_phrase(article, article_chains)
        draw = random.Random(f"{seed} {case.question.id}")
        if question := _rewritten(case.question, parse, article, named[article.id], draw):
            built.append(question)
    if not built:
        raise DisqError(
            f"No question of {material.name} names anything mentioned before its answer."
        )
    used = {question.article for question in built}
    source = "the built-in rules" if chains is None else "a file"
    return Corpus(
        format="built from squad",
        questions=tuple(built),
        articles=tuple(article for article in material.articles if article.id in used),
        notes=(
            f"Synthetic: {len(built):,} of the {len(cases):,} questions of {material.name}, each "
            f"with a phrase swapped along a coreference chain from {source} (seed {seed}).",
        ),
    )


def _key(phrase: str) -> str:
    return "".join(_POSSESSIVE.sub("", _ARTICLE.sub("", phrase)).casefold().split())


def _by_phrase(article: Article, chains: Sequence[Chain]) -> dict[str, Chain]:
    """A phrase that is in several chains stands for the longest."""
    phrases = {_key(m.text(article)): chain for chain in sorted(chains, key=len) for m in chain}
    return {key: chain for key, chain in phrases.items() if key and key not in PRONOUNS}


def _rewritten(
    question: AnchorQuestion,
    parse: "Doc",
    article: Article,
    named: Mapping[str, Chain],
    draw: random.Random,
) -> AnchorQuestion | None:
    answer = min(question.answers, default=len(article.sentences))
    for phrase in _noun_phrases(parse):
        chain = named.get(_key(phrase.text), ())
        earlier = [mention for mention in chain if mention.sentence < answer]
        others = [m.text(article) for m in chain if _key(m.text(article)) != _key(phrase.text)]
        if earlier:
            span, text = draw.choice(earlier), question.text
            swap = _fitted(draw.choice([*others, "this"]), phrase)
            marked = mark_span(article.sentences[span.sentence - 1], span.start, span.end)
            return replace(
                question,
                text=text[: phrase.start_char] + swap + text[phrase.end_char :],
                anchor=span.sentence,
                meta={**question.meta, MARKED_SENTENCE: marked, "original": text},
            )
    return None


def _noun_phrases(parse: "Doc") -> list["Span"]:
    """The longest first. Part of a phrase would leave "the it defense" or "it of Paris"."""
    phrases = [
        parse[word.left_edge.i : end]
        for word in parse
        if word.pos_ in ("NOUN", "PROPN") and word.dep_ not in ("compound", "nmod", "amod")
        for end in range(word.i + 1, min(word.right_edge.i + 1, word.i + _LONGEST_PHRASE) + 1)
        if end == len(parse) or (parse[end].tag_ != "POS" and parse[end].lower_ != "of")
    ]
    return sorted(phrases, key=len, reverse=True)


def _fitted(mention: str, phrase: "Span") -> str:
    """The mention in the case and the capitals that the phrase's place in the question needs."""
    role = phrase.root.dep_
    case = _SUBJECT if role.startswith("nsubj") else _OBJECT
    if role == "poss":
        case = _POSSESSOR
    if forms := next((forms for forms in _FORMS if mention.lower() in forms), None):
        text = forms[case]
    else:
        text = _ARTICLE.sub(lambda match: match[0].lower(), _POSSESSIVE.sub("", mention))
        if case == _POSSESSOR:
            text = "its" if text == "this" else f"{text}'s"
    return text[0].upper() + text[1:] if phrase.start == 0 else text
