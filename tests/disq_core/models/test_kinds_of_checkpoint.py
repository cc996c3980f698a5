"""Adapters, quantised and multimodal checkpoints, number types, and GPUs that torch cannot use."""

import json

import pytest
import torch
from peft import LoraConfig, get_peft_model
from transformers import (
    CONFIG_MAPPING,
    AutoModelForImageTextToText,
    AutoModelForMaskedLM,
    AutoModelForSequenceClassification,
    PreTrainedModel,
)
from transformers.integrations import hub_kernels

from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.training.trainer import load_base
from disq_core.errors import DisqError
from disq_core.models.contract import Claim
from disq_core.models.files import locate
from disq_core.models.loading import ANSWERING, JUDGING, load_model
from disq_core.models.runtime import devices
from tests.tiny_models import tiny_network, tiny_tokenizer

PROMPT = "it rained"


def saved(folder, network):
    tiny_tokenizer(["yes", "no", "it", "rained"]).save_pretrained(folder)
    network.save_pretrained(folder)
    return str(folder)


def logit(folder, **how):
    return load_model(folder, JUDGING, device="cpu", **how).writer.weigh([PROMPT])[0].logit


def plain_logit(network):
    tokenizer = tiny_tokenizer(["yes", "no", "it", "rained"])
    tokens = tokenizer(f"{PROMPT}\nAnswer:", return_tensors="pt")["input_ids"]
    yes, no = (
        network(input_ids=tokens)
        .logits[0, -1, tokenizer.convert_tokens_to_ids(["yes", "no"])]
        .tolist()
    )
    return yes - no


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("layer", ["q_proj", "lm_head"])
def test_an_adapter_answers_as_it_does_in_peft(tmp_path, layer):
    base = saved(tmp_path / "base", network := tiny_network("llama", tie_word_embeddings=True))
    settings = LoraConfig(task_type="CAUSAL_LM", target_modules=[layer], init_lora_weights=False)
    adapted = get_peft_model(network, settings)
    adapted.peft_config["default"].base_model_name_or_path = base
    adapted.save_pretrained(adapter := str(tmp_path / "adapter"))
    assert logit(adapter) == pytest.approx(plain_logit(adapted), abs=1e-3) != logit(base)
    revision = load_model(adapter, JUDGING).info.revision
    saved(tmp_path / "base", tiny_network("llama", initializer_range=0.1))
    with pytest.raises(DisqError, match="have changed"):
        load_model(adapter, JUDGING, revision=revision)


@pytest.mark.parametrize("kind", ["llava", "gemma3", "mistral3", "qwen2_5_vl"])
def test_a_multimodal_model_runs_on_text_alone(tmp_path, kind):
    usual = CONFIG_MAPPING[kind]()
    text = tiny_network(
        usual.text_config.model_type.replace("qwen2_5_vl_text", "qwen2")
    ).config.to_dict()
    if kind == "qwen2_5_vl":
        text |= {"model_type": "qwen2_5_vl_text"}
        text["rope_parameters"] |= {"mrope_section": [1, 1, 2]}
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "depth": 1}
    small |= {"num_attention_heads": 2, "num_heads": 2, "head_dim": 8, "out_hidden_size": 32}
    config = CONFIG_MAPPING[kind](
        text_config=text, vision_config=usual.vision_config.to_dict() | small
    )
    network = AutoModelForImageTextToText.from_config(config).eval()
    assert logit(saved(tmp_path, network)) == pytest.approx(plain_logit(network), abs=1e-3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"quantization_config": {"quant_method": "gptq", "bits": 4}}, "quantised.*serve this one"),
        (
            {"quantization_config": {"quant_method": "bitsandbytes", "load_in_4bit": True}},
            "pip install.*bitsandbytes",
        ),
        ({"quantization": {"bits": 4}}, "mlx_lm.server"),
    ],
)
def test_a_quantised_model_that_cannot_run_is_refused_before_its_weights(tmp_path, change, message):
    saved(tmp_path, tiny_network("llama"))
    (tmp_path / "model.safetensors").write_bytes(b"never read")
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(DisqError, match=message):
        load_model(str(tmp_path), JUDGING)


def test_gguf_is_sent_to_llama_cpp(tmp_path):
    (tmp_path / "model-q4.gguf").write_bytes(b"GGUF")
    with pytest.raises(DisqError, match="llama-server"):
        load_model(str(tmp_path))


def test_without_its_chat_template_a_model_gets_plain_text(tmp_path):
    folder = saved(tmp_path, network := tiny_network("llama"))
    (tmp_path / "chat_template.jinja").write_text("< {{ messages[0].content }} >")
    chat, plain = (load_model(folder, JUDGING, chat_template=on).writer for on in (True, False))
    assert chat.weigh([PROMPT])[0].prompt == f"< {PROMPT} >"
    usual, cued = plain.weigh([PROMPT, f"{PROMPT} Answer: "])
    assert usual.logit == pytest.approx(plain_logit(network), abs=1e-3)
    assert cued.prompt == f"{PROMPT} Answer: "


def test_one_model_is_in_memory_once_for_each_number_type(tmp_path):
    folder = saved(tmp_path, tiny_network("llama"))
    judge, half = load_model(folder, JUDGING), load_model(folder, JUDGING, dtype="bfloat16")
    assert load_model(folder, ANSWERING, device=judge.info.device).writer is judge.writer
    assert half.info.dtype == "bfloat16" and half.info.torch == torch.__version__
    assert half.writer.weigh([PROMPT])[0].logit == pytest.approx(logit(folder), abs=0.5)


def test_a_gpu_that_torch_cannot_use_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices, "_lists_gpu", lambda: True)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    folder = saved(tmp_path, tiny_network("llama"))
    assert (
        "This ran on the CPU. This machine has a GPU"
        in load_model(folder, JUDGING).info.warnings[-1]
    )
    with pytest.raises(DisqError, match=r"no device 'cuda'.*pip install.*cu126"):
        load_model(folder, JUDGING, device="cuda")


@pytest.mark.parametrize("training", [False, True])
def test_no_kernel_is_fetched_from_the_hub(tmp_path, monkeypatch, training):
    asked = []
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", lambda _, on, *__: asked.append(on))
    monkeypatch.setattr(hub_kernels, "get_kernel", lambda name, **_: pytest.fail(f"fetched {name}"))
    folder = saved(tmp_path, tiny_network("bert", AutoModelForMaskedLM))
    config = json.loads((tmp_path / "config.json").read_text())
    config["attn_implementation"] = "kernels-community/flash-attn2"
    (tmp_path / "config.json").write_text(json.dumps(config))
    if training:
        load_base(locate(folder), Recipe(base=folder), None)
    else:
        load_model(folder)
    assert asked == [False]


def test_a_classifier_that_reads_the_last_token_is_not_given_padding_there(tmp_path):
    sizes = {"d_model": 32, "d_head": 8, "n_head": 4, "n_layer": 2, "d_inner": 48}
    config = CONFIG_MAPPING["xlnet"](
        **sizes, vocab_size=128, initializer_range=0.3, id2label={0: "entailment", 1: "other"}
    )
    torch.manual_seed(0)
    AutoModelForSequenceClassification.from_config(config).save_pretrained(tmp_path)
    tokenizer = tiny_tokenizer(["it", "rained"])
    tokenizer.padding_side = tokenizer.init_kwargs["padding_side"] = "left"
    tokenizer.save_pretrained(tmp_path)
    model = load_model(str(tmp_path), JUDGING, device="cpu")
    short, long = (
        Claim(passage=f"{PROMPT} " * n, statement=PROMPT, preamble="", question="") for n in (1, 4)
    )
    assert model.judge([short, long])[0].logit == pytest.approx(model.judge([short])[0].logit, 1e-3)
