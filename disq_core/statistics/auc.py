"""The area under the ROC curve, for every resample."""

import numpy as np
from numpy.typing import NDArray

from disq_core.statistics.bootstrap import Bootstrap, Floats, divide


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
