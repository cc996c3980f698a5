"""Seeded samples in which every unit's chance of being drawn is known exactly."""

import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from disq_core.corpus.pair import other_side
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.studies.items import Item

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class SharedPairs:
    """The first stage of a sample from runs: their answers, by name, on the drawn pairs."""

    answers: Mapping[str, Sequence[ProbedPair]]
    chance: float


def draw_simple(units: Sequence[T], size: int | None, seed: int) -> tuple[list[T], float]:
    """`size` units (or all) in random order, and each one's chance."""
    size = len(units) if size is None else min(size, len(units))
    return random.Random(seed).sample(units, size), size / max(1, len(units))


def draw_spread(
    measures: Sequence[float],
    strata: Sequence[Hashable],
    pairs: Sequence[Hashable],
    size: int,
    shuffler: random.Random,
) -> dict[int, float]:
    """Index and chance of `size` units, drawn in proportion to their measures.

    This is systematic sampling (Madow 1949) over the strata, and the pairs in each, in random
    order. So each gets its due to within one unit, and no unit has a chance of zero.
    """
    size = min(size, len(measures))
    if size == 0:
        return {}
    measure, chances = np.array(measures), np.ones(len(measures))
    certain = np.zeros(len(measures), dtype=bool)
    while not certain.all():
        rest = ~certain
        chances[rest] = measure[rest] * (size - certain.sum()) / measure[rest].sum()
        if (chances[rest] < 1 - 1e-9).all():
            break
        certain |= chances >= 1 - 1e-9
        chances[certain] = 1
    place = {stratum: shuffler.random() for stratum in dict.fromkeys(strata)}
    pair_place = {pair: shuffler.random() for pair in dict.fromkeys(pairs)}
    order = sorted(
        np.flatnonzero(~certain).tolist(),
        key=lambda i: (place[strata[i]], pair_place[pairs[i]], shuffler.random()),
    )
    points = shuffler.random() + np.arange(size - certain.sum())
    hits = np.searchsorted(np.cumsum(chances[order]), points, side="right")
    drawn = [*np.flatnonzero(certain), *(order[min(hit, len(order) - 1)] for hit in hits)]
    return {int(index): float(chances[index]) for index in drawn}


def answer_item(probed: ProbedPair, answer: Answer, keys: Counter[str]) -> Item:
    """With no origins yet. It takes the next number that `keys` has for its question."""
    pair = probed.pair
    key = f"{pair.id}/{answer.source}/{answer.relation}"
    keys[key] += 1
    cell = probed.gold_cell(answer)
    return Item(
        key=f"{key}/{keys[key]}",
        shown=shown_answer(probed, answer),
        hidden={
            "pair": pair.id,
            "sense": pair.sense,
            "origins": [],
            "cell": cell and cell.record(),
        },
        units=({"documents": pair.doc} if pair.doc else {}) | {"pairs": pair.id},
    )


def shown_answer(probed: ProbedPair, answer: Answer) -> dict[str, Any]:
    """What a rater sees of an answer. Its item's key begins with the pair's id and a slash.

    An answer in the words of the text has their capitals, which would else tell the models apart.
    """
    side = other_side(probed.event(answer.source).side)
    marked = probed.pair.sentence(side)[answer.start or 0 : answer.end or 0]
    return {
        "sentence1": probed.pair.sentence1,
        "sentence2": probed.pair.sentence2,
        "question": answer.question,
        "answer": marked if marked.casefold() == answer.text.casefold() else answer.text,
        "side": side,
        "start": answer.start,
        "end": answer.end,
    }


def shows(item: Item, probed: ProbedPair, answer: Answer) -> bool:
    """Whether the item is this answer, in whichever capitals it was stored."""
    shown = shown_answer(probed, answer)
    same_words = shown["answer"].casefold() == item.shown["answer"].casefold()
    return same_words and {**item.shown, "answer": shown["answer"]} == shown
