"""Unrelated sentences, to test whether an answer rests on the sentence that holds it."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import count

from disq_core.corpus.pair import Pair
from disq_core.models.contract import Refusal, Reply, Verdict
from disq_core.probes.answers import THRESHOLDS, Answer, Control, ProbedPair
from disq_core.probes.batches import Asked, ask_groups

CONTROLS = 3
CONTROL_PAIRS_EVERY = 4
# A control sentence may have to be parsed, so a run draws on few.
_LARGEST_POOL = 60
# With fewer to choose from, one odd sentence would decide most of a document's flags.
_SMALLEST_POOL = 12

# Model-written, on subjects that have nothing to do with each other.
_BUILT_IN = (
    "The bakery on the corner sells rye bread on Tuesdays and Fridays.",
    "A pair of storks built their nest on top of the old water tower.",
    "The orchestra rehearsed the slow movement twice before breaking for lunch.",
    "Most of the island's ferries are painted white with a thin green stripe.",
    "She repaired the bicycle chain with a tool borrowed from a neighbour.",
    "Copper roofs slowly turn green over several decades of rain and wind.",
    "The library moved its map collection to a larger room on the third floor.",
    "I usually keep a spare umbrella in the bottom drawer of my desk.",
    "Archaeologists found a set of bone needles near the mouth of the cave.",
    "The chess club meets in a back room of the railway station café.",
    "Lentils cook faster than most dried beans and need no soaking.",
    "He spent the afternoon sorting postcards into shoe boxes by country.",
    "The lighthouse was automated in 1974, and its cottage is now a guest house.",
    "We planted two rows of garlic along the southern edge of the allotment.",
    "An octopus can squeeze through any gap that is wider than its beak.",
    "The tailor measured the sleeves again and marked the cloth with chalk.",
    "Night trains on that line carry a dining car only during the summer months.",
    "The potter glazed forty bowls and left them on a shelf by the window.",
    "Several dialects in the valley still use a separate word for wet snow.",
    "The swimming pool's new tiles were delivered on six wooden pallets.",
    "You can see three of Jupiter's moons with an ordinary pair of binoculars.",
    "The second edition of the atlas includes a chapter on ocean currents.",
    "They hung paper lanterns from the pear tree for their aunt's birthday.",
    "A beekeeper from the next village gave a talk about winter feeding.",
)


class ControlPool:
    """At most `size` sentences of a dataset, by document.

    A pair with no document may come from the same text as any other, so it lends no sentence
    and gets built-in ones.
    """

    def __init__(self, pairs: Iterable[Pair], size: int | None = _LARGEST_POOL) -> None:
        homes: dict[str, str | None] = {}
        for pair in pairs:
            for sentence in (pair.sentence1, pair.sentence2):
                # A sentence that two documents share is unrelated to neither.
                homes[sentence] = pair.doc if homes.get(sentence, pair.doc) == pair.doc else None
        documents = defaultdict(list)
        lent = [(text, doc) for text, doc in homes.items() if doc and any(map(str.isalnum, text))]
        for sentence, doc in sorted(lent, key=_hashed)[:size]:
            documents[doc].append(sentence)
        self._sentences: list[str] = []
        self._places: dict[str, range] = {}
        for doc, sentences in sorted(documents.items()):
            start = len(self._sentences)
            self._sentences += sorted(sentences)
            self._places[doc] = range(start, len(self._sentences))

    def pick(self, pair: Pair, side: int) -> tuple[str, ...]:
        """Stand-ins for sentence `side`. They depend on no model and on no order of the pairs."""
        pool, same_document = self._sentences, self._places.get(pair.doc or "", range(0))
        if not pair.doc or len(pool) - len(same_document) < _SMALLEST_POOL:
            pool, same_document = list(_BUILT_IN), range(0)
        picked: list[str] = []
        attempts = count()
        while len(picked) < CONTROLS:
            key = [pair.sentence1, pair.sentence2, side, next(attempts)]
            place = _hashed(key) % (len(pool) - len(same_document))
            sentence = pool[place if place < same_document.start else place + len(same_document)]
            if sentence not in (pair.sentence1, pair.sentence2, *picked):
                picked.append(sentence)
        return tuple(picked)


def _hashed(key: Sequence[object]) -> int:
    return int.from_bytes(hashlib.sha256(json.dumps(key).encode()).digest())


def with_sentence(pair: Pair, side: int, sentence: str) -> Pair:
    return replace(pair, sentence1=sentence) if side == 1 else replace(pair, sentence2=sentence)


def with_control_pairs(
    probed: Sequence[ProbedPair],
    pool: ControlPool,
    probe: Callable[[Sequence[Pair]], Sequence[ProbedPair]],
) -> list[ProbedPair]:
    """Probes some pairs again, with an unrelated sentence 2. A hash of their text picks them."""
    unrelated = {
        number: Pair(
            id=pair.id,
            sentence1=pair.sentence1,
            sentence2=pool.pick(pair, 2)[0],
            events=tuple(event for event in probed[number].events if event.side == 1),
        )
        for number, pair in enumerate(result.pair for result in probed)
        if probed[number].answers
        and _hashed([pair.sentence1, pair.sentence2]) % CONTROL_PAIRS_EVERY == 0
    }
    checked = list(probed)
    for number, control in zip(unrelated, probe(list(unrelated.values())), strict=True):
        if not control.refusal:
            links = (answer for answer in control.answers if answer.is_link(THRESHOLDS[0]))
            strongest = {a.relation: a.strength for a in sorted(links, key=lambda a: a.strength)}
            checked[number] = replace(probed[number], control_pair=strongest)
    return checked


def with_controls(
    probed: Sequence[ProbedPair],
    swapped: Sequence[Sequence[Mapping[str, Asked]]],
    ask: Callable[[Sequence[Asked]], Sequence[Reply | Verdict | Refusal]],
) -> list[ProbedPair]:
    """`swapped` has, by pair and answer, its question again by the sentence that stands in."""
    replies = iter(
        ask_groups(ask, [list(group.values()) for of_pair in swapped for group in of_pair])
    )

    def checked(answer: Answer, group: Mapping[str, Asked]) -> Answer:
        controls = tuple(
            Control(sentence=sentence, logit=reply.logit)
            for sentence, reply in zip(group, next(replies), strict=True)
            if not isinstance(reply, Refusal)
        )
        # Fewer controls would be another test, so the link stays "not checked".
        return replace(answer, controls=controls) if len(controls) == len(group) else answer

    return [
        replace(probed_pair, answers=tuple(map(checked, probed_pair.answers, of_pair)))
        for probed_pair, of_pair in zip(probed, swapped, strict=True)
    ]
