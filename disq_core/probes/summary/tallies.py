"""Each pair's counts, and their resampling. They add up, so a summary never reads the answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disq_core.corpus.pair import Pair
from disq_core.probes.answers import THRESHOLD, THRESHOLDS, ProbedPair
from disq_core.probes.flags import FLAGS, find_links
from disq_core.statistics.bootstrap import Floats, Resampling

Index = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A row a pair, in the file's order."""

    positions: NDArray[np.int64]
    docs: Sequence[str | None]
    senses: Sequence[str | None]
    seed: int = 0

    @classmethod
    def of(cls, pairs: Sequence[Pair], seed: int) -> "Rows":
        docs, senses = [pair.doc for pair in pairs], [pair.sense for pair in pairs]
        return cls(positions=np.arange(len(pairs)), docs=docs, senses=senses, seed=seed)

    def __len__(self) -> int:
        return len(self.positions)

    def only(self, index: Index) -> "Rows":
        rows = index.tolist()
        return Rows(
            positions=self.positions[index],
            docs=[self.docs[row] for row in rows],
            senses=[self.senses[row] for row in rows],
            seed=self.seed,
        )

    @cached_property
    def bootstrap(self) -> Resampling:
        """Pairs with no document may all come from one text, so they count as one."""
        levels = {"documents": self.docs} if all(self.docs) else {}
        return Resampling({**levels, "pairs": range(len(self))}, self.seed)

    @cached_property
    def by_sense(self) -> dict[str, Index]:
        return _split(self.senses)

    @cached_property
    def by_document(self) -> dict[str, Index]:
        """Empty unless there are several documents, and too few to resample them."""
        few = self.bootstrap.unit != "documents" and all(self.docs) and len(set(self.docs)) > 1
        return _split(self.docs) if few else {}

    def with_sense(self, wanted: Callable[[str], bool]) -> Index:
        parts = [index for sense, index in self.by_sense.items() if wanted(sense)]
        return np.sort(np.concatenate([np.zeros(0, dtype=np.intp), *parts]))


def _split(keys: Sequence[str | None]) -> dict[str, Index]:
    names = sorted({key for key in set(keys) if key})
    number: dict[str | None, int] = {name: n for n, name in enumerate(names)}
    codes = np.fromiter((number.get(key, -1) for key in keys), dtype=np.intp, count=len(keys))
    return {name: np.flatnonzero(codes == n) for n, name in enumerate(names)}


@dataclass(frozen=True, kw_only=True)
class Tally:
    """`counts` has, by name, a value for each step of its layout; `scores` has any number of rows.

    `listed` counts the links and each flag at the default threshold, for sorting lists of pairs.
    `ceilings` has, for each flag, the threshold from which no link of the pair raises it.
    `claims` names the links at the default threshold.
    """

    counts: Mapping[str, ArrayLike]
    scores: ArrayLike
    listed: dict[str, int]
    ceilings: dict[str, float]
    claims: tuple[str, ...]

    @classmethod
    def of(
        cls, probed: ProbedPair, counts: Mapping[str, ArrayLike], scores: ArrayLike = ()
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
            ceilings={f: max((link.ceilings[f] for link in faint), default=0.0) for f in FLAGS},
            claims=tuple(
                f"{link.answer.source} {link.answer.relation} {link.answer.target}"
                for link in links
            ),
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

    def pack(self, tally: Tally) -> tuple[bytes, bytes]:
        counts = np.array([tally.counts[name] for name in self.counts], dtype="<u4")
        shape = (len(self.counts), len(self.steps))
        return counts.reshape(shape).tobytes(), np.array(tally.scores, dtype="<f8").tobytes()

    def gather(self, rows: Rows, tallies: Iterable[Tally]) -> "Tallies":
        packed = list(map(self.pack, tallies))
        return self.unpack(rows, [counts for counts, _ in packed], [scores for _, scores in packed])

    def unpack(self, rows: Rows, counts: Sequence[bytes], scores: Sequence[bytes]) -> "Tallies":
        width, shape = len(self.scores) or 1, (len(rows), len(self.counts), len(self.steps))
        return Tallies(
            layout=self,
            rows=rows,
            counts=np.frombuffer(b"".join(counts), dtype="<u4").reshape(shape),
            scores=np.frombuffer(b"".join(scores), dtype="<f8").reshape(-1, width),
            sizes=np.fromiter(map(len, scores), np.intp, len(rows)) // (8 * width),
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
    left_out: Mapping[str, int] = field(default_factory=dict)

    def count(self, name: str) -> NDArray[np.uint32]:
        """Pairs × steps."""
        return self.counts[:, self.layout.counts.index(name)]

    def columns(self, index: Index, step: float) -> dict[str, Floats]:
        counts = self.counts[index, :, self.layout.steps.index(step)]
        return dict(zip(self.layout.counts, counts.T.astype(float), strict=True))

    def score(self, name: str, index: Index) -> Floats:
        return self.scores[self._score_rows(index), self.layout.scores.index(name)]

    def only(self, index: Index, rows: Rows) -> "Tallies":
        """`rows` are those at `index`. Runs that are compared share them."""
        kept = self.counts[index], self.scores[self._score_rows(index)], self.sizes[index]
        return replace(self, rows=rows, counts=kept[0], scores=kept[1], sizes=kept[2])

    def _score_rows(self, index: Index) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self.rows), dtype=bool)
        chosen[index] = True
        return np.repeat(chosen, self.sizes)
