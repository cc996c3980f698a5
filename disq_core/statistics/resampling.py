"""The bootstrap at the size of a whole run: parts that share its draws, and many comparisons."""

import copy
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from scipy import sparse, special

from disq_core.statistics.bootstrap import Bootstrap, Floats, divide


class Resampling(Bootstrap):
    def part(self, rows: NDArray[np.intp]) -> "Resampling":
        """These rows alone, under the same resamples, so that figures of two parts are paired."""
        part = copy.copy(self)
        part._groups = self._groups[rows]
        part._membership = sparse.csr_array(
            (np.ones(len(rows)), (part._groups, np.arange(len(rows)))),
            shape=(self._membership.shape[0], len(rows)),
        )
        return part

    @property
    def groups(self) -> int:
        """How many of the resampled units, or pools of them, hold a row."""
        return self._units_among(np.ones(len(self._groups)))

    @staticmethod
    def _p_value(gap: Floats, units: int) -> float | None:
        """Where no resample reaches zero, a t test on their spread may go below their floor.

        That floor is 0.001, which Holm's correction over 11 runs would lift above 0.05.
        """
        p = Bootstrap._p_value(gap, units)
        resampled = gap[1:][np.isfinite(gap[1:])]
        if p is None or resampled.size < 2 or not (resampled * gap[0] > 0).all():
            return p
        error = resampled.std() * np.sqrt(units / (units - 1))
        if error < 1e-12:
            return p
        return min(p, float(2 * special.stdtr(units - 1, -abs(gap[0]) / error)))


def auc_columns(
    scores: Floats, positive: NDArray[np.bool_], rows: NDArray[np.intp], size: int
) -> dict[str, Floats]:
    """For each of `size` rows, what `linear_auc` needs of the scores that belong to it."""
    sides = []
    for own in (positive, ~positive):
        order = np.argsort(scores[own])
        sides.append((scores[own][order], rows[own][order]))
    columns = {}
    for side, (mine, at), (others, _) in zip(
        ("positive", "negative"), sides, sides[::-1], strict=True
    ):
        below = np.searchsorted(others, mine, "left") + np.searchsorted(others, mine, "right")
        columns[f"{side}_wins"] = np.bincount(at, divide(below, 2 * len(others)), size)
        columns[side] = np.bincount(at, minlength=size)
    return {name: column.astype(float) for name, column in columns.items()}


def linear_auc(sums: Mapping[str, Floats]) -> Floats:
    """The AUC's draws, from the resampled sums of `auc_columns`. A tie counts half.

    The observed value is exact. A resample's is its first-order expansion in each score's share of
    wins (DeLong et al. 1988), which is a sum over rows and needs no sorting anew.
    """
    won, lost = (divide(sums[f"{side}_wins"], sums[side]) for side in ("positive", "negative"))
    return np.clip(won - (lost - lost[0]), 0, 1)
