"""Fitting a masked model's read-out on labelled pairs, and telling how well it does on others."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from disq_core.corpus.cells import gold_cells
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.models.contract import Filler, Filling, Gap, Refusal
from disq_core.probes.answers import ProbedPair
from disq_core.probes.controls import ControlPool
from disq_core.probes.open.fitting import credited, examples_of, fit_cells, fit_reading
from disq_core.probes.open.masked_asking import probe_masked
from disq_core.probes.open.readout import Readout, RelationRater, readout_for
from disq_core.probes.readings import relation_votes
from disq_core.probes.relations import RELATIONS
from disq_core.report.table import counted

FOLDS = 5
LEAST_PAIRS, MOST_PAIRS = 20, 10_000
_STEP = 64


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
