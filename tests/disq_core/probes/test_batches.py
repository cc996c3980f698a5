from dataclasses import replace

import pytest

from disq_core import probe
from tests.judges import REASON, Scripted, sensed
from tests.made_up import EVENTS

MANY = (*(replace(EVENTS[0], id=f"A{n}") for n in range(1, 22)), *EVENTS[2:])


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"events": MANY}, "21 events, and the limit is 20"),
        ({"sentence1": "Rain fell " * 600, "sentence2": "Play ended" * 500}, "11,000 characters"),
    ],
)
def test_a_pair_past_the_limits_is_refused_before_any_question(fields, reason):
    model = Scripted(lambda claim: True)
    huge, usual = probe(
        [replace(sensed("huge", REASON), **fields), sensed("usual", REASON)],
        model,
        probe="true-false",
    )
    assert reason in huge.refusal and usual.refusal is None
    assert len(model.claims) == 12
