"""The area under the ROC curve, for every resample."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from disq_core.statistics.bootstrap import Bootstrap, Floats, divide

# Past this many rows, the resamples are expanded to first order.
_LARGE = 2000


def auc_of(bootstrap: Bootstrap, scores: Floats, positive: NDArray[np.bool_]) -> Floats:
    """The draws of the AUC of the `positive` rows against all others."""
    if len(scores) <= _LARGE:
        return auc_draws(bootstrap, scores, positive, ~positive)
    columns = auc_columns(scores, positive, np.arange(len(scores)), len(scores))
    return linear_auc(bootstrap.named_sums(columns))


def auc_draws(
    bootstrap: Bootstrap, scores: Floats, positive: NDArray[np.bool_], negative: NDArray[np.bool_]
) -> Floats:
    """How often a positive row outscores a negative one; a tie counts half."""
    negatives = np.flatnonzero(negative)
    negatives = negatives[np.argsort(scores[negatives])]
    positives = np.flatnonzero(positive)
    below = np.searchsorted(scores[negatives], scores[positives], side="left")
    not_above = np.searchsorted(scores[negatives], scores[positives], side="right")
    draws = []
    for weights in bootstrap.row_weights(np.concatenate([negatives, positives])):
        reached = np.pad(np.cumsum(weights[:, : len(negatives)], axis=1), ((0, 0), (1, 0)))
        drawn = weights[:, len(negatives) :]
        wins = (drawn * (reached[:, below] + reached[:, not_above]) / 2).sum(axis=1)
        draws.append(divide(wins, drawn.sum(axis=1) * reached[:, -1]))
    return np.concatenate(draws)


def auc_columns(
    scores: Floats, positive: NDArray[np.bool_], rows: NDArray[np.intp], size: int
) -> dict[str, Floats]:
    """For each of `size` rows, what `linear_auc` needs of the scores that belong to it."""
    sides = []
    for of_class in (positive, ~positive):
        order = np.argsort(scores[of_class])
        sides.append((scores[of_class][order], rows[of_class][order]))
    columns = {}
    for side, (of_side, at), (others, _) in zip(
        ("positive", "negative"), sides, sides[::-1], strict=True
    ):
        below = np.searchsorted(others, of_side, "left") + np.searchsorted(others, of_side, "right")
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
