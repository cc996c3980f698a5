import logging
import math
import socket
import threading
import time
import traceback
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from disq_core.errors import DisqError
from disq_core.models.loading import JUDGING, WRITING, load_model
from disq_core.models.served import client as chat_client
from disq_core.models.served.endpoints import check_endpoint, find_key
from disq_core.models.spec import ModelSpec
from tests.chat_servers import completion, fake_server
from tests.flood import CLAIMS, WHY

KEY = "made-up-0123456789-abcdefghij"


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("DISQ_API_KEY", KEY)
    monkeypatch.setattr(chat_client, "FIRST_WAIT_SECONDS", 0.001)
    with fake_server() as server:
        yield server


def connect(server, *script):
    model = load_model("fake", JUDGING, endpoint=server.url)
    server.requests.clear()
    server.script += script
    return model


def failing(status, message="busy", headers=None):
    return lambda request: request.send({"error": {"message": message}}, status, headers)


def within_200(error):
    return lambda request: request.send({"error": error})


def saying(*arguments, **choice):
    return lambda request: request.send(completion(*arguments, **choice))


def test_spellings_of_yes_and_no_are_summed(server):
    listed = {"Yes": 0.3, " yes": 0.2, "True": 0.1, "Yesterday": 0.1, "No": 0.15, "FALSE": 0.05}
    [verdict] = connect(server, saying("Yes", listed)).judge(CLAIMS[:1])
    assert (verdict.strength, verdict.mass) == pytest.approx((0.75, 0.8))
    assert verdict.prompt == server.requests[0].prompt


def test_an_open_answer_has_the_probability_of_not_abstaining(server):
    [reply] = connect(server, saying("Heavy rain", {"Heavy": 0.5, "None": 0.2})).answer([WHY])
    assert (reply.start, reply.end, reply.logit) == (0, 10, pytest.approx(math.log(4)))


def test_a_server_that_refuses_options_is_asked_without_them(server):
    def strict(request):
        for option, named in (
            ("logprobs", "logprobs"),
            ("temperature", "temperature"),
            ("max_tokens", "max_completion_tokens"),
        ):
            if option in request.request_json:
                return failing(400, f"Unsupported: see {named}")(request)
        return saying("The answer is **no**.")(request)

    server.usual = strict
    model = connect(server)
    assert "no probabilities" in model.info.warnings[0]
    assert "temperature" in model.info.warnings[1]
    assert model.judge(CLAIMS[:1])[0].strength == 0
    server.usual = saying("Perhaps")
    assert "neither yes nor no" in model.judge(CLAIMS[:1])[0].reason


def stalled(_):
    time.sleep(1)


def dripping(request):
    request.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
    for _ in range(1000):
        request.wfile.write(b" ")
        time.sleep(0.05)


@pytest.mark.parametrize(
    "fault",
    [
        failing(429),
        failing(500),
        failing(500, "upstream request took too long"),
        failing(503, headers={"Retry-After": "soon"}),
        stalled,
        dripping,
        lambda request: None,
        lambda request: request.send(completion("No"), cut=True),
        lambda request: request.send(completion("No"), headers={"Content-Length": 20}),
        lambda request: request.send({"choices": []}),
        saying("No", {"No": 1}, finish_reason="abort"),
        saying("No", {"No": 1}, finish_reason="network_error"),
        saying("No", {"No": 1}, finish_reason=None),
        saying("No", {"No": 1}, error={"code": 502, "message": "Provider disconnected"}),
        saying(""),
        saying("No"),
    ],
)
def test_a_passing_fault_is_retried(server, monkeypatch, fault):
    monkeypatch.setenv("DISQ_API_TIMEOUT", "0.5")
    assert connect(server, fault).judge(CLAIMS[:1])[0].strength == pytest.approx(0.75)
    assert len(server.requests) >= 2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_holds_back_the_next_request(server, as_date):
    def limited(request):
        later = format_datetime(datetime.now(UTC) + timedelta(seconds=1.6), usegmt=True)
        failing(429, headers={"Retry-After": later if as_date else "0.5"})(request)

    connect(server, limited).judge(CLAIMS[:1])
    first, second = server.requests
    assert second.at - first.at >= 0.5


@pytest.mark.parametrize(
    ("fault", "message", "tries"),
    [
        (failing(500, "out of workers"), r"500: out of workers\), on the last of 6 tries", 6),
        (failing(429, headers={"Retry-After": 3600}), "a wait of 60 minutes", 1),
        (failing(402, "Ask for fewer max_tokens"), "out of credit .402: Ask for fewer", 1),
        (within_200({"code": 402, "message": "Insufficient credits"}), "out of credit", 1),
        (within_200({"message": "Upstream is down"}), "Upstream is down", 6),
        (failing(403, "Key limit exceeded"), "the key .403: Key limit exceeded", 2),
        (failing(404, "no such model"), "Check the model's name", 1),
        (failing(307, headers={"Location": "/elsewhere"}), "turned down", 1),
    ],
)
def test_a_lasting_fault_ends_with_its_cause(server, fault, message, tries):
    model = connect(server)
    server.usual = fault
    with pytest.raises(DisqError, match=message):
        model.judge(CLAIMS[:1])
    assert len(server.requests) == tries


FLAGGED = {"message": "Your input needs moderation", "metadata": {"reasons": ["violence"]}}
PROVIDERS = {"message": "Provider returned error", "metadata": {"raw": "maximum context length"}}


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ([within_200({"code": 400, "message": "The prompt is too long"})], "is too long for fake"),
        ([lambda request: request.send({"error": PROVIDERS}, 400)], "is too long for fake"),
        ([lambda request: request.send({"error": FLAGGED}, 403)], "flagged for violence"),
        ([failing(403, "Blocked by a firewall")], "forbade a prompt (403: Blocked by a firewall)"),
        ([saying("")] * 3, "an empty reply"),
        ([saying(message={"content": None, "reasoning": "Yes"})] * 3, "a thought and no answer"),
        ([saying("Yes")] * 3, "no probabilities"),
        ([saying("It is not true.", {"It": 0.9, "No": 0.1})] * 2, "no probability for its yes"),
    ],
)
def test_a_fault_of_one_question_refuses_it_alone(server, monkeypatch, script, reason):
    monkeypatch.setenv("DISQ_API_CONCURRENCY", "1")
    model = connect(server, *script)
    assert reason in model.judge(CLAIMS[:1])[0].reason
    assert model.judge(CLAIMS[:1])[0].strength == pytest.approx(0.75)


def test_a_long_row_of_useless_replies_is_not_paid_for_to_the_end(server, monkeypatch):
    monkeypatch.setattr(chat_client, "_USELESS_IN_A_ROW", 3)
    model = connect(server)
    server.usual = saying("Yes")
    with pytest.raises(DisqError, match="3 questions in a row"):
        model.judge(CLAIMS)


def test_probabilities_that_come_late_are_not_mixed_in_either(server):
    server.script.append(saying("Yes"))
    assert connect(server).judge(CLAIMS[:1])[0].strength == 1


def test_the_chosen_token_counts_where_it_is_not_listed(server):
    listed = [
        {"token": "Yes", "logprob": math.log(0.2)},
        {"token": "ĠNo", "logprob": math.log(0.1)},
    ]
    place = {"token": "No", "logprob": math.log(0.7), "top_logprobs": listed}
    [verdict] = connect(server, saying("No", logprobs={"content": [place]})).judge(CLAIMS[:1])
    assert verdict.strength == pytest.approx(0.2)


def test_an_empty_thought_is_no_thinking(server):
    server.usual = spelt("<think>\n\n</think>\n\nyes", "<think>", "\n\n", "</think>", YES_HERE)
    info = connect(server).info
    assert (info.thinking_tokens, info.warnings) == (0, ())


@pytest.mark.parametrize(
    ("words", "cut"), [(1000, False), (1020, False), (1100, True), (3000, True)]
)
def test_a_prompt_that_the_server_cut_in_silence_is_refused(server, words, cut):
    def ollama(request):
        tokens = 2 * len(request.prompt.split())
        usage = {"prompt_tokens": tokens if tokens <= 2048 else 2050}
        request.send(completion("Yes") | {"usage": usage})

    server.usual = ollama
    [found] = connect(server).writer.weigh(["raining " * words])
    assert getattr(found, "too_long", False) == cut


def test_a_server_that_is_not_running_is_named_at_once():
    with socket.socket() as reserved, pytest.raises(DisqError, match="cannot be reached"):
        reserved.bind(("127.0.0.1", 0))
        load_model("fake", JUDGING, endpoint=f"http://127.0.0.1:{reserved.getsockname()[1]}")


def spelt(text, *tokens, **message):
    """`tokens` are a token each, or a token and the likeliest in its place."""

    def place(token, listed=None):
        top = [{"token": t, "logprob": math.log(p)} for t, p in (listed or {token: 1}).items()]
        return {"token": token, "top_logprobs": top}

    places = [place(*own) if isinstance(own, tuple) else place(own) for own in tokens]
    choice = {"message": {"content": text, **message}, "logprobs": {"content": places}}
    return lambda request: request.send({"choices": [choice]})


YES_HERE = (" yes", {" yes": 0.8, " no": 0.2})


@pytest.mark.parametrize(
    ("reply", "strength"),
    [
        (spelt("Yes", "Yes"), 1),
        (spelt("No", "No"), 0),
        (spelt("The answer is yes.", "The", " answer", " is", YES_HERE, "."), 0.8),
        (spelt("I would say yes.", "I", " would", " say", YES_HERE, "."), 0.8),
        (spelt("No doubt: yes", "No", " doubt", ":", YES_HERE), 0.8),
        (spelt("yes", "<think>", "\n\n", "</think>", YES_HERE, reasoning_content=""), 0.8),
        (spelt("<think>\n</think>yes", "<think>", "\n", "</think>", YES_HERE), 0.8),
        (spelt("Yes", ("Yes", {"Yes": 0.4, "No": 0.35, "no": 0.25})), 0.50025),
        (spelt("<think>No?</think> yes", "<think>", "No", "?", "</think>", YES_HERE), 0.8),
        (spelt("yes", "yes", " or no", "</think>", YES_HERE, reasoning_content="yes or no"), 0.8),
        (spelt("yes", YES_HERE, reasoning="No, wait."), 0.8),
    ],
)
def test_a_verdict_is_read_where_it_stands_and_never_against_the_text(server, reply, strength):
    [verdict] = connect(server, reply).judge(CLAIMS[:1])
    assert verdict.strength == pytest.approx(strength, abs=1e-5)


def test_a_sure_answer_is_a_link_and_a_cut_one_is_marked(server):
    cut = saying("Heavy rain and", {"Heavy": 1}, finish_reason="length")
    [reply] = connect(server, cut).answer([WHY])
    assert reply.strength > 0.99 and reply.cut == "answer"


def test_a_model_that_thinks_first_gets_room_and_its_thought_is_kept(server):
    def thinker(request):
        short = request.request_json["max_tokens"] < 100
        said = "<think>Let me see" + "</think>\n\nNo." * (not short)
        saying(said, finish_reason="length" if short else "stop")(request)

    server.usual = thinker
    model = connect(server)
    [verdict] = model.judge(CLAIMS[:1])
    assert (verdict.strength, verdict.thinking) == (0, "Let me see")
    assert "at most 1,024 tokens" in model.info.warnings[-1]
    brief = load_model("fake", JUDGING, endpoint=server.url, thinking_tokens=20)
    assert "was cut before any answer" in brief.judge(CLAIMS[:1])[0].reason


def test_the_users_fields_go_with_each_request_and_a_hosts_minimum_is_met(server):
    def host(request):
        if request.request_json["max_tokens"] < 20:
            return failing(400, "Invalid 'max_tokens': Expected a value >= 20, but got 16.")(
                request
            )
        return (failing(400, "seed is unknown") if "seed" in request.request_json else saying())(
            request
        )

    def load(fields):
        spec = ModelSpec(model="fake", endpoint=server.url, request=fields)
        return load_model(spec.model, JUDGING, **spec.loading())

    server.usual = host
    load('{"reasoning_effort": "low", "logprobs": null}').judge(CLAIMS[:1])
    sent = server.requests[-1].request_json
    assert (sent["reasoning_effort"], sent["max_tokens"], "top_logprobs" in sent) == (
        "low",
        20,
        False,
    )
    for fields, message in (('{"seed": 1}', "with --request"), ("low", "JSON object")):
        with pytest.raises(DisqError, match=message):
            load(fields)


def test_requests_run_a_few_at_a_time_and_keep_their_order(server, monkeypatch):
    monkeypatch.setenv("DISQ_API_CONCURRENCY", "3")
    model = load_model("fake", WRITING, endpoint=server.url)
    together, open_now, counts = threading.Barrier(3, timeout=20), set(), []

    def echo(request):
        open_now.add(request)
        together.wait()
        counts.append(len(open_now))
        together.wait()
        open_now.remove(request)
        request.send(completion(request.prompt))

    server.usual, prompts = echo, list("abcdefghijkl")
    assert [each.text for each in model.writer.generate(prompts, max_tokens=4)] == prompts
    assert max(counts) == 3


@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_that_the_server_echoes_goes_no_further(server, caplog, status):
    caplog.set_level(logging.DEBUG)
    model, echo = connect(server), f"got {KEY}, or {KEY[:12]}***"
    server.usual = saying(echo) if status == 200 else failing(status, echo)
    try:
        shown = repr([model.answer([WHY]), model.judge(CLAIMS[:1])])
    except DisqError as error:
        shown = "".join(traceback.format_exception(error))
    assert server.requests[0].headers["Authorization"] == f"Bearer {KEY}"
    assert KEY[:12] not in shown + caplog.text + repr(model.info)


def test_a_word_of_a_placeholder_key_stays_in_an_answer(server, monkeypatch):
    monkeypatch.setenv("DISQ_API_KEY", "sk-no-key-required")
    assert (
        connect(server, saying("repairs required", {"repairs": 1})).answer([WHY])[0].text
        == "repairs required"
    )


@pytest.mark.parametrize(
    "url",
    [f"http://me:{KEY}@localhost/v1", f"http://localhost/v1?key={KEY}", f"http://localhost/{KEY}"],
)
def test_a_url_that_may_hold_a_key_is_refused_and_not_repeated(monkeypatch, url):
    monkeypatch.setenv("DISQ_API_KEY", KEY)
    with pytest.raises(DisqError) as raised:
        check_endpoint(url)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize("path", ["", "/", "/v1/", "/v1/chat/completions"])
def test_the_usual_ways_to_write_an_endpoint_mean_the_same(path):
    assert check_endpoint(f" http://localhost:8000{path}") == "http://localhost:8000/v1"


def test_openais_variable_is_used_for_openai_alone(monkeypatch):
    monkeypatch.delenv("DISQ_API_KEY", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert find_key("https://api.openai.com/v1") == KEY
    assert find_key("https://example.org/v1") is None
    assert find_key("http://api.openai.com/v1") is None


def test_the_key_goes_to_no_proxy_and_follows_no_redirect(server, monkeypatch):
    with fake_server() as other:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        model = connect(server, failing(307, headers={"Location": other.url}))
        with pytest.raises(DisqError, match="307"):
            model.judge(CLAIMS[:1])
    assert other.requests == []


def test_a_setting_that_is_no_number_is_named(server, monkeypatch):
    monkeypatch.setenv("DISQ_API_CONCURRENCY", "many")
    with pytest.raises(DisqError, match="DISQ_API_CONCURRENCY is 'many'"):
        connect(server)


@pytest.mark.parametrize(
    ("yes", "replies"),
    [
        (True, ["No explicit cause is given, but the answer is yes.", "**Yes** it is", "TRUE",
                "No contradiction here, so yes.", "I would say yes.", "Hard one. I’d say **yes**",
                'The statement "A is not B" is true.',
                r"\boxed{Yes}"]),
        (False, ["I don't think that is true.", "That isn't true.", "Not true.", "No it is not",
                 "Although it is true that he left, the answer is no.", "True or false? False.",
                 "Based on the passage, no, it is not", "The answer to the question is no.",
                 "It is true that rain fell, but it is not the reason. No.", "Probably no.",
                 "I think no, because it came first.",
                 "The answer is no in this case.", r"\boxed{\text{No}}"]),
        (None, ["It is unlikely that this is true.", "I cannot say yes.", "There is no way to tell",
                "I would not say yes.", "I would say no one knows.",
                "To determine whether the statement is true, we need to look at the two"]),
    ],
)  # fmt: skip
def test_a_verdict_is_taken_only_where_it_is_plain(server, yes, replies):
    server.usual = saying("Yes")
    model = connect(server)
    for reply in replies:
        server.usual = saying(reply)
        [found] = model.judge(CLAIMS[:1])
        assert (
            "not plainly" in found.reason
            if yes is None
            else (found.strength > 0.5, found.reply) == (yes, reply)
        )


def test_a_thought_that_the_template_opened_is_noticed(server):
    def thinker(request):
        short = request.request_json["max_tokens"] < 100
        saying("Well, I" + "</think>No" * (not short), finish_reason="length" if short else "stop")(
            request
        )

    server.usual = thinker
    [verdict] = connect(server).judge(CLAIMS[:1])
    assert (verdict.strength, verdict.thinking) == (0, "Well, I")


@pytest.mark.parametrize(
    ("reply", "start"),
    [("The answer is None.", None), (r"\boxed{None}", None),
     ('Here is the answer:\n\n"Heavy rain"', 0), ("```text\nHeavy rain\n```", 0)],
)  # fmt: skip
def test_an_open_answer_is_taken_out_of_its_wrapping(server, reply, start):
    server.usual = saying("Yes")
    [found] = connect(server, saying(reply)).answer([WHY])
    assert (found.start, found.strength) == (start, start is not None)
