"""Which pairs a model read rightly, in a few bytes each: enough to count, filter and slice them."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from disq_core.probes.answers import ProbedPair
from disq_core.probes.readings import OTHER, RIGHT, UNDECIDED, WRONG, Reading, relation_votes
from disq_core.probes.relations import RELATIONS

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
