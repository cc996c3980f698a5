"""A model that thinks first gives the verdict that it writes afterwards, here and on llama.cpp."""

import shutil
from pathlib import Path

import pytest

from disq_core.models.families.engines import CausalEngine
from disq_core.models.loading import JUDGING, load_model
from disq_core.models.replies import HARMONY, split_thought
from tests.llama_cpp import llama_server
from tests.thinkers import PROMPTS, THOUGHTS, train_thinker


@pytest.fixture(scope="module")
def thinker(tmp_path_factory):
    return train_thinker(tmp_path_factory.mktemp("thinker"))


def check(model):
    verdicts = model.writer.weigh(list(PROMPTS))
    assert [verdict.thinking for verdict in verdicts] == [THOUGHTS[wet] for wet in PROMPTS.values()]
    assert verdicts[0].strength > 0.9 and verdicts[1].strength < 0.1
    assert all(verdict.mass > 0.9 and verdict.cut is None for verdict in verdicts)
    assert model.writer.generate(list(PROMPTS), max_tokens=9)[1].text == "The answer is no."


@pytest.mark.parametrize("trees", [True, False])
@pytest.mark.slow
def test_here_it_is_let_think_unasked(thinker, monkeypatch, trees):
    monkeypatch.setattr(CausalEngine, "_trees_agree", lambda _: trees)
    model = load_model(thinker, JUDGING, device="cpu", thinking_tokens=None if trees else 40)
    assert any("thinks before it answers" in said for said in model.info.warnings) == trees
    check(model)


def test_a_model_that_opens_its_own_thought_is_noticed(thinker, tmp_path):
    template = Path(shutil.copytree(thinker, tmp_path / "own"), "chat_template.jinja")
    template.write_text(template.read_text().rpartition("{{")[0] + "\n")
    check(load_model(str(template.parent), JUDGING, device="cpu"))


def test_a_thought_or_an_answer_that_is_cut_is_marked(thinker):
    brief = load_model(thinker, JUDGING, device="cpu", thinking_tokens=3).writer
    [verdict] = brief.weigh(["Is there rain today?"])
    assert (verdict.thinking, verdict.cut) == ("No, wait", "thought")
    whole = load_model(thinker, JUDGING, device="cpu", thinking_tokens=40).writer
    assert whole.generate(["Is there rain today?"], max_tokens=2)[0].cut == "answer"


@pytest.mark.usefixtures("programs")
def test_on_llama_cpp(thinker, tmp_path, monkeypatch):
    monkeypatch.setenv("DISQ_API_KEY", "made-up")
    with llama_server(thinker, tmp_path, "made-up") as url:
        check(load_model("thinker", JUDGING, endpoint=url, thinking_tokens=40))


def test_harmony_has_its_answer_in_the_final_channel():
    assert split_thought(f"{HARMONY.opening}No?{HARMONY.closing}{HARMONY.bridge}Yes") == (
        "No?",
        "Yes",
    )
