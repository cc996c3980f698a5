"""A pair's events: those that came with it, or the most central clauses of its parse."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from disq_core.corpus.pair import Event, Pair, Range, event_id
from disq_core.english import parse_sentences, pipeline
from disq_core.errors import DisqError
from disq_core.events.asserting import predicates
from disq_core.events.clauses import depth, is_episodic, is_word, lexical_verb
from disq_core.events.restating import Piece, restate
from disq_core.events.spelling import spell

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_TITLED = r"(?:(?:Mr|Madam)\.? (?:President(?:-in-Office)?|Chair(?:man)?|Speaker)|Commissioner)"
_DEBRIS = re.compile(
    "|".join(
        (
            # Who is addressed, which the parser takes for the subject.
            rf"^(?:(?:{_TITLED}|[Ll]adies and gentlemen), )+(?=\w)",
            r"^(?:Commissioner|Mrs?|Ms) \w+, (?=(?:you|I|we) )",
            # A backslash before a quotation mark, and a byte that was not decoded.
            r"\\+(?=[\"'])|\ufffd+",
            # What marked italics.
            r"(?<!\S)_ | _(?=[,.;:)]|$)",
            # The space in "anti- inflammatory", but not that in "pre- and post-war".
            r"(?<=[a-z]{2}-) (?!(?:and|or|to|but|as)\b)(?=[A-Za-z])",
            # A citation by number.
            r" ?\[\d[\d ,–-]*\](?:[,–-] ?\[\d[\d ,–-]*\])*",
        )
    )
)
EVENT_LIMIT = 4
EVENT_RULES = 3
"""Runs record it. Raise it in a release whose rules find other events."""
# A longer text is no sentence, and the parser's memory grows with its input.
_LONGEST_SENTENCE = 10_000


@dataclass(frozen=True)
class Tidied:
    """A sentence without the debris that misleads the parser. `places` are its own offsets."""

    text: str
    places: tuple[int, ...]

    def original(self, span: Range) -> Range:
        return self.places[span[0]], self.places[span[1] - 1] + 1


def tidied(sentence: str) -> Tidied:
    # An escaped quotation mark may have lost the space after it, and an apostrophe its bytes.
    sentence = re.sub(r'(?<=\w)\\"(?=[\w(])', '" ', sentence)
    sentence = re.sub(r"(?<=[a-zA-Z])\ufffd(?=\ufffd*(?:[stdm]|ll|re|ve)\b)", "'", sentence)
    dropped = {at for found in _DEBRIS.finditer(sentence) for at in range(*found.span())}
    places = tuple(at for at in range(len(sentence)) if at not in dropped)
    return Tidied("".join(sentence[at] for at in places), places)


@dataclass(frozen=True, kw_only=True)
class PairEvents:
    """Sentence 1's events, then sentence 2's. `left_out` counts those over the limit, by side.

    `main` names each side's most central event, or of given events the one that covers the most.
    """

    events: tuple[Event, ...]
    left_out: tuple[int, int]
    main: tuple[str, str]


class _Side(NamedTuple):
    events: tuple[Event, ...]
    main: str
    left_out: int = 0


def find_events(pairs: Sequence[Pair], limit: int = EVENT_LIMIT) -> list[PairEvents]:
    """At most `limit` events a side, and at least one. Given events are all kept, as they are."""
    if limit < 1:
        raise DisqError(f"The limit on events must be at least 1, not {limit}.")
    unparsed = (pair.sentence(side) for pair in pairs for side in (1, 2) if not _given(pair, side))
    tidy = {sentence: tidied(sentence) for sentence in unparsed}
    parses = parse_sentences(t.text for t in tidy.values() if len(t.text) <= _LONGEST_SENTENCE)

    def side_events(pair: Pair, side: int) -> _Side:
        if given := _given(pair, side):
            return _Side(
                given, max(given, key=lambda event: sum(b - a for a, b in event.ranges)).id
            )
        sentence = pair.sentence(side)
        parse = parses.get(tidy[sentence].text)
        if parse is None or not any(map(is_word, parse)):
            return _Side((_whole_sentence(sentence, side),), event_id(side, 1))
        return _parsed_events(parse, tidy[sentence], side, limit)

    found = []
    for pair in pairs:
        first, second = side_events(pair, 1), side_events(pair, 2)
        found.append(
            PairEvents(
                events=first.events + second.events,
                left_out=(first.left_out, second.left_out),
                main=(first.main, second.main),
            )
        )
    return found


@lru_cache(maxsize=256)
def main_event(sentence: str, side: int) -> Event:
    """The most central one, by the quick parser."""
    tidy = tidied(sentence)
    parse = pipeline()(tidy.text, disable=["ner"]) if len(tidy.text) <= _LONGEST_SENTENCE else None
    if parse is None or not any(map(is_word, parse)):
        return _whole_sentence(sentence, side)
    return _parsed_events(parse, tidy, side, 1).events[0]


def _given(pair: Pair, side: int) -> tuple[Event, ...]:
    return tuple(event for event in pair.events if event.side == side)


def _whole_sentence(sentence: str, side: int) -> Event:
    whole = (0, len(sentence))
    name = event_id(side, 1)
    return Event(
        id=name, side=side, text=sentence, ranges=(whole,), predicate=whole, episodic=False
    )


def _parsed_events(parse: Doc, tidy: Tidied, side: int, limit: int) -> _Side:
    found = predicates(parse)
    clauses: dict[Token, list[Piece]] = {verb: restate(verb) for verb in found[:limit]}
    if not clauses:
        head = min(filter(is_word, parse), key=lambda token: token.dep_ != "ROOT")
        clauses = {head: [*filter(is_word, parse)]}
    events = {}
    for number, verb in enumerate(sorted(clauses, key=lexical_verb), start=1):
        predicate = lexical_verb(verb)
        events[verb] = Event(
            id=event_id(side, number),
            side=side,
            text=spell(clauses[verb]),
            ranges=tuple(map(tidy.original, _ranges(parse, [*clauses[verb], predicate]))),
            predicate=tidy.original((predicate.idx, predicate.idx + len(predicate))),
            depth=depth(verb),
            episodic=is_episodic(verb),
        )
    return _Side(tuple(events.values()), events[next(iter(clauses))].id, len(found[limit:]))


def _ranges(parse: Doc, pieces: list[Piece]) -> tuple[Range, ...]:
    """Words with nothing but punctuation between them share a range."""
    kept = {piece.i for piece in pieces if not isinstance(piece, str)}
    ranges: list[Range] = []
    continues = False
    for token in parse:
        if token.i in kept:
            start = ranges.pop()[0] if continues else token.idx
            ranges.append((start, token.idx + len(token)))
            continues = True
        elif is_word(token):
            continues = False
    return tuple(ranges)
