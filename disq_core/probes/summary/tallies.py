"""Each pair's counts, and their resampling. They add up, so a summary never reads the answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disq_core.corpus.pair import Pair
from disq_core.probes.answers import THRESHOLD, THRESHOLDS, ProbedPair
from disq_core.probes.flags import FLAGS, find_links
from disq_core.probes.readings import Reading
from disq_core.probes.summary.claims import pack_ceilings, pack_claims
from disq_core.probes.summary.outcomes import OUTCOME, Outcomes, outcome_columns, pack_outcome
from disq_core.statistics.bootstrap import Floats, Resampling

Index = NDArray[np.intp]
NO_SENSE = "(no sense)"
_LARGE_PART = 200


@dataclass(frozen=True)
class Labels:
    """A text for each row, as its place in `names`; -1 where it has none."""

    codes: Index
    names: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> "Labels":
        names = sorted(text for text in set(texts) if text)
        number = {None: -1, "": -1} | {name: n for n, name in enumerate(names)}
        return cls(np.fromiter(map(number.__getitem__, texts), np.intp, len(texts)), names)

    def only(self, index: Index) -> "Labels":
        return Labels(self.codes[index], self.names)

    def holding(self, word: str) -> NDArray[np.bool_]:
        return np.array([*(word in name.lower() for name in self.names), False])[self.codes]

    def split(self, missing: str | None = None) -> dict[str, Index]:
        """The rows of each text that has some, and under `missing` those with none."""
        order = np.argsort(self.codes, kind="stable")
        codes, starts = np.unique(self.codes[order], return_index=True)
        parts = dict(zip(codes.tolist(), np.split(order, starts[1:]), strict=False))
        found = {self.names[code]: rows for code, rows in parts.items() if code >= 0}
        return found | ({missing: parts[-1]} if missing and -1 in parts else {})


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A row a pair, in the file's order. `shared` are the resamples of a larger whole."""

    positions: NDArray[np.int64]
    docs: Labels
    senses: Labels
    seed: int = 0
    shared: Resampling | None = None

    @classmethod
    def of(cls, pairs: Sequence[Pair], seed: int) -> "Rows":
        docs, senses = Labels.of([p.doc for p in pairs]), Labels.of([p.sense for p in pairs])
        return cls(positions=np.arange(len(pairs)), docs=docs, senses=senses, seed=seed)

    def __len__(self) -> int:
        return len(self.positions)

    def only(self, index: Index) -> "Rows":
        docs, senses = self.docs.only(index), self.senses.only(index)
        return Rows(positions=self.positions[index], docs=docs, senses=senses, seed=self.seed)

    def part(self, index: Index) -> "Rows":
        """As `only`, but a large part keeps the whole's resamples, as drawing its own is slow."""
        if len(index) == len(self):
            return self
        shared = self.bootstrap.part(index)
        return replace(self.only(index), shared=shared if shared.groups >= _LARGE_PART else None)

    @cached_property
    def bootstrap(self) -> Resampling:
        """Pairs with no document may all come from one text, so they count as one."""
        levels = {"documents": self.docs.codes} if (self.docs.codes >= 0).all() else {}
        return self.shared or Resampling({**levels, "pairs": np.arange(len(self))}, self.seed)

    @cached_property
    def by_sense(self) -> dict[str, Index]:
        return self.senses.split()

    @cached_property
    def by_document(self) -> dict[str, Index]:
        """Empty unless there are several documents, and too few to resample them."""
        few = self.bootstrap.unit != "documents" and (self.docs.codes >= 0).all()
        parts = self.docs.split() if few else {}
        return parts if len(parts) > 1 else {}

    def with_sense(self, wanted: Callable[[str], bool]) -> Index:
        parts = [index for sense, index in self.by_sense.items() if wanted(sense)]
        return np.sort(np.concatenate([np.zeros(0, dtype=np.intp), *parts]))


@dataclass(frozen=True, kw_only=True)
class Tally:
    """`counts` has, by name, a value for each step of its layout; `scores` has any number of rows.

    `listed` counts the links and each flag at the default threshold, for sorting lists of pairs.
    The rest is packed, by `summary/claims.py` and `summary/outcomes.py`.
    """

    counts: Mapping[str, ArrayLike]
    scores: ArrayLike
    listed: dict[str, int]
    ceilings: bytes
    claims: bytes
    outcome: bytes

    @classmethod
    def of(
        cls,
        probed: ProbedPair,
        counts: Mapping[str, ArrayLike],
        scores: ArrayLike = (),
        reading: Reading | None = None,
    ) -> "Tally":
        faint, links = (
            [link for link in find_links(probed, threshold) if not link.answer.paraphrase]
            for threshold in (THRESHOLDS[0], THRESHOLD)
        )
        return cls(
            counts=counts,
            scores=scores,
            listed={"links": len(links)}
            | {f: sum(f in link.flags for link in links) for f in FLAGS},
            ceilings=pack_ceilings(probed, faint),
            claims=pack_claims(probed, links),
            outcome=pack_outcome(probed, reading),
        )


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The names of a run's counts, the `steps` at which each is taken, and the columns of scores.

    It is stored with the run. Once the probe's differs, the tallies are recomputed from the
    answers; so raise `version` when a count or a flag changes its meaning and keeps its name.
    """

    version: int
    counts: Sequence[str]
    steps: Sequence[float] = (THRESHOLD,)
    scores: Sequence[str] = ()

    def pack(self, tally: Tally) -> tuple[bytes, bytes, bytes]:
        counts = np.array([tally.counts[name] for name in self.counts], dtype="<u4")
        counts = counts.reshape(len(self.counts), len(self.steps))
        return counts.tobytes(), np.array(tally.scores, dtype="<f8").tobytes(), tally.outcome

    def gather(self, rows: Rows, tallies: Iterable[Tally]) -> "Tallies":
        packed = list(map(self.pack, tallies))
        return self.unpack(rows, *([own[n] for own in packed] for n in range(3)))

    def unpack(
        self,
        rows: Rows,
        counts: Sequence[bytes],
        scores: Sequence[bytes],
        outcomes: Sequence[bytes],
    ) -> "Tallies":
        width, shape = len(self.scores) or 1, (len(rows), len(self.counts), len(self.steps))
        return Tallies(
            layout=self,
            rows=rows,
            counts=np.frombuffer(b"".join(counts), dtype="<u4").reshape(shape),
            scores=np.frombuffer(b"".join(scores), dtype="<f8").reshape(-1, width),
            sizes=np.fromiter(map(len, scores), np.intp, len(rows)) // (8 * width),
            outcomes=np.frombuffer(b"".join(outcomes), dtype=OUTCOME),
        )


@dataclass(frozen=True, kw_only=True)
class Tallies:
    """Those of a run's answered pairs. Each pair has as many rows of `scores` as `sizes` says.

    `left_out` counts by sense the pairs that the probe did not ask about, which have no row.
    """

    layout: Layout
    rows: Rows
    counts: NDArray[np.uint32]
    scores: Floats
    sizes: Index
    outcomes: Outcomes
    left_out: Mapping[str, int] = field(default_factory=dict)

    def count(self, name: str) -> NDArray[np.uint32]:
        """Pairs × steps."""
        return self.counts[:, self.layout.counts.index(name)]

    def columns(self, index: Index, step: float) -> dict[str, Floats]:
        """The layout's counts, and 1 or 0 for `pairs`, `judged` and `right`."""
        counts = self.counts[index, :, self.layout.steps.index(step)]
        own = {"pairs": np.ones(len(index)), **outcome_columns(self.outcomes[index])}
        own |= dict(zip(self.layout.counts, counts.T, strict=True))
        return {name: np.asarray(column, dtype=float) for name, column in own.items()}

    def score(self, name: str, index: Index) -> Floats:
        return self.scores[self._score_rows(index), self.layout.scores.index(name)]

    def only(self, index: Index, rows: Rows) -> "Tallies":
        """`rows` are those at `index`. Runs that are compared share them."""
        if len(index) == len(self.rows):
            return replace(self, rows=rows)
        return replace(
            self,
            rows=rows,
            counts=self.counts[index],
            scores=self.scores[self._score_rows(index)],
            sizes=self.sizes[index],
            outcomes=self.outcomes[index],
        )

    def holding_back(self, held_back: NDArray[np.bool_]) -> "Tallies":
        outcomes = self.outcomes.copy()
        outcomes["held_back"] = held_back
        return replace(self, outcomes=outcomes)

    def _score_rows(self, index: Index) -> Index | slice:
        if len(index) == len(self.rows):
            return slice(None)
        sizes = self.sizes[index]
        return np.repeat(self._ends[index] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())

    @cached_property
    def _ends(self) -> Index:
        return np.cumsum(self.sizes)
