"""A Llama of a real shape with random weights, for timing with nothing to download."""

from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import AutoModelForCausalLM, LlamaConfig, PreTrainedTokenizerFast

from disq_core.models.runtime.devices import choose_dtype, place

_SETTINGS = (
    "hidden_size",
    "intermediate_size",
    "num_hidden_layers",
    "num_attention_heads",
    "num_key_value_heads",
    "vocab_size",
)
SHAPES = {
    "8b": (4096, 14336, 32, 32, 8, 128256),
    "1b": (2048, 8192, 16, 32, 8, 128256),
    "tiny": (64, 128, 2, 4, 2, 8192),
}
# As many tokens around a message as Llama 3 has.
_TEMPLATE = (
    "<|begin|><|head|>user<|body|>\n\n{{ messages[0].content }}<|end|><|head|>assistant<|body|>\n\n"
)
_SPECIAL = ["<|end|>", "<|begin|>", "<|head|>", "<|body|>"]


def random_llama(shape: str, device: str, texts: Iterable[str]) -> tuple[Any, Any]:
    """The tokenizer is learnt from `texts`, so that it gives about one token a word."""
    config = LlamaConfig(
        **dict(zip(_SETTINGS, SHAPES[shape], strict=True)),
        max_position_embeddings=8192,
        eos_token_id=0,
    )
    learner = ByteLevelBPETokenizer()
    learner.train_from_iterator(
        [*texts, "user", "assistant", "Yes", "No"],
        vocab_size=config.vocab_size,
        min_frequency=1,
        special_tokens=_SPECIAL,
        show_progress=False,
    )
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=learner._tokenizer, eos_token=_SPECIAL[0], chat_template=_TEMPLATE
    )
    dtype = choose_dtype(device)
    with torch.device("meta"):
        place(
            shape,
            AutoModelForCausalLM.from_config(config).num_parameters() * dtype.itemsize,
            device,
        )
    torch.manual_seed(0)
    with torch.device(device):
        return AutoModelForCausalLM.from_config(config, dtype=dtype).eval(), tokenizer
