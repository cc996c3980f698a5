"""A label, or any other field, is read only from a reply that is one."""

import json

import pytest

from disq_core.models.contract import Choice, StructuredPrompt
from disq_core.models.loading import CHOOSING, load_model
from disq_core.models.replies import named_option, read_fields
from tests.chat_servers import completion, fake_server

NAMES = ("Correct", "Incorrect", "Non-contextual", "Broken")
USUAL = Choice(question="Which?", words=NAMES, names=NAMES, passage="", statements=())


def label(reply, choice=USUAL, **how):
    found = named_option(reply, choice, **how)
    return found and choice.names[found[0]]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("__Incorrect__", "Incorrect"),
        ("**Label:** non‑contextual.", "Non-contextual"),
        ('The label is "Broken"', "Broken"),
        ('{"correct": false, "label": "Incorrect"}', "Incorrect"),
        ('```json\n{"label": "correct"}\n```', "Correct"),
        ('{"label": "Correct", "label": "Incorrect"}', None),
        ('{"label": "Partly correct"}', None),
        ('{"label": ["Correct"]}', None),
        ('{"correct": false}', None),
        ("I cannot determine the correct label.", None),
        ("The correct answer would be the storm.", None),
        ("Label: Correct\nWait, the text says otherwise.\nLabel: Incorrect", None),
        ("The answer is correct.", None),
        ("Correct?", None),
        ("~~Correct~~", None),
        ("Not correct", None),
        ("", None),
    ],
)
def test_prose_gives_no_label(reply, expected):
    assert label(reply) == expected


def test_labels_that_begin_alike_are_told_apart():
    names = ("Apt", "Apt but wrong", "-1", "1")
    choice = Choice(question="", words=tuple("ABCD"), names=names, passage="", statements=())
    replies = ("Apt, but wrong", "B)", "B) Apt but wrong", "-1", "1.", "Apt, but")
    assert [label(reply, choice) for reply in replies] == [*["Apt but wrong"] * 3, "-1", "1", None]
    assert label("Apt", choice, cut=True) is None


def test_several_fields_must_all_be_there_and_fit():
    fields = {"anchor": {"type": "integer"}, "question": {"type": "string"}}
    asked = StructuredPrompt(prompt="", fields=fields)
    whole = {"anchor": 2, "question": "*Why?*"}
    assert read_fields(json.dumps(whole), asked) == whole
    for reply in ('{"anchor": 2}', '{"anchor": true, "question": "Why?"}', "2"):
        assert read_fields(reply, asked) is None


@pytest.fixture
def server():
    with fake_server() as server:
        server.judge = load_model("fake", CHOOSING, endpoint=server.url)
        server.requests.clear()
        yield server


def test_a_server_is_asked_for_a_label_by_a_schema(server):
    server.usual = lambda request: request.send(completion('{"label": "Broken"}'))
    assert server.judge.choose([USUAL])[0].option == 3
    schema = server.requests[0].request_json["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["label"]["enum"] == list(NAMES)


def test_a_server_that_takes_no_schema_is_sent_none_again(server):
    def old(request):
        if "response_format" in request.request_json:
            return request.send({"error": "Unknown field"}, 400)
        return request.send(completion("Incorrect"))

    server.usual = old
    assert [server.judge.choose([USUAL])[0].option for _ in range(2)] == [1, 1]
    assert len(server.requests) == 3


@pytest.mark.parametrize(("second", "option"), [("Incorrect", 1), ("Hard to say", None)])
def test_an_unreadable_reply_is_asked_for_once_more(server, second, option):
    for text in ("It looks correct to me", second):
        server.script.append(lambda request, text=text: request.send(completion(text)))
    [found] = server.judge.choose([USUAL])
    assert (getattr(found, "option", None), len(server.requests)) == (option, 2)
