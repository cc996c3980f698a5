"""Links against gold cells, and the matrix's probabilities, on cases small enough to count."""

from dataclasses import replace

import pytest

from disq_core.drawing.panels import with_gold
from disq_core.probes.matrix import cell_probabilities
from tests.made_up import answer, probed, results_of

# "Rain fell and wind rose." "Play ended and fans left."
RAIN, FELL, ROSE, ENDED, LEFT = [0, 4], [5, 9], [19, 23], [5, 10], [20, 24]
GOLD = [
    {"span1": span1, "span2": span2, "relation": relation}
    for span1, span2, relation in (
        (FELL, ENDED, "result"),
        (FELL, LEFT, "after"),
        (ROSE, ENDED, "none"),
        (RAIN, LEFT, "result"),
    )
]
PAIR = probed(
    answer("A1", "result", "B1", 0.9),
    answer("B1", "reason", "A1", 0.6),
    answer("A2", "result", "B1", 0.7),
    answer("A2", "after", "B2", 0.9),
    answer("A1", "after", "B2", 0.3),
    answer("A1", "same-situation", "B2", 0.9),
    meta={"cells": GOLD},
)


def figures(pairs, threshold=0.5):
    overall = results_of(pairs).summary(threshold)["overall"]
    shares = [overall[name] for name in ("link_precision", "link_recall")]
    return [(share["value"], share["n"]) for share in shares], overall["unmatched_gold"]


@pytest.mark.parametrize(
    ("threshold", "precision", "recall"),
    [(0.5, (2 / 3, 3), (1 / 2, 2)), (0.8, (1, 1), (1 / 2, 2)), (0.2, (3 / 4, 4), (1, 2))],
)
def test_only_links_in_gold_cells_are_judged_in_either_direction(threshold, precision, recall):
    assert figures([PAIR], threshold) == ([precision, recall], 1)


def test_gold_that_was_never_asked_or_was_fitted_on_is_not_missed():
    assert figures([PAIR.only(["reason", "result"])])[0][1] == (1, 1)
    assert figures([replace(PAIR, fitted=True)]) == ([(None, 0), (None, 0)], 0)


def test_a_label_overrules_a_files_cell_on_its_own_relation_alone():
    denied = GOLD[0] | {"holds": False, "source": "the study s"}
    links = (answer("A1", "result", "B1"), answer("A1", "after", "B1"))
    labelled = replace(
        pair := probed(*links, meta={"cells": GOLD[:1]}), pair=replace(pair.pair, marks=(denied,))
    )
    assert figures([labelled])[0] == [(0, 2), (None, 0)]


def test_gold_is_drawn_in_both_panels():
    texts = {place: [s.text for s in stripes] for place, stripes in with_gold(PAIR, {}).items()}
    assert texts["A2", "B1"] == texts["B1", "A2"] == ["gold: no relation"]
    assert texts["B2", "A1"] == ["gold: after"] and len(texts) == 6


def test_one_answer_a_question_puts_its_strength_in_its_cell():
    cells = cell_probabilities(PAIR)
    assert cells["A1", "B1"] == {"result": 0.9, "after": 0, "none": 0.1}
    assert cells["A1", "B2"] == {"result": 0, "after": 0.3, "none": 0.7}
    assert cells["B1", "A2"] == {"reason": 0, "none": 1}


def test_the_share_of_unrelated_pairs_with_a_link_follows_the_threshold():
    controls = [{"reason": 0.9, "after": 0.2}, {"after": 0.6}, {}, None]
    pairs = [replace(PAIR, control_pair=control) for control in controls]

    def linked(pairs, threshold):
        return results_of(pairs).summary(threshold)["overall"]["unrelated_linked"]["value"]

    assert [linked(pairs, threshold) for threshold in (0.5, 0.7)] == [2 / 3, 1 / 3]
    assert linked([pair.only(["after"]) for pair in pairs], 0.5) == 1 / 3
