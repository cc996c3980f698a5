import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from disq_core.statistics.auc import auc_columns, linear_auc
from disq_core.statistics.bootstrap import Bootstrap


def test_the_linear_auc_is_exact_as_observed_and_close_in_each_resample():
    rows, positive = np.repeat(np.arange(300), 4), np.tile([True, False, False, False], 300)
    scores = (np.random.default_rng(0).normal(size=1200) + positive).round(1)
    bootstrap = Bootstrap({"pairs": range(300)}, many_tests=True)
    columns = auc_columns(scores, positive, rows, 300)
    sums = bootstrap.sums(np.column_stack(list(columns.values())))
    draws = linear_auc(dict(zip(columns, sums.T, strict=True)))
    exact = [
        roc_auc_score(positive, scores, sample_weight=weights)
        for weights in next(bootstrap.row_weights(rows))[:30]
    ]
    assert draws[0] == pytest.approx(exact[0])
    assert np.abs(draws[:30] - exact).max() < 0.2 * np.std(exact)


def test_a_tie_in_a_resample_is_one_whatever_its_rounding_error():
    bootstrap, present = Bootstrap({"pairs": range(30)}, many_tests=True), np.ones(30, dtype=bool)
    draws = np.array([0.5] * 800 + [0.3] * 200)
    exact, rounded = (
        bootstrap.differences({"a": draws, "b": np.full(1000, tie)}, present, empty="", n=30)[0].p
        for tie in (0.3, 0.7 - 0.4)
    )
    assert exact == rounded > 0.3
