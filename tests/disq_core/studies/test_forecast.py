"""Expected values are worked out from Student's t and Kish's design effects."""

import pytest

from disq_core.studies.forecast import forecast_table
from disq_core.studies.items import Item


def items(count, per_document=None, probability=lambda n: 1.0, models=lambda n: ()):
    return [
        Item(
            key=str(n),
            shown={},
            hidden={"origins": [{"model": model, "link": True} for model in models(n)]},
            units={"documents": str(n // per_document)} if per_document else {},
            probability=probability(n),
        )
        for n in range(count)
    ]


def test_independent_items_get_the_textbook_interval():
    # t(99) = 1.984: 1.984 × 50 / 10 = 9.9, and 1.984 × √(0.75 × 0.25) / 0.6 / 10 = 0.143.
    assert forecast_table(items(100), 2).rows == [
        ["Percentages", 100, "± 10 points"],
        ["Raters' agreement (α)", 100, "± 0.14"],
    ]


def test_one_rater_an_item_has_no_agreement():
    assert [row[0] for row in forecast_table(items(100), 1).rows] == ["Percentages"]


def test_documents_widen_it_once_there_are_ten_of_them():
    # 10 documents of 20: t(9) = 2.262, and 2.262 × 50 / √(200 / 1.95) = 11.2.
    assert forecast_table(items(200, per_document=20), 1).rows[0][2] == "± 11 points"
    # With 5 the items are resampled: 1.972 × 50 / √200 = 7.0.
    assert forecast_table(items(200, per_document=40), 1).rows[0][2] == "± 7 points"


def test_uneven_weights_widen_a_share_and_not_the_agreement():
    # Weights 1 and 9: 500² / 4,100 = 61 items' worth, and 1.984 × 50 / √61 = 12.7.
    rows = forecast_table(items(100, probability=lambda n: 1 / (1 + 8 * (n % 2))), 2).rows
    assert [row[2] for row in rows] == ["± 13 points", "± 0.14"]


def test_an_answer_that_two_models_gave_counts_for_each():
    rows = forecast_table(items(100, models=lambda n: "ab" if n < 25 else "b"), 1).rows
    # t(24) = 2.064: 2.064 × 50 / 5 = 20.6.
    assert rows == [
        ["Percentages for a", 25, "± 21 points"],
        ["Percentages for b", 100, "± 10 points"],
    ]


@pytest.mark.parametrize("count", [1, 3, 6])
def test_no_interval_is_wider_than_its_scale(count):
    assert {row[2] for row in forecast_table(items(count), 2).rows} == {"too few items"}
