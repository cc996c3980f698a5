import json

import pytest

from disq_core.errors import DisqError
from disq_core.events.phrasing import phrase_events
from disq_core.files.source import SourceFile
from disq_core.probes.open.wording import DEFAULT_WORDING, Wording
from disq_core.probes.registry import read_wording
from disq_core.probes.relations import RELATIONS


def ask(relation, text, wording=DEFAULT_WORDING):
    return wording.question(relation, phrase_events([text])[0])


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("The mayor resigned.", "Why did the mayor resign?"),
        ("Maria teaches in the U.S.", "Why does Maria teach in the U.S.?"),
        ("the bridge was closed", "Why was the bridge closed?"),
        ("I do n't like it", "Why don't I like it?"),
        ("it's been raining", "Why has it been raining?"),
        ("it’s not a mistake", "Why is it not a mistake?"),
        ("we cannot stay", "Why can we not stay?"),
        ("there are no seats", "Why are there no seats?"),
        ("he came and sat down", "Why is it that he came and sat down?"),
        ("the man who came has left", "Why is it that the man who came has left?"),
        ("if it rains, we stay", "What is the reason for “if it rains, we stay”?"),
        ("close the door", "What is the reason for “close the door”?"),
        ("a great day", "What is the reason for “a great day”?"),
        ("The world changing", "What is the reason for “The world changing”?"),
        ("did he leave?", "What is the reason for “did he leave?”"),
    ],
)
def test_a_question_suits_the_grammar_of_its_event(text, question):
    assert ask("reason", text) == question


def test_a_question_takes_the_tense_of_its_event():
    assert ask("during", "she slept") == "What was going on when she slept?"
    assert ask("during", "she sleeps well") == "What is going on while she sleeps well?"


def test_braces_in_an_event_stay_text():
    for relation in RELATIONS:
        assert "{inverted} {0}" in ask(relation, "he typed {inverted} {0} twice")


@pytest.mark.parametrize(
    "data",
    [
        b'reason = "How come {event}?"\n[after]\npast = "And once {event}?"',
        b'\xef\xbb\xbf{"reason": "How come {event}?", "after": {"past": "And once {event}?"}}',
    ],
)
def test_a_file_replaces_only_what_it_names(data):
    wording = Wording.from_dict(read_wording(SourceFile("mine.txt", data), "open"))
    assert ask("reason", "she slept", wording) == "How come she slept?"
    assert ask("after", "she slept", wording) == "And once she slept?"
    assert ask("after", "a great day", wording) == ask("after", "a great day")
    assert Wording.from_dict(json.loads(json.dumps(wording.templates))) == wording
    assert list(wording.templates) == list(RELATIONS)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "sets no wording"),
        (b'{"reason": "\\ud800 {event}"}', "not a TOML or JSON file"),
        (b"[1, 2]", "not a TOML or JSON file"),
        (b'{"reason": ', "not a TOML or JSON file"),
        (b'cause = "Why {event}?"', "'cause' is not a relation"),
        (b'reason.future = "Why {event}?"', "'future', under reason, is not a form"),
        (b'reason = "Why?"', "must be text that holds"),
        (b"reason = 3", "must be text that holds"),
        (b'reason = "Why {event} {who}?"', "holds '{who}'"),
    ],
)
def test_a_bad_file_is_refused_by_name_with_the_cause(data, message):
    with pytest.raises(DisqError, match=f"mine.toml.*{message}"):
        read_wording(SourceFile("mine.toml", data), "open")
