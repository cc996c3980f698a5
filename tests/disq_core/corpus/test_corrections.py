from dataclasses import replace

import pytest

from disq_core.corpus.alignment import align_event
from disq_core.corpus.corrections import EventEdit, corrected_pair, edit_of
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from tests.made_up import EVENTS, pair

PAIR = pair(events=EVENTS, salient=(("A2", "B1"), ("A1", "B2")))
EDITS = [edit_of(PAIR, event) for event in EVENTS]


def test_a_reworded_event_stays_salient():
    edits = [EDITS[0], replace(EDITS[1], text="the wind rose"), *EDITS[2:]]
    assert corrected_pair(PAIR, EVENTS, edits).salient == PAIR.salient


def test_a_deleted_event_hands_nothing_to_another():
    edits = [replace(EDITS[1], text="the wind rose"), *EDITS[2:]]
    assert corrected_pair(PAIR, EVENTS, edits).salient == (("A1", "B1"),)


def test_an_event_with_no_sentence_is_asked_for_it():
    with pytest.raises(DisqError, match="Choose the sentence of the event “rain”"):
        corrected_pair(PAIR, EVENTS, [*EDITS, EventEdit(side=0, text="rain")])


def test_a_reworded_event_keeps_its_depth_and_stays_a_state():
    pair = Pair(id="p", sentence1="He left because the town was poor.", sentence2="It rained.")
    texts = [(1, "he left"), (1, "the town was poor"), (2, "it rained")]
    events = [
        align_event(pair.sentence(side), text, id=name, side=side)
        for name, (side, text) in zip(("A1", "A2", "B1"), texts, strict=True)
    ]
    events[1] = replace(events[1], depth=1, episodic=False)
    edits = [edit_of(pair, event) for event in events]
    edits[1] = replace(edits[1], text="The town was poor")
    reworded = corrected_pair(pair, events, edits).events[1]
    assert (reworded.text, reworded.depth, reworded.episodic) == ("The town was poor", 1, False)
