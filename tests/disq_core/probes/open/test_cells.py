"""How the heads' scores make a cell's log-odds, for two sentences of one event each."""

import numpy as np
import pytest

from disq_core.models.contract import Clause, TextPair
from disq_core.probes.open.cells import cell_logits
from disq_core.probes.relations import LINKING, RELATIONS

EVENT = (Clause(predicate=(3, 7), length=7, depth=0, episodic=True),)


def links(*, backwards, later=0.0, reading=None):
    """`later` is the log-odds that the answer's event is the later; `reading` has chances."""
    pair = TextPair(
        first="We left.",
        second="We sang.",
        backwards=backwards,
        first_clauses=EVENT,
        second_clauses=EVENT,
    )
    scores = np.log([(reading or {}).get(name, 0.01) for name in RELATIONS])
    times = [np.zeros(1), np.array([later])]
    logits = cell_logits(pair, 10.0, scores, [np.zeros(1)] * 2, times)[0, 0]
    return [
        name for name, odds in zip(RELATIONS, logits, strict=True) if name in LINKING and odds > 0
    ]


@pytest.mark.parametrize(
    ("backwards", "sign", "told", "against"),
    [(False, 1, "after", "before"), (True, -1, "before", "after")],
)
def test_an_order_against_that_of_the_text_needs_more_evidence(backwards, sign, told, against):
    assert links(backwards=backwards) == []
    assert links(backwards=backwards, later=sign) == [told]
    assert links(backwards=backwards, later=-sign) == []
    assert links(backwards=backwards, later=-3 * sign) == [against]


def test_a_cause_that_is_read_from_the_swapped_sentences_needs_more_evidence():
    doubtful, sure = ({"result": chance, "same-situation": 0.86 - chance} for chance in (0.28, 0.6))
    assert "result" in links(backwards=False, reading=doubtful)
    assert "result" not in links(backwards=True, reading=doubtful)
    assert "result" in links(backwards=True, reading=sure)
