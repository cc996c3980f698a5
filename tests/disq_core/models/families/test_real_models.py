"""Small trained models of each family, against plain `transformers` and against common sense."""

import re
from math import log

import pytest
import torch
from transformers import (
    AutoModelForCausalLM,
    AutoModelForSeq2SeqLM,
    AutoModelForSequenceClassification,
    AutoTokenizer,
)

from disq_core.errors import DisqError
from disq_core.models import generative
from disq_core.models.contract import Refusal, Verdict
from disq_core.models.loading import ANSWERING, JUDGING, WRITING, load_model
from tests.flood import CHAT, CLAIMS, WHEN, WHY, claim

pytestmark = pytest.mark.usefixtures("real_models")

BASE, SEQ2SEQ = "distilbert/distilgpt2", "google/flan-t5-small"
NLI = "cross-encoder/nli-deberta-v3-xsmall"


class Plain:
    def __init__(self, name):
        kind = {SEQ2SEQ: AutoModelForSeq2SeqLM, NLI: AutoModelForSequenceClassification}
        self.tokenizer = AutoTokenizer.from_pretrained(name, local_files_only=True)
        self.network = kind.get(name, AutoModelForCausalLM).from_pretrained(
            name, dtype=torch.float32, local_files_only=True
        )

    def generate(self, prompt, tokens):
        """The reply, and the probabilities of its first token."""
        inputs = self.tokenizer(prompt, return_tensors="pt")
        output = self.network.generate(
            **inputs,
            max_new_tokens=tokens,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
        reply = output.sequences[0, -len(output.logits) :]
        text = self.tokenizer.decode(reply, skip_special_tokens=True).strip()
        return text, output.logits[0][0].double().softmax(-1).numpy()

    def tokens(self, words):
        vocabulary = self.tokenizer.get_vocab()
        return [n for token, n in vocabulary.items() if token.lstrip("Ġ▁") in words]


@pytest.fixture(scope="module", params=[CHAT, BASE, SEQ2SEQ])
def model(request):
    return load_model(request.param, JUDGING, device="cpu")


@pytest.fixture(scope="module")
def plain(model):
    return Plain(model.info.name)


def test_verdicts_equal_plain_calls_made_one_at_a_time(model, plain):
    yes = plain.tokens({"yes", "Yes", "YES", "true", "True", "TRUE"})
    no = plain.tokens({"no", "No", "NO", "false", "False", "FALSE"})
    for verdict in model.judge(CLAIMS):
        _, odds = plain.generate(verdict.prompt, 1)
        assert verdict.logit == pytest.approx(log(odds[yes].sum() / odds[no].sum()), abs=1e-3)
        assert verdict.mass == pytest.approx(odds[yes + no].sum(), abs=1e-3)


def test_open_answers_equal_plain_calls_and_point_into_the_other_sentence(
    model, plain, monkeypatch
):
    monkeypatch.setattr(generative, "ANSWER_TOKENS", 12)
    why, when = model.answer([WHY, WHEN])
    assert re.search("river|Monday", WHEN.sentence2[when.start : when.end])
    for reply in (why, when):
        text, odds = plain.generate(reply.prompt, 12)
        assert reply.text == text.removeprefix("Sentence 2: ").partition("\n")[0]
    abstains = odds[[*plain.tokens({"none", "None", "NONE"}), plain.tokenizer.eos_token_id]].sum()
    assert when.logit == pytest.approx(log((1 - abstains) / abstains), abs=1e-3)


def test_the_family_and_the_prompt_follow_from_the_models_files(model):
    family, ending, warned = {
        CHAT: ("causal", "<|im_start|>assistant\n", False),
        BASE: ("causal", "\nAnswer:", True),
        SEQ2SEQ: ("seq2seq", "Answer yes or no.", False),
    }[model.info.name]
    assert (model.info.family, model.info.dtype) == (family, "float32")
    assert model.judge(CLAIMS[:1])[0].prompt.endswith(ending)
    assert any("no chat template" in warning for warning in model.info.warnings) == warned


def test_a_prompt_that_is_too_long_or_holds_a_control_token_is_refused_alone(model, plain):
    hostile = claim(f"it rained {plain.tokenizer.eos_token}")
    long, command, fine = model.judge([claim("it rained " * 5000), hostile, CLAIMS[0]])
    assert "tokens" in long.reason
    assert "would read as a command" in command.reason
    assert isinstance(fine, Verdict)
    assert model.judge([]) == model.answer([]) == []


def test_an_nli_model_gives_its_probability_of_entailment():
    *verdicts, refused = load_model(NLI, JUDGING, device="cpu").judge(
        [*CLAIMS, claim("rain " * 600)]
    )
    assert [verdict.strength > 0.5 for verdict in verdicts] == [True, False, True, False]
    assert isinstance(refused, Refusal)
    plain = Plain(NLI)
    for each, verdict in zip(CLAIMS, verdicts, strict=True):
        with torch.inference_mode():
            inputs = plain.tokenizer(each.passage, each.statement, return_tensors="pt")
            odds = plain.network(**inputs).logits[0].double().softmax(-1)
        entailed = odds[plain.network.config.label2id["entailment"]]
        assert verdict.logit == pytest.approx(float(entailed.logit()), abs=1e-3)


@pytest.mark.parametrize(
    ("capability", "name", "message"),
    [
        (ANSWERING, NLI, "no question-answering head and writes no text"),
        (JUDGING, "deepset/tinyroberta-squad2", "cannot take the true/false probe"),
        (WRITING, NLI, "writes no text"),
    ],
)
def test_an_unsuitable_head_is_named(capability, name, message):
    with pytest.raises(DisqError, match=f"{message}: its config names"):
        load_model(name, capability)
