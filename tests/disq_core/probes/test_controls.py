from dataclasses import replace

from disq_core.corpus.pair import Pair
from disq_core.probes.controls import ControlPool

PAIRS = [
    Pair(id=f"{doc}{n}", sentence1=f"{doc} line {n}.", sentence2=f"{doc} line {n + 1}.", doc=doc)
    for doc in ("red", "green", "blue")
    for n in range(10)
]


def test_controls_are_three_different_sentences_of_other_documents():
    pool = ControlPool(PAIRS)
    for pair in PAIRS:
        picked = pool.pick(pair, 2)
        assert len(set(picked)) == 3
        assert {s.split()[0] for s in picked} <= {"red", "green", "blue"} - {pair.doc}


def test_controls_do_not_depend_on_the_order_of_the_dataset():
    assert ControlPool(PAIRS).pick(PAIRS[4], 1) == ControlPool(reversed(PAIRS)).pick(PAIRS[4], 1)


def test_one_document_or_none_gets_the_built_in_sentences():
    built_in = ControlPool(()).pick(PAIRS[0], 1)
    assert ControlPool(PAIRS[:10]).pick(PAIRS[0], 1) == built_in
    unplaced = [replace(pair, doc=None) for pair in PAIRS]
    assert ControlPool(unplaced).pick(unplaced[0], 1) == built_in
    assert ControlPool(PAIRS).pick(unplaced[0], 1) == built_in


def test_a_pair_is_never_its_own_control():
    pool = ControlPool(PAIRS)
    for pair in PAIRS:
        stray = replace(pair, doc="elsewhere")
        assert not {pair.sentence1, pair.sentence2} & {*pool.pick(stray, 1), *pool.pick(stray, 2)}
