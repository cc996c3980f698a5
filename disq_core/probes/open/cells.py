"""What a read-out's heads take from a pass, and how their scores make each cell's log-odds."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

from disq_core.models.contract import Clause, Filling, TextPair
from disq_core.probes.relations import LINKING, PLACES, RELATIONS
from disq_core.statistics.bootstrap import Floats

LINKS = [PLACES[name] for name in LINKING]
"""The places of the relations that can link, among all."""
_AFTER, _BEFORE, _RESULT, _REASON = map(PLACES.__getitem__, ("after", "before", "result", "reason"))

# The chances at which a cell's relation is level with none: of one relation among 16 in one cell
# among many, and of one order in time out of two.
_LEAST_CARRIED, _LEAST_ORDERED = 0.14, 0.75
# GUM calls almost any elaboration a detail, which the question does not mean, so it needs more.
_LOOSE, _LEAST_LOOSE = np.isin(list(RELATIONS), ["detail", "summary"]), 0.4
# A model reads two sentences less well when they are swapped, and often turns a cause round.
_BACKWARDS_DOUBT = 2.3
# What a level of depth costs an event as the carrier of the pair's relation, before any fit.
DEPTH_COST = 1.0
# How far the pair's reading leans the order of each cell.
_LEAN = 0.3
# The log-odds that events happen in the order of their sentences, before any evidence.
_TOLD_IN_ORDER = 0.5
# What an order in time loses, in log-odds, where an event is a state or a habit.
_TIMELESS_COST = 3.0


def gap_features(pair: TextPair, filling: Filling) -> Floats:
    """The gap's state, its connectives' log-probabilities, the direction, and a constant."""
    return np.concatenate([filling.state, filling.words, [pair.backwards, 1]], dtype=float)


def sentence_features(pair: TextPair, filling: Filling) -> Floats:
    """The second sentence's state and its likeness to the first's, and then the gap's features."""
    first, second = filling.marked[:2]
    likeness = first @ second / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-9)
    return np.insert(np.r_[second, gap_features(pair, filling)], -2, likeness)


def event_states(pair: TextPair, filling: Filling) -> list[Floats]:
    """Of the first sentence's predicates, and of the second's."""
    return np.split(filling.marked[2:].astype(float), [len(pair.first_clauses)])


def clause_features(clauses: Sequence[Clause], states: Floats) -> Floats:
    """Each one's state, depth and length, and whether it is a main clause and the first."""
    rows = [[c.depth, np.log(c.length), c.depth == 0, n == 0] for n, c in enumerate(clauses)]
    features = np.column_stack([states, rows])
    return np.asarray(features - features.mean(axis=0))


def cell_features(pair: TextPair, filling: Filling) -> Floats:
    """By row and column: the states of the two events, the direction, and a constant."""
    rows, columns = event_states(pair, filling)
    return np.array([[np.r_[row, column, pair.backwards, 1] for column in columns] for row in rows])


def cell_logits(
    pair: TextPair,
    related: float,
    reading: Floats,
    carriers: Sequence[Floats],
    times: Sequence[Floats],
) -> Floats:
    """Log-odds against none, by row, column and relation.

    A cell has two ways to a relation: it carries the pair's, or its events have an order in time.
    """
    chances, sides = expit(related) * softmax(reading), (pair.first_clauses, pair.second_clauses)
    carrying = [
        softmax(scores - DEPTH_COST * np.array([clause.depth for clause in clauses]))
        for scores, clauses in zip(carriers, sides, strict=True)
    ]
    least = np.where(_LOOSE, _LEAST_LOOSE, _LEAST_CARRIED)
    least *= _BACKWARDS_DOUBT if pair.backwards else 1
    logits = _against(np.outer(*carrying)[..., None] * chances, least)
    lean = logsumexp(reading[[_AFTER, _RESULT]]) - logsumexp(reading[[_BEFORE, _REASON]])
    later = times[1][None, :] - times[0][:, None] + _LEAN * lean
    later += -_TOLD_IN_ORDER if pair.backwards else _TOLD_IN_ORDER
    episodic = [[row.episodic and column.episodic for column in sides[1]] for row in sides[0]]
    for relation, odds in ((_AFTER, later), (_BEFORE, -later)):
        ordered = _against(expit(related) * expit(odds), _LEAST_ORDERED)
        ordered -= np.where(episodic, 0, _TIMELESS_COST)
        logits[..., relation] = np.logaddexp(logits[..., relation], ordered)
    return logits


def _against(chances: Floats, least: Floats | float) -> Floats:
    return np.asarray(logit(np.clip(chances, 1e-9, 1 - 1e-9)) - logit(least))


def corrected(logits: Floats, changes: Floats) -> Floats:
    """The relations' `changes` share out the odds that they have together; none's alters those."""
    moved = logits + changes[..., :-1]
    gained = logsumexp(moved[..., LINKS], axis=-1) - logsumexp(logits[..., LINKS], axis=-1)
    return np.asarray(moved - (gained + changes[..., -1])[..., None])
