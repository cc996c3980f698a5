"""The engines against plain `transformers`, one prompt at a time, on tiny random networks."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModelForSeq2SeqLM

from disq_core.models.families.engines import CausalEngine, Seq2SeqEngine
from disq_core.models.runtime.greedy import Decoding
from disq_core.models.runtime.kernels import pack_weights
from disq_core.models.runtime.trees import pack
from tests.tiny_models import tiny_network

STEM = list(range(10, 24))
PROMPTS = [
    [*STEM, 40, 41, 42, 43],
    [*STEM, 40, 41, 50],
    [*STEM, 60, 61, 62, 63, 64, 65, 66, 67],
    STEM,
    [*STEM, 40, 41, 50],
    [90, 91, 92],
    [*STEM, *range(70, 100)],
]
DECODING = Decoding(max_tokens=4, stops=frozenset(range(2, 128, 7)))
EXPERTS = {"num_experts_per_tok": 2}
SHARING = {
    "llama": {"num_key_value_heads": 2},
    "qwen2": {},
    "qwen3": {},
    "qwen3_moe": {"num_experts": 4, **EXPERTS},
    "mixtral": {"num_local_experts": 4, **EXPERTS},
    "olmo2": {},
    "granite": {},
    "cohere": {},
    "phi": {},
    "gpt2": {},
    "gptj": {},
    "gpt_neox": {},
    "gpt_bigcode": {},
    "opt": {},
    "falcon": {},
    # The longest prompt passes each of these windows, and several together would.
    "mistral": {"sliding_window": 28},
    "gemma2": {"sliding_window": 28},
    "gemma3_text": {"sliding_window": 28},
    "gpt_oss": {"sliding_window": 28, "num_local_experts": 4, **EXPERTS},
    "gpt_neo": {"window_size": 28, "attention_types": [[["global", "local"], 1]]},
    "llama4_text": {
        "attention_chunk_size": 28,
        "num_local_experts": 2,
        "intermediate_size_mlp": 48,
    },
    "phi3": {
        "original_max_position_embeddings": 28,
        "rope_parameters": {
            "rope_type": "longrope",
            "short_factor": [1.0] * 4,
            "long_factor": [4.0] * 4,
        },
    },
}
PLAIN = {
    "bloom": {},
    "mpt": {},
    "falcon": {"alibi": True},
    "mamba": {},
    "rwkv": {"attention_hidden_size": 32},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "use_mamba_kernels": False},
}


@torch.inference_mode()
def plain_logits(network, prompt, written=()):
    if network.config.is_encoder_decoder:
        start = network.generation_config.decoder_start_token_id
        inputs = {"input_ids": [prompt], "decoder_input_ids": [[start, *written]]}
    else:
        inputs = {"input_ids": [[*prompt, *written]]}
    tensors = {name: torch.tensor(row, device=network.device) for name, row in inputs.items()}
    return network(**tensors, use_cache=False).logits[0, -1].float().cpu()


def plain_reply(network, prompt):
    written = []
    while len(written) < DECODING.max_tokens and not DECODING.stops & set(written):
        written.append(int(plain_logits(network, prompt, written).argmax()))
    return written


def check(engine_class, network):
    logits = torch.stack([plain_logits(network, prompt) for prompt in PROMPTS])
    replies = [plain_reply(network, prompt) for prompt in PROMPTS]
    pack_weights(network)
    engine = engine_class(network)
    found = torch.tensor(engine.read(PROMPTS, lambda rows: rows))
    torch.testing.assert_close(found, logits, atol=1e-3, rtol=0)
    assert [written.tokens for written in engine.write(PROMPTS, DECODING)] == replies
    return engine


@pytest.mark.parametrize("kind", SHARING)
def test_trees_give_the_logits_and_replies_of_plain_calls(kind):
    assert check(CausalEngine, tiny_network(kind, **SHARING[kind])).tree_limit >= 28


@pytest.mark.parametrize("kind", PLAIN)
def test_recurrent_and_alibi_networks_fall_back_to_plain_batches(kind):
    assert check(CausalEngine, tiny_network(kind, **PLAIN[kind])).tree_limit == 0


@pytest.mark.parametrize("kind", ["t5", "bart"])
def test_seq2seq_batches_give_the_logits_and_replies_of_plain_calls(kind):
    small = {"decoder_start_token_id": 1}
    if kind == "bart":
        small |= {"decoder_attention_heads": 4, "decoder_layers": 2, "init_std": 0.3}
    check(Seq2SeqEngine, tiny_network(kind, AutoModelForSeq2SeqLM, **small))


def test_a_network_that_ignores_the_mask_is_found_out_whatever_its_config_says():
    network = tiny_network("llama")
    network.model.register_forward_pre_hook(
        lambda _, args, named: (args, named | {"attention_mask": None}), with_kwargs=True
    )
    assert check(CausalEngine, network).tree_limit == 0


def test_shared_tokens_are_computed_once():
    network = tiny_network("llama")
    engine, seen = CausalEngine(network), []
    network.get_input_embeddings().register_forward_hook(lambda _, x, __: seen.append(x[0].numel()))
    engine.read(PROMPTS[:5], lambda rows: rows)
    assert seen == [len(STEM) + 4 + 1 + 8]


def test_a_batch_that_runs_out_of_memory_is_halved_and_gives_the_same_logits():
    network = tiny_network("mistral", sliding_window=20)
    engine, failures = CausalEngine(network), []
    expected = torch.stack([plain_logits(network, prompt) for prompt in PROMPTS])

    def allocate(_, inputs):
        if len(inputs[0]) > 1:
            failures.append(inputs[0].shape)
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network.get_input_embeddings().register_forward_pre_hook(allocate)
    found = torch.tensor(engine.read(PROMPTS, lambda rows: rows))
    assert failures
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


def test_a_tree_that_runs_out_of_memory_is_split():
    network = tiny_network("llama")
    engine = CausalEngine(network)
    expected = torch.stack([plain_logits(network, prompt) for prompt in PROMPTS])

    def allocate(_, inputs):
        if inputs[0].numel() > max(map(len, PROMPTS)):
            raise torch.OutOfMemoryError("CUDA out of memory.")

    network.get_input_embeddings().register_forward_pre_hook(allocate)
    found = torch.tensor(engine.read(PROMPTS, lambda rows: rows))
    torch.testing.assert_close(found, expected, atol=1e-3, rtol=0)


@given(
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=8), max_size=12), st.integers(1, 30)
)
def test_each_leaf_of_a_tree_sees_just_its_prompt(prompts, limit):
    seen = {}
    for tree in pack(prompts, limit=limit, break_even=20):
        assert len(tree) <= limit or len(tree.leaves) == 1
        for number, leaf in tree.leaves.items():
            path = [n for n in range(leaf + 1) if leaf < tree.ends[n]]
            assert [tree.positions[n] for n in path] == list(range(len(path)))
            seen[number] = [tree.tokens[n] for n in path]
    assert seen == dict(enumerate(prompts))
