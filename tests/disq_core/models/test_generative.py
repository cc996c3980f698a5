import pytest

from disq_core.models.contract import Generation
from disq_core.models.generative import read_reply
from tests.flood import WHY


def read(text, logit=None):
    return read_reply(WHY, Generation(text=text, prompt="", logit=logit))


@pytest.mark.parametrize(
    ("text", "span"),
    [
        ("heavy RAIN", "Heavy rain"),
        ('Answer: "the river on Monday"\nI hope this helps.', "the river on Monday"),
        ("The town closed the bridge because heavy rain flooded it.", "Heavy rain had flooded"),
        ("River flooding.", "flooded the river"),
    ],
)
def test_an_answer_is_aligned_with_the_words_that_it_quotes_or_restates(text, span):
    reply = read(text)
    assert (WHY.sentence2[reply.start : reply.end], reply.strength) == (span, 1)


@pytest.mark.parametrize(
    "text",
    ["None.", "", "N/A", "I don’t know.", "Sentence 2 does not say.", "Because the bridge closed."],
)
def test_abstaining_or_repeating_the_asked_about_sentence_has_no_strength(text):
    assert read(text, logit=3).strength == 0


@pytest.mark.parametrize(
    "text",
    ["A lorry crashed on Monday.", "None of the engineers came.", "The river never flooded."],
)
def test_an_answer_that_is_not_in_the_text_keeps_its_strength_and_has_no_range(text):
    reply = read(text, logit=3)
    assert (reply.start, reply.end, reply.logit) == (None, None, 3)
