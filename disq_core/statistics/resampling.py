"""The bootstrap at the size of a whole run: parts that share its draws, and many comparisons."""

import copy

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

    def linear_auc_draws(
        self, scores: Floats, positive: NDArray[np.bool_], rows: NDArray[np.intp]
    ) -> Floats:
        """The AUC of scores that belong to `rows`; a tie counts half.

        The observed value is exact. A resample's is its first-order expansion in each score's
        share of wins (DeLong et al. 1988), which is a sum over rows and needs no sorting anew.
        """
        columns = []
        for own in (positive, ~positive):
            order = np.argsort(scores[own])
            mine, others = scores[own][order], np.sort(scores[~own])
            below = np.searchsorted(others, mine, "left") + np.searchsorted(others, mine, "right")
            for weights in (divide(below, 2 * len(others)), None):
                columns.append(np.bincount(rows[own][order], weights, len(self._groups)))
        wins, positives, losses, negatives = self.sums(np.column_stack(columns)).T
        won, lost = divide(wins, positives), divide(losses, negatives)
        return np.clip(won - (lost - lost[0]), 0, 1)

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
