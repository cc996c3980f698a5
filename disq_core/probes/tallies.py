"""Each pair's counts, and their resampling. They add up, so a summary never reads the answers."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from disq_core.corpus.pair import Pair
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.readings import OUTCOME, RIGHT, Outcomes, having, scored
from disq_core.statistics.bootstrap import Bootstrap, Floats

Index = NDArray[np.intp]
NO_SENSE = "(no sense)"
_LARGE_PART = 200


@dataclass(frozen=True)
class Column:
    """A text for each pair, as its place in `names`; -1 where it has none."""

    codes: Index
    names: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> "Column":
        names = sorted(text for text in set(texts) if text)
        codes = {None: -1, "": -1} | {name: code for code, name in enumerate(names)}
        return cls(np.fromiter(map(codes.__getitem__, texts), np.intp, len(texts)), names)

    def only(self, index: Index) -> "Column":
        return Column(self.codes[index], self.names)

    def holding(self, word: str) -> NDArray[np.bool_]:
        return np.array([*(word in name.lower() for name in self.names), False])[self.codes]

    def split(self, missing: str | None = None) -> dict[str, Index]:
        """The rows of each text that has some, and under `missing` those with none."""
        order = np.argsort(self.codes, kind="stable")
        codes, starts = np.unique(self.codes[order], return_index=True)
        parts = dict(zip(codes.tolist(), np.split(order, starts[1:]), strict=False))
        named = {self.names[code]: rows for code, rows in parts.items() if code >= 0}
        if missing and -1 in parts:
            named[missing] = parts[-1]
        return named


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A row a pair, in the file's order. `positions` are the pairs' places in their dataset."""

    positions: NDArray[np.int64]
    docs: Column
    senses: Column
    seed: int = 0

    @classmethod
    def of(cls, pairs: Sequence[Pair], seed: int) -> "Rows":
        docs = Column.of([pair.doc for pair in pairs])
        senses = Column.of([pair.sense for pair in pairs])
        return cls(positions=np.arange(len(pairs)), docs=docs, senses=senses, seed=seed)

    def __len__(self) -> int:
        return len(self.positions)

    def only(self, index: Index) -> "Rows":
        docs, senses = self.docs.only(index), self.senses.only(index)
        return Rows(positions=self.positions[index], docs=docs, senses=senses, seed=self.seed)

    @cached_property
    def bootstrap(self) -> Bootstrap:
        """Pairs with no document may all come from one text, so they count as one."""
        levels = {"documents": self.docs.codes} if (self.docs.codes >= 0).all() else {}
        return Bootstrap({**levels, "pairs": np.arange(len(self))}, self.seed, many_tests=True)

    def bootstrap_of(self, index: Index) -> Bootstrap:
        """A part resamples itself. A large one keeps the whole's resamples, which is quicker."""
        if len(index) == len(self):
            return self.bootstrap
        shared = self.bootstrap.part(index)
        return shared if shared.groups >= _LARGE_PART else self.only(index).bootstrap

    @cached_property
    def by_sense(self) -> dict[str, Index]:
        return self.senses.split()

    def with_sense(self, wanted: Callable[[str], bool]) -> Index:
        parts = [index for sense, index in self.by_sense.items() if wanted(sense)]
        return np.sort(np.concatenate([np.zeros(0, dtype=np.intp), *parts]))


class Tally(NamedTuple):
    """What a probe counts of one pair in one wording.

    `counts` has a value for each threshold of the layout, and `scores` any number of rows.
    """

    counts: Mapping[str, ArrayLike]
    scores: ArrayLike = ()


class PackedTally(NamedTuple):
    """A pair's tallies and outcomes in all the wordings of its run, as they are stored."""

    counts: bytes
    scores: bytes
    outcome: bytes


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The names of a run's counts, the thresholds at which each is taken, and its scores' columns.

    It is stored with the run. Once the probe's differs, the tallies are recomputed from the
    answers; so raise `version` when a count or a flag changes its meaning and keeps its name.
    """

    version: int
    counts: Sequence[str]
    thresholds: Sequence[float] = (THRESHOLD,)
    scores: Sequence[str] = ()
    wordings: int = 1

    def pack(self, tallies: Sequence[Tally], outcomes: Outcomes) -> PackedTally:
        """Both have an entry for each wording."""
        counts = np.array([[t.counts[name] for name in self.counts] for t in tallies], dtype="<u4")
        scores = np.stack([np.array(tally.scores, dtype="<f8") for tally in tallies], axis=1)
        return PackedTally(counts.tobytes(), scores.tobytes(), outcomes.tobytes())

    def gather(self, rows: Rows, packed: Iterable[PackedTally]) -> "Tallies":
        columns = list(zip(*packed, strict=True)) or [(), (), ()]
        return self.unpack(rows, [[range(len(rows)), *columns]])

    def _arrays(self, batch: Sequence[Sequence[Any]]) -> list[NDArray[Any]]:
        """Figures read one column of all pairs at a time, so columns lie together in memory."""
        index, counts, scores, outcomes = batch
        width = len(self.scores) or 1
        shape = (len(index), self.wordings, len(self.counts), len(self.thresholds))
        all_counts = np.frombuffer(b"".join(counts), "<u4").reshape(shape)
        all_scores = np.frombuffer(b"".join(scores), "<f8").reshape(-1, self.wordings, width)
        return [
            np.array(index, dtype=np.intp),
            all_counts.astype(np.min_scalar_type(all_counts.max(initial=0)), order="F"),
            np.asfortranarray(all_scores),
            np.fromiter(map(len, scores), np.intp, len(index)) // (8 * width * self.wordings),
            np.frombuffer(b"".join(outcomes), OUTCOME).reshape(shape[:2]),
        ]

    def unpack(self, everyone: Rows, batches: Iterable[Sequence[Sequence[Any]]]) -> "Tallies":
        """A batch has four columns: places in `everyone`, and the fields of `PackedTally`.

        The pairs that the probe asked nothing of are left out, and counted by their sense.
        """
        parts = list(map(self._arrays, batches)) or [self._arrays([()] * 4)]
        index, counts, scores, sizes, outcomes = map(np.concatenate, zip(*parts, strict=True))
        rows = everyone.only(index)
        tallies = Tallies(
            layout=self, rows=rows, counts=counts, scores=scores, sizes=sizes, all_outcomes=outcomes
        )
        asked = tallies.outcomes["asked"]
        if asked.all():
            return tallies
        senses = rows.senses.only(np.flatnonzero(~asked)).split(NO_SENSE)
        left_out = {
            name: len(senses[name]) for name in sorted(senses, key=lambda n: -len(senses[n]))
        }
        return replace(tallies.only(np.flatnonzero(asked)), left_out=left_out)


@dataclass(frozen=True, kw_only=True)
class Tallies:
    """Those of a run's answered pairs. What is read of them is in the `wording` of that number.

    Each pair has as many rows of `scores` as `sizes` says. `left_out` counts by sense the pairs
    that the probe did not ask about, which have no row.
    """

    layout: Layout
    rows: Rows
    counts: NDArray[np.unsignedinteger]
    scores: Floats
    sizes: Index
    all_outcomes: Outcomes
    wording: int = 0
    left_out: Mapping[str, int] = field(default_factory=dict)

    @property
    def everyone(self) -> Index:
        return np.arange(len(self.rows))

    @property
    def outcomes(self) -> Outcomes:
        return self.all_outcomes[:, self.wording]

    def count(self, name: str) -> NDArray[np.unsignedinteger]:
        """Pairs × thresholds, in the narrowest type that holds them."""
        return self.counts[:, self.wording, self.layout.counts.index(name)]

    def columns(self, index: Index, threshold: float) -> dict[str, Floats]:
        """The layout's counts, and 1 or 0 for `pairs`, `judged` and `right`."""
        counts = self.counts[:, self.wording, :, self.layout.thresholds.index(threshold)]
        outcomes = self.outcomes.take(index)
        columns = dict(zip(self.layout.counts, counts.T.take(index, axis=1), strict=True))
        columns["pairs"] = np.ones(len(index))
        columns["judged"] = scored(outcomes)
        columns["right"] = scored(outcomes) & having(outcomes, RIGHT)
        return {name: np.asarray(column, dtype=float) for name, column in columns.items()}

    def score(self, name: str, index: Index) -> Floats:
        column = self.scores[:, self.wording, self.layout.scores.index(name)]
        return column[self._score_rows(index)]

    def only(self, index: Index, rows: Rows | None = None) -> "Tallies":
        """Runs that are compared share the `rows` at `index`, and with them their resamples."""
        rows = self.rows.only(index) if rows is None else rows
        if len(index) == len(self.rows):
            return replace(self, rows=rows)
        return replace(
            self,
            rows=rows,
            counts=self.counts[index],
            scores=self.scores[self._score_rows(index)],
            sizes=self.sizes[index],
            all_outcomes=self.all_outcomes[index],
        )

    def holding_back(self, held_back: NDArray[np.bool_]) -> "Tallies":
        outcomes = self.all_outcomes.copy()
        outcomes["held_back"] = held_back[:, None]
        return replace(self, all_outcomes=outcomes)

    def _score_rows(self, index: Index) -> Index | slice:
        if len(index) == len(self.rows):
            return slice(None)
        if self._has_a_row_each:
            return index
        sizes = self.sizes[index]
        return np.repeat(self._ends[index] - np.cumsum(sizes), sizes) + np.arange(sizes.sum())

    @cached_property
    def _ends(self) -> Index:
        return np.cumsum(self.sizes)

    @cached_property
    def _has_a_row_each(self) -> bool:
        return bool((self.sizes == 1).all())
