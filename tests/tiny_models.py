"""Networks of real architectures with a few random weights."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import (
    CONFIG_MAPPING,
    AutoModelForCausalLM,
    AutoModelForMaskedLM,
    PreTrainedTokenizerFast,
)

from disq_core.probes.open.gaps import WORDS

_SMALL = {
    "vocab_size": 128,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 4,
    "head_dim": 8,
    "rotary_dim": 4,
    "ffn_dim": 48,
    "word_embed_proj_dim": 32,
    "moe_intermediate_size": 16,
    "shared_expert_intermediate_size": 16,
    "vocab_size_per_layer_input": 128,
    "max_position_embeddings": 256,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
    # Large, so that a token which sees the wrong ones changes the logits by far more than 1e-3.
    "initializer_range": 0.3,
}


def tiny_network(kind, auto_class=AutoModelForCausalLM, **settings):
    usual = CONFIG_MAPPING[kind]
    names = {usual.attribute_map.get(name, name): value for name, value in _SMALL.items()}
    known = usual().to_dict()
    config = usual(**{name: value for name, value in names.items() if name in known} | settings)
    with torch.device("meta"):
        assert auto_class.from_config(config).num_parameters() < 20e6
    torch.manual_seed(0)
    return auto_class.from_config(config, dtype=torch.float32).eval()


def tiny_tokenizer(words=()):
    """It knows the connectives and `words`, each as one token."""
    special = {f"{name}_token": f"<{name}>" for name in ("pad", "cls", "sep", "unk", "mask")}
    known = dict.fromkeys([*special.values(), *".,<>", *WORDS, *words])
    backend = Tokenizer(models.WordLevel({word: n for n, word in enumerate(known)}, "<unk>"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.BertProcessing(("<sep>", 2), ("<cls>", 1))
    return PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def tiny_masked(folder, kind="bert", words=(), **settings):
    tiny_tokenizer(words).save_pretrained(folder)
    tiny_network(kind, AutoModelForMaskedLM, num_hidden_layers=3, **settings).save_pretrained(
        folder
    )
    return str(folder)
