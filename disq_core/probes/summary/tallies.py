"""A pair's counts. They add up, so a summary never reads the answers again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disq_core.probes.answers import THRESHOLD, THRESHOLDS, ProbedPair
from disq_core.probes.flags import FLAGS, find_links
from disq_core.probes.summary.rows import Index, Rows
from disq_core.statistics.bootstrap import Floats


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
