"""What a model makes of a whole pair, set against what people or the gold sense say.

An outcome keeps that in a few bytes: enough to count, filter and slice the pairs.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import votes_or_gold
from disq_core.probes.answers import ProbedPair
from disq_core.probes.relations import NONE, RELATIONS, is_undirected, voted_relation

RIGHT, WRONG, REVERSED = "right", "wrong", "reversed"
"""A reversed reading is a wrong one that has the converse of a most-voted relation."""
OTHER, UNDECIDED = "other", "undecided"
"""People chose a sense that has no relation; the model has several relations level at the top."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """`chances` has a probability for each relation asked, from sentence 1 to 2, and may have none.

    `votes` are as `relation_votes` gives them, and `gold` is the relation of the pair's sense.
    """

    chances: Mapping[str, float]
    votes: Counter[str]
    gold: str | None = None

    @cached_property
    def top(self) -> str:
        first, *others = top_relations(self.chances)
        return UNDECIDED if others else first

    @property
    def confidence(self) -> float:
        return self.chances.get(self.top, 0.0)

    @cached_property
    def chosen(self) -> list[str]:
        """The most-voted: several where they tie."""
        return highest(self.votes) if self.votes else []

    @cached_property
    def people(self) -> str | None:
        """One of `chosen`. A tie goes to the model's relation, its converse, then the sense."""
        converse = RELATIONS[self.top].converse if self.top in RELATIONS else None
        ranked = (self.top, converse, self.gold, *RELATIONS)
        return next((r for r in ranked if r in self.chosen), OTHER if self.chosen else None)

    @property
    def outcome(self) -> str | None:
        if self.people is None:
            return None
        if self.people == self.top:
            return RIGHT
        turned = self.top in RELATIONS and RELATIONS[self.top].converse == self.people
        return REVERSED if turned else WRONG

    @property
    def unasked(self) -> bool:
        """Whether no answer could have been right."""
        return bool(self.chosen) and self.chances.keys().isdisjoint(self.chosen)


def top_relations(chances: Mapping[str, float]) -> list[str]:
    """The likeliest other than none; several where they tie."""
    return highest({name: chance for name, chance in chances.items() if name != NONE})


def highest(amounts: Mapping[str, float]) -> list[str]:
    most = max(amounts.values())
    return [name for name, amount in amounts.items() if amount == most]


def relation_votes(pair: Pair) -> Counter[str]:
    """A sense that has no relation stands for itself, in brackets.

    There are none where a most-voted sense does not say which relation is right.
    """
    given = votes_or_gold(pair)
    if given and any(map(is_undirected, highest(given))):
        return Counter()
    votes: Counter[str] = Counter()
    for sense, count in given.items():
        as_named = sense.lower() if sense.lower() in RELATIONS else f"({sense})"
        votes[voted_relation(sense) or as_named] += count
    return votes


Outcomes = NDArray[np.void]
Mask = NDArray[np.bool_]
Confusion = Mapping[str, Mapping[str, int]]
"""Pairs by people's relation, then by the model's."""

OUTCOME = np.dtype(
    [
        ("asked", "?"),
        ("top", "i1"),
        ("people", "i1"),
        ("unasked", "?"),
        ("tied", "?"),
        ("held_back", "?"),
        ("consensus", "u1"),
        ("confidence", "<f4"),
        ("words", "<u4"),
    ]
)
"""`top` and `people` are places in `NAMES`, or -1. `consensus` is the percentage of the votes that
the most-voted relation has, rounded down; 0 with fewer than two votes. A pair that is `held_back`
is listed as right or wrong, but enters no figure of the reading."""
NAMES = (*RELATIONS, OTHER, UNDECIDED)
_CODES: dict[str | None, int] = {name: code for code, name in enumerate(NAMES)} | {None: -1}
_CONVERSES = np.array([*(_CODES[r.converse] for r in RELATIONS.values()), -2, -2, -2])


def outcome_row(probed: ProbedPair, reading: Reading | None) -> tuple[object, ...]:
    """With the fields of `OUTCOME`."""
    pair, votes = probed.pair, relation_votes(probed.pair)
    return (
        bool(probed.answers),
        _CODES[reading.top if reading else None],
        _CODES[reading.people if reading else None],
        reading is not None and reading.unasked,
        reading is not None and len(reading.chosen) > 1,
        probed.fitted,
        100 * max(votes.values()) // votes.total() if votes.total() > 1 else 0,
        reading.confidence if reading else 0,
        len(pair.sentence1.split()) + len(pair.sentence2.split()),
    )


def judged(outcomes: Outcomes) -> Mask:
    """Those that have a right and a wrong."""
    return outcomes["people"] >= 0


def scored(outcomes: Outcomes) -> Mask:
    """Those that enter the figures of the reading."""
    return judged(outcomes) & ~outcomes["held_back"]


def having(outcomes: Outcomes, outcome: str) -> Mask:
    """The wrong ones include the reversed."""
    top, people = outcomes["top"], outcomes["people"]
    if outcome == RIGHT:
        return judged(outcomes) & (top == people)
    wrong = judged(outcomes) & (top != people)
    return wrong if outcome == WRONG else wrong & (top == _CONVERSES[people])


def in_cell(outcomes: Outcomes, people: str, top: str) -> Mask:
    """One cell of the confusion. A name that is no relation's has no pairs."""
    in_row = scored(outcomes) & (outcomes["people"] == _CODES.get(people, -2))
    return np.asarray(in_row & (outcomes["top"] == _CODES.get(top, -2)))


def confusion(outcomes: Outcomes) -> Confusion:
    kept, size = outcomes[scored(outcomes)], len(NAMES)
    cells = np.bincount(kept["people"].astype(int) * size + kept["top"], minlength=size * size)
    return {
        people: {top: count for top, count in zip(NAMES, row, strict=True) if count}
        for people, row in zip(NAMES, cells.reshape(size, size).tolist(), strict=True)
        if any(row)
    }


def mistakes(counts: Confusion) -> list[tuple[str, str, int]]:
    """People's relation, the model's and their pairs, the commonest first."""
    wrong = [(a, b, n) for a, row in counts.items() for b, n in row.items() if a != b]
    return sorted(wrong, key=lambda mistake: -mistake[2])
