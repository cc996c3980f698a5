"""Fitting a masked model's read-out on labelled pairs, and telling how well it does on others.

Its heads are logistic regressions that keep to their start where data are few.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from disq_core.corpus.cells import GoldCell, gold_by_place, gold_cells, gold_holds
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import find_events
from disq_core.models.contract import Filler, Filling, Gap, Refusal, TextPair
from disq_core.probes.answers import ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.cells import LINKS, cell_features, gap_features, sentence_features
from disq_core.probes.open.gaps import CLASSES, fill_gaps, text_pair
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.readout import Readout, RelationRater, pair_mark, readout_for
from disq_core.probes.readings import relation_votes
from disq_core.probes.relations import LINKING, NONE, RELATIONS
from disq_core.report.table import counted
from disq_core.statistics.bootstrap import Floats

FOLDS = 5
LEAST_PAIRS, MOST_PAIRS = 20, 10_000
_STEP = 64
# The penalty on the squared weights of standardised features, and how much less on free ones.
_PENALTY, _FREER = 1000.0, 30.0
# How far rare classes are weighted up: at 1, every class would weigh the same.
_BALANCE = 0.3
# How much of the connectives' own log-probability a first fit keeps.
_TRUST = 0.4
# A user's pairs are far more often related than the examples, a third of which are not.
_RELATED_PRIOR = 1.4


class CachedFiller:
    """A masked model that reads no gap twice, and tells how many it has read of those asked."""

    def __init__(self, model: Filler, on_step: Callable[[int, int], None]) -> None:
        self.info, self.fingerprint = model.info, model.fingerprint
        self._model, self._on_step = model, on_step
        self._known: dict[Gap, Filling | Refusal] = {}

    def fill(self, gaps: Sequence[Gap], words: Sequence[str]) -> list[Filling | Refusal]:
        new = [gap for gap in dict.fromkeys(gaps) if gap not in self._known]
        total = len(self._known) + len(new)
        for start in range(0, len(new), _STEP):
            step = new[start : start + _STEP]
            self._known.update(zip(step, self._model.fill(step, words), strict=True))
            self._on_step(len(self._known), total)
        return [self._known[gap] for gap in gaps]


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """In `held_out`, a read-out that was fitted without its document has answered each pair."""

    readout: Readout
    held_out: list[ProbedPair]
    before: list[ProbedPair]
    folds: int
    warnings: list[str]


def _is_voted(pair: Pair) -> bool:
    return not RELATIONS.keys().isdisjoint(relation_votes(pair))


def labelled_pairs(name: str, pairs: Sequence[Pair]) -> list[Pair]:
    """Those to fit on. Says before a model is loaded what is wrong with them."""
    found = [pair for pair in pairs if _is_voted(pair) or gold_cells(pair)]
    if not LEAST_PAIRS <= len(found) <= MOST_PAIRS:
        raise DisqError(
            f"A read-out is fitted on {LEAST_PAIRS} to {MOST_PAIRS:,} pairs with gold cells, votes "
            f"or a PDTB-3 sense that has a relation, and {name} has {len(found):,}."
        )
    if not all(pair.doc for pair in found) or len({pair.doc for pair in found}) < 2:
        raise DisqError(
            f"The figures are cross-validated by document, so the pairs of {name} must each name "
            "theirs, and come from two or more. Import them with a column `doc`."
        )
    return found


def fit_readout(model: Filler, pairs: Sequence[Pair], pool: ControlPool, start: Readout) -> Readout:
    """The reading on votes and senses, and then the cells on gold cells."""
    if voted := list(filter(_is_voted, pairs)):
        start = fit_reading(model, examples_of(voted, pool), start)
    if with_cells := list(filter(gold_cells, pairs)):
        start = fit_cells(model, with_cells, start)
    return start


def calibrate(model: Filler, name: str, pairs: Sequence[Pair], seed: int = 0) -> Calibration:
    """`model` is asked the same gaps for each fold, so it had better be a `CachedFiller`."""
    start, docs = readout_for(model), sorted({pair.doc or "" for pair in pairs})
    random.Random(seed).shuffle(docs)
    before = probe_masked(pairs, RelationRater(model, start), controls=None)
    held_out: dict[str, ProbedPair] = {}
    pool, folds = ControlPool(pairs, size=None), min(FOLDS, len(docs))
    whole = fit_readout(model, pairs, pool, start)
    if whole is start:
        raise DisqError(f"No gold cell of {name} has the predicate of an event in both its spans.")
    for fold in range(folds):
        apart = set(docs[fold::FOLDS])
        rest = [pair for pair in pairs if pair.doc not in apart]
        fitted = fit_readout(model, rest, pool, start)
        tested = [pair for pair in pairs if pair.doc in apart]
        tried = probe_masked(tested, RelationRater(model, fitted), controls=None)
        held_out |= {probed.pair.id: probed for probed in tried}
    warnings = []
    if seen := sum(probed.fitted for probed in before):
        warnings.append(
            f"It starts from the read-out that ships, which was fitted on {counted(seen, 'pair')} "
            "of these. The figures leave those out."
        )
    return Calibration(
        readout=credited(whole, f"{counted(len(pairs), 'pair')} of {name}", pairs),
        held_out=[held_out[pair.id] for pair in pairs],
        before=before,
        folds=folds,
        warnings=warnings,
    )


def regress(
    inputs: Floats, offset: ArrayLike, wanted: Floats, *, free: int, penalty: float = _PENALTY
) -> Floats:
    """The weights of a multinomial logistic regression, which add to the scores `offset`.

    `wanted` has the classes' weights in each example. The last input is a constant, and the last
    `free` ones, which include it, are hardly penalised.
    """
    mean, spread = inputs.mean(axis=0), inputs.std(axis=0)
    scale = 1 / np.where(spread > 1e-6, spread, 1)
    mean[-1] = 0
    scale[-free:] *= _FREER
    standard, masses = (inputs - mean) * scale, wanted.sum(axis=1, keepdims=True)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(len(mean), -1)
        chances = special.log_softmax(standard @ weights + offset, axis=1)
        slope = standard.T @ (np.exp(chances) * masses - wanted) + penalty * weights
        return penalty / 2 * flat @ flat - (wanted * chances).sum(), slope.ravel()

    zero = np.zeros(len(mean) * wanted.shape[1])
    best = optimize.minimize(loss, zero, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    weights: Floats = best.reshape(len(mean), -1) * scale[:, None]
    weights[-1] -= mean @ weights
    return weights


def yes_or_no(
    inputs: Floats, offset: Floats, yes: Floats, no: Floats, *, free: int, penalty: float = _PENALTY
) -> Floats:
    """As `regress`, for one column of weights: those of the log-odds of yes."""
    offsets = np.column_stack([offset, np.zeros(len(inputs))])
    weights = regress(inputs, offsets, np.column_stack([yes, no]), free=free, penalty=penalty)
    return weights[:, :1] - weights[:, 1:]


def taken(model: Filler, texts: Sequence[TextPair]) -> Iterator[tuple[int, Filling]]:
    """The fillings of the texts that are not too long, with their places."""
    fillings = fill_gaps(model, texts)
    if all(isinstance(filling, Refusal) for filling in fillings):
        raise DisqError(f"{model.info.name} could take none of these pairs: they are too long.")
    return ((n, filling) for n, filling in enumerate(fillings) if isinstance(filling, Filling))


def with_head(readout: Readout, model: Filler, name: str, change: Floats) -> Readout:
    heads = {**readout.heads, name: readout.heads.get(name, 0) + change}
    return replace(readout, model=model.info.name, fingerprint=model.fingerprint, heads=heads)


def credited(readout: Readout, source: str, pairs: Sequence[Pair]) -> Readout:
    """Named after what it was fitted on, and after what its start was."""
    names = ", then ".join(filter(None, [readout.fitted_on, source]))
    return replace(readout, fitted_on=names, seen={*readout.seen, *map(pair_mark, pairs)})


class Example(NamedTuple):
    """`shares` has the classes' shares of the pair's votes, and `weight` is how much it counts."""

    texts: TextPair
    shares: dict[str, float]
    weight: float = 1.0


def examples_of(pairs: Sequence[Pair], pool: ControlPool | None) -> list[Example]:
    """Each pair in text order; swapped, with the converse; and beside a sentence of `pool`."""
    found = []
    for pair in pairs:
        votes = relation_votes(pair)
        if shares := {name: votes[name] / votes.total() for name in RELATIONS if votes[name]}:
            turned = {RELATIONS[name].converse: share for name, share in shares.items()}
            found.append(Example(text_pair(pair), shares))
            found.append(Example(text_pair(pair, backwards=True), turned))
        if pool:
            dice, texts = random.Random(pair_mark(pair)), text_pair(pair)
            first, second = pool.pick(pair, 1)[0], pool.pick(pair, 2)[0]
            apart = dice.choice([replace(texts, first=first), replace(texts, second=second)])
            found.append(Example(replace(apart, backwards=dice.random() < 0.5), {NONE: 1.0}))
    return found


def fit_reading(model: Filler, examples: Sequence[Example], start: Readout) -> Readout:
    """Learns whether two sentences are related, and from the related ones how."""
    is_first = "reading" not in start.heads
    start = replace(start, trust=_TRUST) if is_first else start
    filled = [(examples[n], filling) for n, filling in taken(model, [e.texts for e in examples])]
    wanted = np.array([[e.weight * e.shares.get(c, 0) for c in CLASSES] for e, _ in filled])
    wanted, unrelated = wanted[:, :-1], wanted[:, -1]

    prior = 0 if is_first else _RELATED_PRIOR
    offset = np.array([start.related_logit(e.texts, filling) - prior for e, filling in filled])
    inputs = np.array([sentence_features(e.texts, filling) for e, filling in filled])
    related = yes_or_no(inputs, offset, wanted.sum(axis=1), unrelated, free=3, penalty=400)
    related[-1] += _RELATED_PRIOR - prior

    balanced = wanted * (wanted.sum(axis=0) + 5) ** -_BALANCE
    offset = np.array([start.reading_scores(e.texts, filling) for e, filling in filled])
    inputs = np.array([gap_features(e.texts, filling) for e, filling in filled])
    reading = regress(inputs, offset, balanced * wanted.sum() / balanced.sum(), free=2)
    return with_head(with_head(start, model, "related", related), model, "reading", reading)


def _cell_shares(cells: Sequence[GoldCell], logits: Floats) -> Floats:
    """Of each linking relation, and last of none. `logits` are the start's, against none.

    Where the gold only denies relations, the others share the cell as the start would have it.
    """
    verdicts = [gold_holds(cells, name) for name in (*LINKING, NONE)]
    if any(verdicts):
        return np.array([verdict is True for verdict in verdicts]) / verdicts.count(True)
    chances = special.softmax(np.r_[logits, 0]) * [verdict is None for verdict in verdicts]
    return np.asarray(chances / max(chances.sum(), 1e-300))


def _cell_examples(
    model: Filler, pairs: Sequence[Pair], start: Readout
) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Each place with gold, both ways round: its features, its logits, and its classes' weights."""
    asked = [
        (pair, found.events, text_pair(pair, found.events, backwards=backwards))
        for pair, found in zip(pairs, find_events(pairs), strict=True)
        for backwards in (False, True)
    ]
    for number, filling in taken(model, [texts for *_, texts in asked]):
        pair, events, texts = asked[number]
        inputs, logits = cell_features(texts, filling), start.rate(texts, filling)[1]
        sides = ([event.id for event in events if event.side == side] for side in (1, 2))
        index = {name: n for names in sides for n, name in enumerate(names)}
        for (source, target), cells in gold_by_place(pair, events).items():
            # A span that stands for several events shares its weight among them.
            weight = sum(1 / len(cell.places(events)) for cell in cells) / len(cells)
            if texts.backwards:
                source, target, cells = target, source, list(map(_turned, cells))
            at = index[source], index[target]
            yield inputs[at], logits[at][LINKS], weight * _cell_shares(cells, logits[at][LINKS])


def _turned(cell: GoldCell) -> GoldCell:
    return (
        cell if cell.relation == NONE else cell._replace(relation=RELATIONS[cell.relation].converse)
    )


def fit_cells(model: Filler, pairs: Sequence[Pair], start: Readout) -> Readout:
    """Learns which relation a cell has and, only from gold that denies some, whether it has one."""
    examples = list(_cell_examples(model, pairs, start))
    if not examples:
        return start
    inputs, logits, shares = map(np.array, zip(*examples, strict=True))
    wanted, unlinked = shares[:, :-1], shares[:, -1]
    change = np.zeros((inputs.shape[1], len(CLASSES)))
    change[:, LINKS] = regress(inputs, logits, wanted, free=2)
    if unlinked.any():
        offset = special.logsumexp(logits, axis=1)
        change[:, -1:] = -yes_or_no(inputs, offset, wanted.sum(axis=1), unlinked, free=2)
    return with_head(start, model, "cells", change)
