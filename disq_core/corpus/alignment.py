"""Where an event and its predicate lie, from its wording alone: it needs no parser."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from disq_core.corpus.pair import Event, Range, event_id
from disq_core.english import stem, word_set
from disq_core.errors import DisqError

# Clitics are words of their own, so that "aren't" matches the tokenised "are n't".
_LETTER = r"[\w\u0300-\u036f]"
_WORD = re.compile(
    rf"n['’]t\b|['’](?:s|re|ve|ll|d|m)\b|{_LETTER}+?(?=n['’]t\b)|{_LETTER}+", re.IGNORECASE
)


def align_event(
    sentence: str, text: str, *, id: str, side: int, predicate: str | None = None
) -> Event:
    """`text` may drop, add, reorder or inflect words. With no `predicate`, one is guessed."""
    words = [word.span() for word in _WORD.finditer(sentence)]
    spelled = [_fold(sentence[start:end]) for start, end in words]
    wanted = [_fold(word) for word in _WORD.findall(text)]
    matched = _match(list(map(stem, spelled)), list(map(stem, wanted)))
    if not matched:
        raise DisqError(
            f"No word of the event {text!r} is in sentence {side}. Use the sentence's own words."
        )
    if predicate and predicate.strip():
        head = _find_predicate(spelled, predicate, matched, side)
    else:
        head = matched[likely_predicate([spelled[n] for n in matched])]
    return Event(
        id=id,
        side=side,
        text=text.strip(),
        ranges=join_words(words, {*matched, head}),
        predicate=words[head],
    )


def join_words(words: Sequence[Range], chosen: Iterable[int]) -> tuple[Range, ...]:
    """One range for each run of neighbouring words."""
    ranges: list[Range] = []
    previous = None
    for number in sorted(chosen):
        start = ranges.pop()[0] if previous == number - 1 else words[number][0]
        ranges.append((start, words[number][1]))
        previous = number
    return tuple(ranges)


def verbatim_ranges(text: str, pieces: Iterable[str]) -> list[Range]:
    """Where each piece that is not blank lies. They spell `text`, but for its white space."""
    places = [n for n, character in enumerate(text) if not character.isspace()]
    ranges = []
    used = 0
    for piece in pieces:
        if length := len("".join(piece.split())):
            ranges.append((places[used], places[used + length - 1] + 1))
            used += length
    return ranges


def number_events(events: Iterable[Event]) -> tuple[Event, ...]:
    """One sentence's events in text order, with their ids."""
    ordered = sorted(events, key=lambda event: (event.predicate, event.ranges))
    return tuple(replace(e, id=event_id(e.side, n)) for n, e in enumerate(ordered, 1))


def _match(sentence: Sequence[str], event: Sequence[str]) -> list[int]:
    """The longest shared run of words first; of equal runs, the nearest to that one."""
    places = defaultdict(list)
    for number, word in enumerate(sentence):
        places[word].append(number)
    runs = []
    for i, word in enumerate(event):
        for j in places[word]:
            if i == 0 or j == 0 or event[i - 1] != sentence[j - 1]:
                length = 1
                while (
                    i + length < len(event)
                    and j + length < len(sentence)
                    and event[i + length] == sentence[j + length]
                ):
                    length += 1
                runs.append((length, i, j))
    if not runs:
        return []
    # Of equally long runs, one of rare words is the safest to measure from.
    _, first_i, first_j = min(runs, key=lambda run: (-run[0], len(places[event[run[1]]])))

    def rank(run: tuple[int, int, int]) -> tuple[int, bool, int]:
        length, i, j = run
        return -length, (i < first_i) != (j < first_j), abs((j - first_j) - (i - first_i))

    matches: dict[int, int] = {}
    taken = set()
    for length, i, j in sorted(runs, key=rank):
        for step in range(length):
            if i + step not in matches and j + step not in taken:
                matches[i + step] = j + step
                taken.add(j + step)
    return sorted(taken)


def _find_predicate(spelled: Sequence[str], typed: str, matched: Sequence[int], side: int) -> int:
    wanted = [_fold(word) for word in _WORD.findall(typed)][:1]
    places = [n for n, word in enumerate(spelled) if word in wanted]
    if not places:
        raise DisqError(
            f"The predicate {typed.strip()!r} is not in sentence {side}. "
            "Type one word as the sentence spells it."
        )
    return min(places, key=lambda place: min(abs(place - n) for n in matched))


def _fold(word: str) -> str:
    return unicodedata.normalize("NFC", word).casefold().replace("’", "'")


_BE = word_set("am is are was were be been being 's 're 'm")
_HAVE = word_set("have has had 've")
_MODALS = word_set("do does did can ca could will wo would shall should may might must 'll 'd")
_AUXILIARIES = _BE | _HAVE | _MODALS
_SUBJECTS = word_set("i you he she it we they who")
_BEFORE_NOUNS = word_set(
    "a an the my your his her its our their some any no every each of in on at for with from by "
    "about into as"
)
_FUNCTION_WORDS = (
    _SUBJECTS | _BEFORE_NOUNS | word_set("and or but that this these those there to if when what")
)
_ADVERBS = word_set("not n't also just never still now then even always often already all so very")
_IRREGULAR = word_set(
    "became began bought broke brought built came caught chose drew drove fell felt flew found "
    "gave got grew held hit kept knew led left lost made meant met paid put ran rose said sank sat "
    "saw sent set shook shut sold spent spoke stood struck taught thought threw told took went "
    "won wrote done gone given grown known seen shown taken written become becomes come comes get "
    "gets give gives go goes know knows make makes means say says see sees seem seems shows take "
    "takes think thinks want wants"
)


def likely_predicate(words: Sequence[str]) -> int:
    """The position of the first word that looks like a main verb. `words` are in lower case."""
    content = [(n, w) for n, w in enumerate(words) if not _is_adverb(w)]
    spelled = ["", *(word for _, word in content), ""]
    for place, (number, word) in enumerate(content):
        before, after = spelled[place], spelled[place + 2]
        if word in _AUXILIARIES:
            possessive = word == "'s" and before not in _FUNCTION_WORDS
            helps = after in _AUXILIARIES or _is_inflected(after)
            if not (possessive or helps or (word in _MODALS and after)):
                return number
        elif word not in _FUNCTION_WORDS and (
            before in _SUBJECTS | _MODALS or (_is_inflected(word) and before not in _BEFORE_NOUNS)
        ):
            return number
    # With no such word, the verb most often follows a subject of one noun.
    rest = [number for number, word in content if word not in _FUNCTION_WORDS]
    return rest[:2][-1] if rest else 0


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and not word.endswith(("fly", "ply", "rely")))


def _is_inflected(word: str) -> bool:
    regular = len(word) > 3 and word.endswith(("ed", "ing")) and not word.endswith("thing")
    return regular or word in _IRREGULAR
