import json

import pytest

from disq_core.corpus.alignment import align_event
from disq_core.errors import DisqError

SENTENCE = "However, the river has risen."
SRL = {
    "words": ["However", ",", "the", "river", "has", "risen", "."],
    "verbs": [
        {"verb": "has", "tags": ["O", "O", "O", "O", "B-V", "O", "O"]},
        {"verb": "risen", "tags": ["B-ARGM-DIS", "O", "B-ARG1", "I-ARG1", "O", "B-V", "O"]},
    ],
}
PAIR = {"sentence1": "It rained.", "sentence2": SENTENCE}


def aligned(sentence, text, **options):
    event = align_event(sentence, text, id="A1", side=1, **options)
    return [sentence[slice(*span)] for span in event.ranges], sentence[slice(*event.predicate)]


def test_offsets_count_code_points():
    assert align_event("Hi 🚀 rocket", "rocket", id="A1", side=1).ranges == ((5, 11),)
    assert aligned("The\u00a0cafe\u0301 closed.", "café closed") == (
        ["cafe\u0301 closed"],
        "closed",
    )


@pytest.mark.parametrize(
    ("sentence", "text", "pieces", "predicate"),
    [
        ("They packed and left the town.", "they left the town", ["They", "left the town"], "left"),
        ("We aren't paying it.", "we n't paying it", ["We", "n't paying it"], "paying"),
        (
            "He ran off, closing the door.",
            "He closed the door",
            ["He", "closing the door"],
            "closing",
        ),
        ("Prices have doubled.", "prices have doubled", ["Prices have doubled"], "doubled"),
    ],
)
def test_an_event_is_found_by_its_words(sentence, text, pieces, predicate):
    assert aligned(sentence, text) == (pieces, predicate)


def test_a_repeated_word_is_taken_nearest_the_rest():
    event = align_event("we ate and we then left town", "we left town", id="A1", side=1)
    assert event.ranges == ((11, 13), (19, 28))


def test_a_typed_predicate_must_be_in_the_sentence():
    assert aligned("The fall hurt him.", "the fall", predicate="Fall")[1] == "fall"
    with pytest.raises(DisqError, match="'rise' is not in sentence 1"):
        aligned("The fall hurt him.", "the fall", predicate="rise")
    with pytest.raises(DisqError, match="No word"):
        aligned("The fall hurt him.", "prices rose")


def test_srl_gives_the_same_events_apart_alongside_or_inline(read):
    pairs, srl = json.dumps(PAIR), json.dumps(SRL)
    for corpus in (
        read(pairs, srl={"srl": srl}),
        read({"pairs": pairs, "srl": f"[{srl}]"}),
        read(json.dumps(PAIR | {"srl2": SRL})),
    ):
        (event,) = corpus.pairs[0].events
        assert (event.id, event.side, event.text) == ("B1", 2, "the river risen")
        assert (event.ranges, event.predicate) == (((9, 18), (23, 28)), (23, 28))
        assert corpus.pairs[0].meta == {}


def test_srl_for_other_text_is_refused(read):
    with pytest.raises(DisqError, match="no sentence of the pairs"):
        read("s1,s2\nA,B\n", srl={"srl": json.dumps(SRL)})
    with pytest.raises(DisqError, match="not those of sentence1"):
        read(json.dumps(PAIR | {"srl1": SRL}))


def test_an_exported_range_must_lie_in_its_sentence(read):
    event = {"id": "A1", "side": 1, "text": "x", "ranges": [[0, 99]], "predicate": [3, 9]}
    with pytest.raises(DisqError, match=r"\[0, 99\] in event A1"):
        read(json.dumps(PAIR | {"events": [event]}))


def test_a_users_own_events_column_is_kept(read):
    assert read("s1,s2,events\nA,B,storm\n").pairs[0].meta == {"events": "storm"}
