"""Coreference chains in articles: from AllenNLP's or fastcoref's file, or else by three rules.

Noun phrases with the same words go together. A surname, or "the" and a noun, joins the latest
phrase with that head. A third-person pronoun joins the latest subject that agrees with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from disq_core import english
from disq_core.corpus.article import Article
from disq_core.errors import DisqError
from disq_core.files.content import Content
from disq_core.files.source import SourceFile

# A sentence is looked up by this many of its first characters; a shorter one could be anywhere.
_KEY = 16
_LAYOUTS = (
    "Each record needs `clusters`, with `document` (AllenNLP's tokens) or `text` (fastcoref's)."
)
if TYPE_CHECKING:
    from spacy.tokens import Doc, Span

PRONOUNS = {
    **dict.fromkeys(("he", "him", "his", "she", "her"), "person"),
    **dict.fromkeys(("it", "its"), "thing"),
    **dict.fromkeys(("they", "them", "their"), "plural"),
}
_PRONOUN_REACH = 1


@dataclass(frozen=True, order=True)
class Mention:
    """A range of characters in the sentence with this number."""

    sentence: int
    start: int
    end: int

    def text(self, article: Article) -> str:
        return article.sentences[self.sentence - 1][self.start : self.end]


Chain = tuple[Mention, ...]
_Cluster = list[tuple[int, int]]


def read_chains(files: Sequence[SourceFile], articles: Sequence[Article]) -> dict[str, list[Chain]]:
    """By article id. A record may hold any stretch of text: sentences are found by their words."""
    index = defaultdict(list)
    for article in articles:
        for number, sentence in enumerate(article.sentences, 1):
            if len(spelled := _squeezed(sentence)) >= _KEY:
                index[spelled[:_KEY]].append((article, number, spelled))
    chains: dict[str, list[Chain]] = defaultdict(list)
    for text, clusters in (record for file in files for record in _records(Content(file))):
        sentences = [
            (at, article, number, len(spelled))
            for at in range(len(text))
            for article, number, spelled in index.get(text[at : at + _KEY], ())
            if text.startswith(spelled, at)
        ]
        for cluster in clusters:
            mentions = defaultdict(set)
            for start, end in cluster:
                for at, article, number, length in sentences:
                    if at <= start < end <= at + length:
                        mentions[article.id].add(_mention(article, number, start - at, end - at))
            for name, spans in mentions.items():
                chains[name].append(tuple(sorted(spans)))
    if not chains:
        raise DisqError(
            f"{files[0].name}: no chain in it is on the dataset's text. Resolve the same "
            "paragraphs that were imported."
        )
    return dict(chains)


def _squeezed(text: str) -> str:
    """Tokenisers differ in where they put spaces, so places are counted without any."""
    return "".join(text.split())


def _mention(article: Article, number: int, start: int, end: int) -> Mention:
    places = [n for n, letter in enumerate(article.sentences[number - 1]) if not letter.isspace()]
    return Mention(number, places[start], places[end - 1] + 1)


def _records(content: Content) -> Iterator[tuple[str, list[_Cluster]]]:
    if not content.is_json:
        raise DisqError(f"{content.name}: this is not JSON or JSON Lines. {_LAYOUTS}")
    for record in content.records:
        place = content.place(record.line)
        match record.value:
            case {"document": list(tokens), "clusters": list(clusters)}:
                units, past_end = tokens, 1
            case {"text": str(text), "clusters": list(clusters)}:
                units, past_end = list(text), 0
            case _:
                raise DisqError(f"{place}: {record.fault or 'this holds no chains'}. {_LAYOUTS}")
        pieces = [_squeezed(str(unit)) for unit in units]
        offsets = [0, *accumulate(map(len, pieces))]
        placed = [_cluster(spans, offsets, past_end, place) for spans in clusters]
        if not past_end:
            _check_words(text, clusters, place)
        yield "".join(pieces), placed


def _check_words(text: str, clusters: list[Any], place: str) -> None:
    """A mention that cuts a word, or ends in a space, shows that the text has moved under it."""
    for start, end in (span for cluster in clusters for span in cluster if span):
        edges = (text[max(0, at - 1) : at + 1] for at in (start, end))
        cuts = any(len(two) == 2 and two.isalnum() for two in edges)
        if cuts or text[start:end] != text[start:end].strip():
            raise DisqError(
                f"{place}: the mention [{start}, {end}] is {text[start:end][:40]!r}, which is no "
                "whole word. If the text was edited afterwards, resolve it again."
            )


def _cluster(spans: Any, offsets: Sequence[int], past_end: int, place: str) -> _Cluster:
    """AllenNLP's spans include their last token; fastcoref's exclude their last character."""
    cluster = []
    for span in spans if isinstance(spans, list) else [spans]:
        match span:
            case [int(start), int(end)] if 0 <= start < end + past_end < len(offsets):
                cluster.append((offsets[start], offsets[end + past_end]))
            case None:
                continue
            case _:
                raise DisqError(
                    f"{place}: the mention {str(span)[:40]!r} is not a [start, end] in the text. "
                    "With fastcoref, save `get_clusters(as_strings=False)`."
                )
    return cluster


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
