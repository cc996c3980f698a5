import pytest

from disq_core.corpus.senses import SENSES, full_sense, turned


@pytest.mark.parametrize(
    ("label", "sense"),
    [
        ("reason", "Contingency.Cause.Reason"),
        ("Cause.Reason", "Contingency.Cause.Reason"),
        ("contingency.cause.reason", "Contingency.Cause.Reason"),
        ("ARG2 as instance", "Expansion.Instantiation.Arg2-as-instance"),
        ("cause", "Contingency.Cause"),
        ("expansion", "Expansion"),
        ("Contingency.Cause.Result+Belief", "Contingency.Cause+Belief.Result+Belief"),
        ("Temporal.Synchrony", "Temporal.Synchronous"),
        ("Comparison.Concession.Contra-expectation", "Comparison.Concession.Arg2-as-denier"),
        ("entrel", "EntRel"),
        ("general", "general"),
        ("原因", "原因"),
        ("", None),
    ],
)
def test_a_label_is_stored_by_its_full_name(label, sense):
    assert full_sense(label) == sense


def test_every_full_name_stands_for_itself():
    assert {sense for sense in SENSES if full_sense(sense.upper()) != sense} == set()


def test_turning_swaps_directed_senses_only():
    assert turned("Temporal.Asynchronous.Succession") == "Temporal.Asynchronous.Precedence"
    assert turned("Expansion.Manner.Arg2-as-manner") == "Expansion.Manner.Arg1-as-manner"
    assert turned("Comparison.Contrast") == "Comparison.Contrast"


def test_a_users_own_labels_are_kept_with_a_note(read):
    corpus = read("s1,s2,label\nA,B,Entailment\n")
    assert corpus.pairs[0].sense == "Entailment"
    assert "'Entailment'" in corpus.notes[0]


def test_a_second_sense_is_kept_in_meta(read):
    (pair,) = read("s1,s2,sense\nA,B,result; contrast\n").pairs
    assert pair.sense == "Contingency.Cause.Result"
    assert pair.meta == {"other_senses": ["Comparison.Contrast"]}
