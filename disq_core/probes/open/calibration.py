"""Fitting a masked model's read-out on labelled pairs, and telling how well it does on others."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.contract import Filler, Filling, Gap, Refusal
from disq_core.probes.answers import ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.gaps import CLASSES, Texts, fill_gaps
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.readout import Readout, RelationRater, features, pair_mark, readout_for
from disq_core.probes.readings import relation_votes
from disq_core.probes.relations import NONE, RELATIONS
from disq_core.report.table import counted

FOLDS = 5
LEAST_PAIRS, MOST_PAIRS = 20, 10_000
# The penalty on the squared weights of standardised features, and how much less on the last two.
_PENALTY, _FREER = 1000.0, 30.0
# How far rare classes are weighted up: at 1, every class would weigh the same.
_BALANCE = 0.4
# How much of the connectives' own log-probability a first fit keeps.
_TRUST = 0.5
# A user's pairs are far more often related than the examples, a third of which are not.
_NONE_PRIOR = -1.0
_STEP = 64


class Example(NamedTuple):
    """`shares` has the classes' shares of the pair's votes, and `weight` is how much it counts."""

    texts: Texts
    backwards: bool
    shares: dict[str, float]
    weight: float = 1.0


def examples_of(pairs: Sequence[Pair], pool: ControlPool | None) -> list[Example]:
    """Each pair in text order; swapped, with the converse; and beside a sentence of `pool`."""
    found = []
    for pair in pairs:
        votes, texts = relation_votes(pair), (pair.sentence1, pair.sentence2)
        if shares := {name: votes[name] / votes.total() for name in RELATIONS if votes[name]}:
            turned = {RELATIONS[name].converse: share for name, share in shares.items()}
            found += [Example(texts, False, shares), Example(texts[::-1], True, turned)]
        if pool:
            dice = random.Random(pair_mark(pair))
            apart = ((pool.pick(pair, 1)[0], texts[1]), (texts[0], pool.pick(pair, 2)[0]))
            found.append(Example(dice.choice(apart), dice.random() < 0.5, {NONE: 1.0}))
    return found


def fit_readout(model: Filler, examples: Sequence[Example], start: Readout) -> Readout:
    """Multinomial logistic regression, which keeps to `start` where the examples are few."""
    filled = fill_gaps(model, (example.texts for example in examples))
    taken = [(e, one) for e in examples if isinstance(one := filled[e.texts], Filling)]
    if not taken:
        raise DisqError(f"{model.info.name} could take none of these pairs: they are too long.")
    fillings, backwards = [one for _, one in taken], [example.backwards for example, _ in taken]
    wanted = np.array([[e.weight * e.shares.get(c, 0) for c in CLASSES] for e, _ in taken])
    total, sizes = wanted.sum(), wanted.sum(axis=0) + 5
    wanted *= sizes**-_BALANCE
    wanted *= total / wanted.sum()
    start = replace(start, trust=_TRUST) if start.weights is None else start
    offset, raw = start.scores(fillings, backwards), features(fillings, backwards)
    offset[:, -1] -= 0 if start.weights is None else _NONE_PRIOR
    mean, scale = raw.mean(axis=0), 1 / np.maximum(raw.std(axis=0), 1e-6)
    mean[-1], scale[-2:] = 0, _FREER
    inputs, masses = (raw - mean) * scale, wanted.sum(axis=1, keepdims=True)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(CLASSES))
        chances = special.log_softmax(offset + inputs @ weights, axis=1)
        slope = inputs.T @ (np.exp(chances) * masses - wanted) + _PENALTY * weights
        return _PENALTY / 2 * flat @ flat - (wanted * chances).sum(), slope.ravel()

    zero = np.zeros(inputs.shape[1] * len(CLASSES))
    best = optimize.minimize(loss, zero, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    weights = best.reshape(-1, len(CLASSES)) * scale[:, None]
    weights[-1] -= mean @ weights
    if start.weights is None:
        weights[-1, -1] += _NONE_PRIOR
    else:
        weights += start.weights
    return replace(start, model=model.info.name, fingerprint=model.fingerprint, weights=weights)


def credited(readout: Readout, source: str, pairs: Sequence[Pair]) -> Readout:
    """Named after what it was fitted on, and after what its start was."""
    names = ", then ".join(filter(None, [readout.fitted_on, source]))
    return replace(readout, fitted_on=names, seen={*readout.seen, *map(pair_mark, pairs)})


class Remembering:
    """A masked model that reads no gap twice, and tells how many it has read of those asked."""

    def __init__(self, model: Filler, on_step: Callable[[int, int], None]) -> None:
        self.info, self.fingerprint = model.info, model.fingerprint
        self._model, self._on_step = model, on_step
        self._known: dict[Gap, Filling | Refusal] = {}

    def fill(self, gaps: Sequence[Gap], words: Sequence[str]) -> list[Filling | Refusal]:
        new = [gap for gap in dict.fromkeys(gaps) if gap not in self._known]
        total = len(self._known) + len(new)
        for start in range(0, len(new), _STEP):
            some = new[start : start + _STEP]
            self._known.update(zip(some, self._model.fill(some, words), strict=True))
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


def labelled_pairs(name: str, pairs: Sequence[Pair]) -> list[Pair]:
    """Those to fit on. Says before a model is loaded what is wrong with them."""
    found = [pair for pair in pairs if not RELATIONS.keys().isdisjoint(relation_votes(pair))]
    if not LEAST_PAIRS <= len(found) <= MOST_PAIRS:
        raise DisqError(
            f"A read-out is fitted on {LEAST_PAIRS} to {MOST_PAIRS:,} pairs with votes or a PDTB-3 "
            f"sense that has a relation, and {name} has {len(found):,}."
        )
    if not all(pair.doc for pair in found) or len({pair.doc for pair in found}) < 2:
        raise DisqError(
            f"The figures are cross-validated by document, so the pairs of {name} must each name "
            "theirs, and come from two or more. Import them with a column `doc`."
        )
    return found


def calibrate(model: Filler, name: str, pairs: Sequence[Pair], seed: int = 0) -> Calibration:
    """`model` is asked the same gaps for each fold, so it had better be `Remembering`."""
    start, docs = readout_for(model), sorted({pair.doc or "" for pair in pairs})
    random.Random(seed).shuffle(docs)
    before = probe_masked(pairs, RelationRater(model, start), controls=None)
    held_out: dict[str, ProbedPair] = {}
    pool, folds = ControlPool(pairs), min(FOLDS, len(docs))
    whole = fit_readout(model, examples_of(pairs, pool), start)
    for fold in range(folds):
        apart = set(docs[fold::FOLDS])
        rest = [pair for pair in pairs if pair.doc not in apart]
        fitted = fit_readout(model, examples_of(rest, pool), start)
        own = [pair for pair in pairs if pair.doc in apart]
        tried = probe_masked(own, RelationRater(model, fitted), controls=None)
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
