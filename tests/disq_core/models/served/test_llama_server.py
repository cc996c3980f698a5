"""A real server, which must agree with the same weights run here."""

import json

import pytest

from disq_core.errors import DisqError
from disq_core.models.contract import Choice, StructuredPrompt, Verdict
from disq_core.models.loading import JUDGING, WRITING, load_model
from tests.flood import CHAT, CLAIMS, WHEN, claim
from tests.llama_cpp import llama_server

KEY = "made-up-key-for-a-test"


@pytest.fixture(scope="module")
def running(programs, tmp_path_factory):
    with llama_server(CHAT, tmp_path_factory.mktemp("llama"), KEY) as url:
        yield url


@pytest.fixture
def url(running, monkeypatch):
    monkeypatch.setenv("DISQ_API_KEY", KEY)
    return running


def test_both_probes_agree_with_the_same_model_run_here(url):
    served, local = (
        load_model("smol", JUDGING, endpoint=url),
        load_model(CHAT, JUDGING, device="cpu"),
    )
    assert (served.info.family, served.info.warnings) == ("served", ())
    assert served.info.revision.endswith("model.gguf")
    # The server lists 20 tokens, and keeps its cache in float16.
    for there, here in zip(served.judge(CLAIMS), local.judge(CLAIMS), strict=True):
        assert there.logit == pytest.approx(here.logit, abs=0.05)
        assert there.mass == pytest.approx(here.mass, abs=0.03)
    [there], [here] = served.answer([WHEN]), local.answer([WHEN])
    assert (there.text, there.start, there.end) == (here.text, here.start, here.end)


def test_it_is_held_to_a_schema(url):
    model = load_model("smol", WRITING, endpoint=url)
    fields = {"city": {"enum": ["Paris", "Rome"]}, "in_europe": {"type": "boolean"}}
    asked = StructuredPrompt(prompt="What is the capital of France?", fields=fields)
    assert model.write_fields([asked], max_tokens=40)[0].values["city"] == "Paris"


def test_a_label_comes_as_json_with_its_probabilities(url):
    names = ("Paris", "Rome")
    question = "What is the capital of France?"
    choice = Choice(question=question, words=names, names=names, passage="", statements=())
    [picked] = load_model("smol", JUDGING, endpoint=url).choose([choice])
    assert json.loads(picked.reply) == {"label": "Paris"} and picked.chances[0] > 0.5


def test_a_prompt_past_the_servers_context_is_refused_alone(url):
    long, fine = load_model("smol", JUDGING, endpoint=url).judge(
        [claim("it rained " * 600), CLAIMS[0]]
    )
    assert "too long" in long.reason
    assert isinstance(fine, Verdict)


def test_a_wrong_key_and_a_wrong_path_get_plain_messages(url, monkeypatch):
    with pytest.raises(DisqError, match="usually ends in /v1"):
        load_model("smol", JUDGING, endpoint=url.replace("v1", "v9"))
    monkeypatch.setenv("DISQ_API_KEY", "another-made-up-key")
    with pytest.raises(DisqError, match="did not accept the key"):
        load_model("smol", JUDGING, endpoint=url)
