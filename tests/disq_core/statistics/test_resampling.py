import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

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


def test_a_weighted_share_is_no_surer_than_its_effective_size():
    """The heavy item is a miss, so no resample finds many hits."""
    weights, hits = np.array([1] * 10 + [13]), np.arange(11) < 3
    share = Bootstrap({"items": range(11)}).share(weights * hits, weights, empty="", n=11)
    size = 23**2 / (10 + 13**2)
    expected = proportion_confint(size * 3 / 23, size, method="wilson")
    assert (share.low, share.high) == pytest.approx(expected)


@pytest.mark.parametrize("pairs", [2, 3, 4])
def test_a_few_pairs_give_a_share_that_covers_and_no_other_interval(pairs):
    """Each pair has 8 links, and a rate of its own around 40%."""
    dice, bootstrap = np.random.default_rng(0), Bootstrap({"pairs": range(pairs)})
    links, hits = np.full(pairs, 8), dice.binomial(8, dice.beta(2, 3, size=(300, pairs)))
    shares = [bootstrap.share(found, links, empty="", n=8 * pairs) for found in hits]
    assert np.mean([0 <= share.low <= 0.4 <= share.high <= 1 for share in shares]) > 0.92
    draws = {"a": bootstrap.ratio_draws(np.arange(pairs), links), "b": np.zeros(2001)}
    (test,) = bootstrap.differences(draws, links, empty="", n=pairs)
    assert (test.estimate.low, test.p) == (None, None)
    assert test.estimate.reason == "an interval needs 5 or more pairs"


def test_a_difference_has_no_interval_where_one_side_rests_on_three_pairs():
    bootstrap, pairs = Bootstrap({"pairs": range(40)}), np.arange(40)
    draws = {
        "everywhere": bootstrap.ratio_draws(pairs % 2, np.ones(40)),
        "rare": bootstrap.ratio_draws(pairs < 3, pairs < 3),
    }
    (test,) = bootstrap.differences(draws, np.ones(40), empty="", n=40)
    assert (test.estimate.value, test.estimate.low, test.p) == (-0.5, None, None)
