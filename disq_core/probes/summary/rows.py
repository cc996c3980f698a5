"""The pairs that a run's figures rest on, and how they are resampled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from disq_core.statistics.resampling import Resampling

Index = NDArray[np.intp]


@dataclass(frozen=True, kw_only=True)
class Rows:
    """A row a pair, in the file's order."""

    positions: NDArray[np.int64]
    docs: Sequence[str | None]
    senses: Sequence[str | None]
    seed: int = 0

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
