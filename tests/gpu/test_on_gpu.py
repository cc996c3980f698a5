"""Tiny random models of each family give on a GPU what they give on the CPU.

Nothing here needs a download, spaCy or the other tests' fixtures. `make gpu-check` runs it.
"""

import os
from dataclasses import replace

import pytest
import torch
import transformers

from disq_core.dcqa.finder.loading import load_finder
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.training.data import plan_stage
from disq_core.dcqa.finder.training.trainer import train
from disq_core.models.contract import Gap
from disq_core.models.families.engines import CausalEngine
from disq_core.models.files import locate
from disq_core.models.loading import ANSWERING, JUDGING, load_model
from disq_core.models.runtime.devices import choose_device, choose_dtype
from tests.disq_core.models.families.test_causal import SHARING, check
from tests.finders import cued, tiny_encoder
from tests.flood import CLAIMS, WHEN, WHY
from tests.tiny_models import tiny_network, tiny_tokenizer

DEVICE = os.environ.get("DISQ_TEST_DEVICE") or (torch.cuda.is_available() and "cuda")
WORDS = ["yes", "no", "none", "bridge", "closed", "open", "rain", "rained", "river", "dry", "Why"]

pytestmark = pytest.mark.skipif(not DEVICE, reason="needs a CUDA device")


def saved(folder, kind, auto_class, **settings):
    tiny_tokenizer(WORDS).save_pretrained(folder)
    network = tiny_network(kind, getattr(transformers, auto_class), vocab_size=256, **settings)
    network.save_pretrained(folder)
    return str(folder)


def on_both(folder, capability):
    return [load_model(folder, capability, device=on, dtype="float32") for on in (DEVICE, "cpu")]


def logits(results):
    return [result.logit for result in results]


@pytest.mark.parametrize("kind", ["llama", "gemma2", "gpt2"])
def test_trees_are_exact(kind):
    assert check(CausalEngine, tiny_network(kind, **SHARING[kind]).to(DEVICE)).tree_limit >= 28


@pytest.mark.parametrize(
    ("kind", "auto_class", "settings"),
    [
        ("llama", "AutoModelForCausalLM", {}),
        ("t5", "AutoModelForSeq2SeqLM", {"decoder_start_token_id": 0}),
        ("bert", "AutoModelForSequenceClassification", {"id2label": {0: "entailment", 1: "other"}}),
    ],
)
def test_verdicts_agree_with_the_cpu(tmp_path, kind, auto_class, settings):
    there, here = on_both(saved(tmp_path, kind, auto_class, **settings), JUDGING)
    assert there.info.device == choose_device(DEVICE)
    assert logits(there.judge(CLAIMS)) == pytest.approx(logits(here.judge(CLAIMS)), abs=1e-2)


def test_spans_agree_with_the_cpu(tmp_path):
    there, here = on_both(saved(tmp_path, "bert", "AutoModelForQuestionAnswering"), ANSWERING)
    asked = [WHY, WHEN]
    assert logits(there.answer(asked)) == pytest.approx(logits(here.answer(asked)), abs=1e-2)


def test_a_masked_models_states_agree_with_the_cpu(tmp_path):
    models = on_both(saved(tmp_path, "bert", "AutoModelForMaskedLM"), ANSWERING)
    there, here = (model.fill([Gap(before="rain", after="river")], ["so"])[0] for model in models)
    assert there.state == pytest.approx(here.state, abs=1e-2)


def test_a_generative_model_in_its_usual_number_type_stays_near_the_cpu(tmp_path):
    folder = saved(tmp_path, "llama", "AutoModelForCausalLM", initializer_range=0.05)
    there, here = (load_model(folder, JUDGING, device=on) for on in (DEVICE, "cpu"))
    assert getattr(torch, there.info.dtype) == choose_dtype(choose_device(DEVICE))
    assert logits(there.judge(CLAIMS)) == pytest.approx(logits(here.judge(CLAIMS)), abs=0.1)
    assert there.answer([replace(WHY, question="Why?")])[0].prompt


def test_a_finder_trains_there_and_answers_alike_on_the_cpu(tmp_path):
    recipe = Recipe(base=tiny_encoder(tmp_path / "base"), epochs=1, batch_size=4)
    data, folder = plan_stage([cued()], recipe, validation=0.2), tmp_path / "finder"
    trained = train(
        locate(recipe.base), data, recipe, folder, device=DEVICE, report=lambda *_: None
    )
    stage = trained.card.stages[-1]
    assert (stage["device"], stage["windows_a_step"]) == (DEVICE, 4)
    again = load_finder(str(folder), device="cpu").find([case.problem for case in data.validation])
    expected = [prediction.confidence for prediction in trained.after]
    assert [prediction.confidence for prediction in again] == pytest.approx(expected, abs=1e-2)
