"""A simple coreference resolver, for users who bring no chains. It is three rules, not a model.

Noun phrases with the same words go together. A surname, or "the" and a noun, joins the latest
phrase with that head. A third-person pronoun joins the latest subject that agrees with it.
"""

from typing import TYPE_CHECKING

from disq_core import english
from disq_core.corpus.article import Article
from disq_core.dcqa.finder.pretraining.chains import Chain, Mention

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his", "she", "her"), "person"),
    **dict.fromkeys(("it", "its"), "thing"),
    **dict.fromkeys(("they", "them", "their"), "plural"),
}
_PRONOUN_REACH = 1


def resolve(article: Article) -> list[Chain]:
    chains: list[list[Mention]] = []
    by_words: dict[str, list[Mention]] = {}
    by_head: dict[str, list[Mention]] = {}
    subjects: dict[str, tuple[int, list[Mention]]] = {}
    for number, parse in enumerate(english.pipeline().pipe(article.sentences), 1):
        for phrase in _phrases(parse):
            root = phrase.root
            if kind := PRONOUNS.get(phrase.text.lower()):
                said_in, chain = subjects.get(kind, (0, None))
                if chain is None or number - said_in > _PRONOUN_REACH:
                    continue
            else:
                kind = _kind(phrase)
                words = " ".join(word.lower_ for word in phrase if word.dep_ != "det")
                is_short_form = words == root.lower_ and (
                    kind == "person" or phrase[0].lower_ in ("the", "this", "these")
                )
                chain = by_words.get(words) or (by_head.get(words) if is_short_form else None)
                if chain is None:
                    chains.append(chain := [])
                by_words[words] = by_head[root.lower_] = chain
            chain.append(Mention(number, phrase.start_char, phrase.end_char))
            if root.dep_.startswith("nsubj"):
                subjects[kind] = (number, chain)
    return [tuple(chain) for chain in chains]


def _phrases(parse: "Doc") -> list["Span"]:
    nouns = [chunk for chunk in parse.noun_chunks if chunk.root.pos_ in ("NOUN", "PROPN")]
    pronouns = [parse[word.i : word.i + 1] for word in parse if word.lower_ in PRONOUNS]
    return sorted(nouns + pronouns, key=lambda phrase: phrase.end)


def _kind(phrase: "Span") -> str:
    if phrase.root.tag_ in ("NNS", "NNPS"):
        return "plural"
    return "person" if phrase.root.ent_type_ == "PERSON" else "thing"
