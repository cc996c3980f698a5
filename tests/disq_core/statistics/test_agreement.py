import random

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa
from statsmodels.stats.multitest import multipletests

from disq_core.files.source import load_files
from disq_core.statistics.agreement import RatedItem, measure_agreement, reliabilities
from disq_core.statistics.bootstrap import Bootstrap, holm
from disq_core.studies.ratings.file import file_agreement


def rated(*raters, docs=None):
    """A sequence of labels a rater, with None or "-" for a gap."""
    return [
        RatedItem(
            labels={f"r{n}": label for n, label in enumerate(labels) if label not in (None, "-")},
            units={"documents": docs[item]} if docs else {},
        )
        for item, labels in enumerate(zip(*raters, strict=True))
    ]


@pytest.mark.parametrize(
    ("name", "level", "figure", "published"),
    [
        ("krippendorff_2011", "nominal", "alpha", 0.743421),
        ("krippendorff_2011", "ordinal", "alpha", 0.815388),
        ("krippendorff_2011", "interval", "alpha", 0.849107),
        ("fleiss_1971", "nominal", "fleiss_kappa", 0.430245),
    ],
)
def test_published_values_are_reproduced(corpora, name, level, figure, published):
    (file,) = load_files([corpora / "agreement" / f"{name}.csv"])
    found = getattr(file_agreement(file, level=level).agreement, figure)
    assert found.value == pytest.approx(published, abs=5e-7)
    assert found.low < found.value < found.high


@pytest.mark.parametrize("seed", range(15))
def test_random_matrices_with_gaps_agree_with_other_libraries(seed):
    dice = random.Random(seed)
    scale, size = (
        dice.sample([1.0, 2.0, 3.5, 4.0, 9.0, 10.0], dice.randint(2, 6)),
        dice.randint(15, 50),
    )
    truth = [dice.choice(scale) for _ in range(size)]
    full = [
        [dice.choice([t, dice.choice(scale)]) for t in truth] for _ in range(dice.randint(2, 6))
    ]
    gappy = [[label if dice.random() < 0.75 else None for label in row] for row in full]
    for level in ("nominal", "ordinal", "interval"):
        expected = krippendorff.alpha(np.array(gappy, dtype=float), level_of_measurement=level)
        assert measure_agreement(rated(*gappy), level=level).alpha.value == pytest.approx(expected)
    expected = fleiss_kappa(aggregate_raters(np.array(full).T)[0])
    assert measure_agreement(rated(*full)).fleiss_kappa.value == pytest.approx(expected)
    both = [(str(a), str(b)) for a, b in zip(*gappy[:2], strict=True) if a and b]
    kappa = measure_agreement(rated(*gappy)).cohen_kappa[0].kappa
    assert (kappa.value, kappa.n) == (
        pytest.approx(cohen_kappa_score(*zip(*both, strict=True))),
        len(both),
    )


def test_a_missing_rating_is_no_category():
    found = measure_agreement(rated("CCI", "CC-", "-CI"))
    assert (found.alpha.value, found.raw_agreement.value, found.alpha.n) == (1, 1, 3)
    assert found.fleiss_kappa.value is None
    assert "same number of ratings" in found.fleiss_kappa.reason


def test_one_label_leaves_alpha_undefined_and_says_why():
    found = measure_agreement(rated("CCCC", "CCCC"))
    assert found.raw_agreement.value == 1
    assert found.raw_agreement.low == pytest.approx(4 / (4 + 1.96**2), abs=1e-4)
    assert found.alpha.as_json()["value"] is None
    assert "everyone chose one label" in found.alpha.reason


@pytest.mark.parametrize("items", [[], rated("C-", "-I")])
def test_no_shared_item_is_explained(items):
    found = measure_agreement(items)
    for figure in (found.raw_agreement, found.alpha, found.fleiss_kappa, found.gwet_ac1):
        assert (figure.value, figure.reason) == (None, "no item has been rated by two raters")


def test_gwets_ac1_and_the_confusion_matrix_by_hand():
    # Agreement 0.8; yes has prevalence 0.8, so chance is 2 × 0.8 × 0.2 = 0.32.
    found = measure_agreement(rated("yyyyyyyynn", "yyyyyyynyn"))
    assert found.gwet_ac1.value == pytest.approx((0.8 - 0.32) / (1 - 0.32))
    assert (found.labels, found.confusion) == (("n", "y"), [[1, 2], [2, 7]])


def test_masi_alpha_by_hand():
    a, ab, c = frozenset({1}), frozenset({1, 2}), frozenset({3})
    # d(a, ab) = 1 − 1/2 × 2/3 = 2/3. Observed: 2 × 2/3.
    # Expected: 2 × (2/3 + 2 + 2), over n − 1 = 3.
    found = measure_agreement(rated([a, c], [ab, c]), level="masi")
    assert found.alpha.value == pytest.approx(1 - 3 * (4 / 3) / (28 / 3))


def test_intervals_resample_documents_when_there_are_ten():
    first = "CI" * 60
    second = "".join(label if n < 60 else "N" for n, label in enumerate(first))
    alone = measure_agreement(rated(first, second))
    nested = measure_agreement(rated(first, second, docs=[f"d{n // 10}" for n in range(120)]))
    few = measure_agreement(rated(first, second, docs=[f"d{n // 60}" for n in range(120)]))
    assert (alone.unit, nested.unit, few.unit) == ("items", "documents", "items")
    assert nested.raw_agreement.low < 0.26 < 0.38 < alone.raw_agreement.low
    assert {name: own.raw_agreement.value for name, own in few.by_document.items()} == {
        "d0": 1,
        "d1": 0,
    }


def test_an_interval_depends_only_on_its_seed():
    items = rated("CICNCICCNI" * 3, "CINNCCCCNI" * 3)
    assert measure_agreement(items, seed=1) == measure_agreement(items, seed=1)
    assert measure_agreement(items, seed=1).alpha.low != measure_agreement(items, seed=2).alpha.low


def test_pooling_many_units_keeps_the_textbook_interval():
    hits = np.arange(40_000) % 2
    share = Bootstrap({"items": range(40_000)}).share(hits, np.ones(40_000), empty="", n=40_000)
    assert share.high - share.low == pytest.approx(2 * 1.96 * 0.5 / 200, rel=0.1)


def test_holm_equals_statsmodels():
    p_values = [0.03, 0.001, 0.04, 0.5]
    assert holm([*p_values, None]) == pytest.approx(
        [*multipletests(p_values, method="holm")[1], None]
    )


def test_each_of_two_raters_has_the_interval_of_their_raw_agreement():
    alone = RatedItem(labels={"a": "x"}, units={"pairs": "alone"})
    both = [
        RatedItem(labels={"a": "x", "b": "xy"[n % 8 < 2]}, units={"pairs": str(n // 2)})
        for n in range(40)
    ]
    raw = measure_agreement([alone, *both]).raw_agreement
    for rater in reliabilities([alone, *both], 0, {}).values():
        assert (rater.agreement.low, rater.agreement.high) == pytest.approx((raw.low, raw.high))
