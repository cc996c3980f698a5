"""From a masked model's state at a gap to the log-odds of each relation, and that map's file."""

import hashlib
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.source import load_files
from disq_core.files.text import decode
from disq_core.models.contract import Filler, Filling, Rating, Refusal, TextPair
from disq_core.probes.open.gaps import CLASSES, WORDS, connective_scores, fill_gaps
from disq_core.statistics.bootstrap import Floats

SHIPPED = Path(__file__).with_name("readout-roberta-base.json")
_FORMAT = 1


@dataclass(frozen=True, kw_only=True, eq=False)
class Readout:
    """A class's score is its connectives' log-probability, times `trust`, plus a linear term.

    `weights` has a row for each of `features` and a column for each of `CLASSES`; without them
    nothing is fitted. `fingerprint` is its model's, and `seen` marks the pairs it was fitted on.
    """

    model: str = ""
    fingerprint: str = ""
    fitted_on: str = ""
    seen: Collection[str] = field(default=frozenset(), repr=False)
    trust: float = 1.0
    weights: Floats | None = field(default=None, repr=False)

    def scores(self, fillings: Sequence[Filling], backwards: Sequence[bool]) -> Floats:
        """`backwards` marks the gaps whose first text comes from sentence 2."""
        scores = self.trust * connective_scores(np.array([one.words for one in fillings]))
        if self.weights is None:
            return scores
        return np.asarray(scores + features(fillings, backwards) @ self.weights)

    @cached_property
    def name(self) -> str | None:
        """For a run's provenance; None where nothing is fitted."""
        if self.weights is None:
            return None
        return f"{self.fitted_on} ({hashlib.sha256(self.as_json().encode()).hexdigest()[:12]})"

    def as_json(self) -> str:
        assert self.weights is not None
        head = {key: getattr(self, key) for key in ("model", "fingerprint", "fitted_on", "trust")}
        rows = [[float(f"{weight:.6g}") for weight in row] for row in self.weights]
        body = {"classes": CLASSES, "words": WORDS, "seen": sorted(self.seen), "weights": rows}
        return json.dumps({"format": _FORMAT} | head | body, separators=(",", ":")) + "\n"


def features(fillings: Sequence[Filling], backwards: Sequence[bool]) -> Floats:
    """The state, the connectives' log-probabilities, the direction, and a constant."""
    rows = [[*f.state, *f.words, turned, 1] for f, turned in zip(fillings, backwards, strict=True)]
    return np.array(rows, dtype=float)


def pair_mark(pair: Pair) -> str:
    letters = "".join(filter(str.isalnum, pair.sentence1 + pair.sentence2)).casefold()
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


def read_readout(path: Path) -> Readout:
    if not path.is_file():
        raise DisqError(f"There is no read-out file {path}. `disq calibrate` writes one.")
    text = decode(load_files([path])[0])
    try:
        record = json.loads(text)
        if (record["format"], record["classes"], record["words"]) != (
            _FORMAT,
            [*CLASSES],
            [*WORDS],
        ):
            raise DisqError(f"{path} was fitted by another version of DISQ Studio. Fit it again.")
        weights, trust = np.array(record["weights"], dtype=float), float(record["trust"])
        if weights.shape[1:] != (len(CLASSES),) or not np.isfinite(weights * trust).all():
            raise ValueError
        names = {key: str(record[key]) for key in ("model", "fingerprint", "fitted_on")}
        return Readout(**names, seen=frozenset(record["seen"]), trust=trust, weights=weights)
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise DisqError(f"{path} is not a read-out as `disq calibrate` writes it.") from error


@cache
def _shipped() -> Readout:
    return read_readout(SHIPPED)


def readout_for(model: Filler, own: Readout | None = None) -> Readout:
    """`own`; else the one that ships, if these are its model's weights; else an unfitted one."""
    if own is None:
        return _shipped() if _shipped().fingerprint == model.fingerprint else Readout()
    if own.fingerprint != model.fingerprint:
        raise DisqError(
            f"This read-out was fitted on the weights of {own.model}, and those of "
            f"{model.info.name} differ. Fit one for it with `disq calibrate`."
        )
    return own


class RelationRater:
    """A masked model with its read-out."""

    def __init__(self, model: Filler, readout: Readout) -> None:
        self.info, self.seen = replace(model.info, readout=readout.name), readout.seen
        self._model, self._readout = model, readout

    def rate(self, texts: Sequence[TextPair]) -> list[Rating | Refusal]:
        filled = fill_gaps(self._model, ((pair.first, pair.second) for pair in texts))

        def rated(pair: TextPair) -> Rating | Refusal:
            if isinstance(filling := filled[pair.first, pair.second], Refusal):
                return filling
            return Rating(scores=self._readout.scores([filling], [pair.backwards])[0].tolist())

        return list(map(rated, texts))
