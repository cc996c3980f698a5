import pytest

from benchmarks.batching import OneAtATime
from disq_core.models.contract import Query, Refusal
from disq_core.models.loading import QA_MODEL, load_model

pytestmark = pytest.mark.usefixtures("real_models")

FLOOD = ("The town closed the bridge.", "Heavy rain had flooded the river on Monday.")
PAIRS = (
    FLOOD,
    ("Prices didn't rise by 3.5% (or $1,000).", "O'Neill's re-election bid, however, collapsed."),
    ("Go!", "The referee, who had waited all afternoon for the storm to pass, blew her whistle."),
)
QUESTIONS = ("Why did the town close the bridge?", "What happened?", "Who blew a whistle, and why?")


@pytest.fixture(scope="module")
def model():
    return load_model(QA_MODEL, device="cpu")


def query(question, sentence1, sentence2, side=2):
    return Query(question=question, sentence1=sentence1, sentence2=sentence2, answer_side=side)


@pytest.fixture(scope="module")
def queries():
    return [query(q, *pair, side) for pair in PAIRS for q in QUESTIONS for side in (1, 2)]


def test_batched_answers_equal_plain_calls_made_one_at_a_time(model, queries):
    plain = OneAtATime(QA_MODEL, model.info.revision)
    for each, reply in zip(queries, model.answer(queries), strict=True):
        text, strength = plain.answer(each)
        assert reply.text == text
        assert reply.strength == pytest.approx(strength, abs=1e-3)


def test_the_answer_comes_from_the_sentence_asked_for(model):
    right, wrong = model.answer([query("When was the river flooded?", *FLOOD, s) for s in (2, 1)])
    assert (right.text, right.start, right.end) == ("Monday", 36, 42)
    assert right.strength > 0.5 > wrong.strength
    assert wrong.text == FLOOD[0][wrong.start : wrong.end]


def test_offsets_count_code_points_after_emoji_and_combining_accents(model):
    sentence = "🎉👩‍🔬  The prize went to Rene\u0301e Dupre\u0301 this year."
    [reply] = model.answer([query("Who won the prize?", "Cafe\u0301 news 🙂.", sentence)])
    assert reply.text == sentence[reply.start : reply.end] == "Rene\u0301e Dupre\u0301"


@pytest.mark.parametrize("before", [0, 40, 80])
def test_an_answer_is_found_anywhere_in_text_longer_than_the_model_takes(model, before):
    filler = [f"Train {n} leaves the station at dawn." for n in range(80)]
    sentence = " ".join([*filler[:before], "The key is under the blue vase.", *filler[before:]])
    [reply] = model.answer([query("Where is the key?", "We looked around.", sentence)])
    assert "blue vase" in reply.text
    assert sentence[reply.start : reply.end] == reply.text


def test_a_question_too_long_is_refused_and_the_others_are_answered(model):
    refused, answered = model.answer([query("why " * 600, *FLOOD), query("When?", *FLOOD)])
    assert "512" in refused.reason
    assert answered.text


@pytest.mark.parametrize("sentence", ["", " ", "…!?", "🙂"])
def test_a_sentence_with_no_word_is_refused(model, sentence):
    [result] = model.answer([query("Why?", "It rained.", sentence)])
    assert result == Refusal(reason="sentence 2 has no word that could be an answer")


def test_a_squad_2_model_is_described_without_warnings(model):
    info = model.info
    assert (info.family, info.dtype, info.device) == ("extractive", "float32", "cpu")
    assert len(info.revision) == 40
    assert info.warnings == ()


def test_a_squad_1_model_is_said_not_to_abstain():
    [warning] = load_model("distilbert/distilbert-base-cased-distilled-squad").info.warnings
    assert "cannot abstain" in warning
