"""From a masked model's states to the log-odds of each relation, and that map's file."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.special import log_softmax, logsumexp

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.source import load_files
from disq_core.files.text import decode
from disq_core.models.contract import Filler, Filling, Rating, Refusal, TextPair
from disq_core.probes.open import cells
from disq_core.probes.open.gaps import CLASSES, WORDS, connective_scores, fill_gaps
from disq_core.probes.relations import RELATIONS
from disq_core.statistics.bootstrap import Floats

SHIPPED = Path(__file__).with_name("readouts")
NO_READOUT = "none"
_FORMAT = 2
_COLUMNS = {"related": 1, "reading": len(RELATIONS), "carrier": 1, "time": 1, "cells": len(CLASSES)}
# With nothing fitted, two texts count as unrelated unless the connectives together get this.
_LEAST_CHANCE = 0.02
# Outside its own corpus, `related` is too sure that a loosely joined pair has no relation at all.
_TEMPER, _LIFT = 0.5, 0.6


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """Linear heads on one pass through a masked model. A head that is missing adds nothing.

    `related` rates whether the two sentences are related and `reading` how, each on top of the
    connectives' log-probability times `trust`. `carrier` rates an event as the one that their
    relation rests on, and `time` places it in time. `cells` corrects the cells, after gold ones.
    `fingerprint` is the model's, and `seen` marks the pairs that it was fitted on.
    """

    model: str = ""
    fingerprint: str = ""
    fitted_on: str = ""
    seen: Collection[str] = field(default=frozenset(), repr=False)
    trust: float = 1.0
    heads: Mapping[str, Floats] = field(default_factory=dict, repr=False)

    def _head(self, name: str, inputs: Floats) -> Floats:
        if name not in self.heads:
            return np.zeros((*inputs.shape[:-1], _COLUMNS[name]))
        if inputs.shape[-1] != len(self.heads[name]):
            raise DisqError(f"The read-out's {name} weights are damaged. Fit it again.")
        return inputs @ self.heads[name]

    def related_logit(self, pair: TextPair, filling: Filling) -> float:
        connectives = self.trust * (logsumexp(filling.words) - np.log(_LEAST_CHANCE))
        return float(connectives + self._head("related", cells.sentence_features(pair, filling))[0])

    def reading_scores(self, pair: TextPair, filling: Filling) -> Floats:
        connectives = self.trust * connective_scores(filling.words)
        return np.asarray(connectives + self._head("reading", cells.gap_features(pair, filling)))

    def rate(self, pair: TextPair, filling: Filling) -> tuple[Floats, Floats]:
        """Each relation's log-odds against none: for the pair, and for each of its cells."""
        related, scores = self.related_logit(pair, filling), self.reading_scores(pair, filling)
        states = cells.event_states(pair, filling)
        clauses = map(cells.clause_features, (pair.first_clauses, pair.second_clauses), states)
        carriers = [self._head("carrier", side)[:, 0] for side in clauses]
        times = [self._head("time", side)[:, 0] for side in states]
        logits = cells.cell_logits(pair, related, scores, carriers, times)
        changes = self._head("cells", cells.cell_features(pair, filling))
        return _TEMPER * related + _LIFT + log_softmax(scores), cells.corrected(logits, changes)

    @cached_property
    def name(self) -> str | None:
        """For a run's provenance; None where nothing is fitted."""
        if not self.heads:
            return None
        return f"{self.fitted_on} ({hashlib.sha256(self.as_json().encode()).hexdigest()[:12]})"

    def as_json(self) -> str:
        head = {key: getattr(self, key) for key in ("model", "fingerprint", "fitted_on", "trust")}
        heads = {
            name: [[float(f"{weight:.6g}") for weight in row] for row in weights]
            for name, weights in self.heads.items()
        }
        body = {"classes": CLASSES, "words": WORDS, "seen": sorted(self.seen), "heads": heads}
        return json.dumps({"format": _FORMAT} | head | body, separators=(",", ":")) + "\n"


def pair_mark(pair: Pair) -> str:
    letters = "".join(filter(str.isalnum, pair.sentence1 + pair.sentence2)).casefold()
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


def read_readout(path: Path) -> Readout:
    if not path.is_file():
        raise DisqError(f"There is no read-out file {path}. `disq calibrate` writes one.")
    text = decode(load_files([path])[0])
    try:
        record = json.loads(text)
        layout = record["format"], record["classes"], record["words"]
        if layout != (_FORMAT, list(CLASSES), list(WORDS)):
            raise DisqError(f"{path} was fitted by another version of DISQ Studio. Fit it again.")
        heads = {name: np.array(rows, dtype=float) for name, rows in dict(record["heads"]).items()}
        trust = float(record["trust"])
        for name, weights in heads.items():
            if weights.shape[1:] != (_COLUMNS[name],) or not np.isfinite(weights * trust).all():
                raise ValueError
        names = {key: str(record[key]) for key in ("model", "fingerprint", "fitted_on")}
        return Readout(**names, seen=frozenset(record["seen"]), trust=trust, heads=heads)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise DisqError(f"{path} is not a read-out as `disq calibrate` writes it.") from error


@cache
def _shipped() -> dict[str, Readout]:
    return {found.fingerprint: found for found in map(read_readout, SHIPPED.glob("*.json"))}


def readout_for(model: Filler, given: Readout | None = None) -> Readout:
    """`given`; else the one that ships for these weights; else an unfitted one."""
    if given is None:
        return _shipped().get(model.fingerprint, Readout())
    if given.fingerprint != model.fingerprint:
        raise DisqError(
            f"This read-out was fitted on the weights of {given.model}, and those of "
            f"{model.info.name} differ. Fit one for it with `disq calibrate`."
        )
    return given


class RelationRater:
    """A masked model with its read-out."""

    def __init__(self, model: Filler, readout: Readout) -> None:
        self.info, self.seen = replace(model.info, readout=readout.name), readout.seen
        self._model, self._readout = model, readout

    def rate(self, texts: Sequence[TextPair]) -> list[Rating | Refusal]:
        def rated(pair: TextPair, filling: Filling | Refusal) -> Rating | Refusal:
            if isinstance(filling, Refusal):
                return filling
            whole, each = self._readout.rate(pair, filling)
            return Rating(pair=whole.round(3).tolist(), cells=each.round(3).tolist())

        return list(map(rated, texts, fill_gaps(self._model, texts)))
