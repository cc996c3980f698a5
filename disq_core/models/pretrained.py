"""Loading a `transformers` network and its tokenizer: quietly, and with none of their own code."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoTokenizer
from transformers.utils import logging

from disq_core.errors import DisqError
from disq_core.models.batching import is_out_of_memory
from disq_core.models.sources import Source

_USUAL_POSITIONS = 512


def load_pretrained(auto_class: Any, source: Source, device: str) -> tuple[Any, Any]:
    """The network, in float32 on `device` and with every weight trained, and its tokenizer."""
    options = {"local_files_only": True, "trust_remote_code": False}
    try:
        with _silent_transformers():
            tokenizer = AutoTokenizer.from_pretrained(source.folder, **options)
            network, report = auto_class.from_pretrained(
                source.folder, dtype=torch.float32, output_loading_info=True, **options
            )
            network = network.to(device).eval()
    # Each file format has its own reader, and each reader its own exceptions.
    except Exception as error:
        raise DisqError(_explain(source.name, device, error)) from error
    if untrained := sorted(report["missing_keys"]):
        raise DisqError(
            f"The model {source.name!r} has no trained weights for {', '.join(untrained[:3])}, "
            "so its answers would be random. Choose a model fine-tuned for this task."
        )
    # With no vocabulary file, `transformers` makes a tokenizer that knows only its special tokens.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise DisqError(
            f"The model {source.name!r} has no tokenizer that gives character offsets. "
            "Save a fast tokenizer (tokenizer.json) beside its weights."
        )
    return network, tokenizer


def longest_input(network: Any, tokenizer: Any) -> int:
    """In tokens, special ones included."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    if positions <= 0:
        return min(tokenizer.model_max_length, _USUAL_POSITIONS)
    # RoBERTa and its kin number their positions from after the padding token.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return min(tokenizer.model_max_length, positions - (0 if padding is None else padding + 1))


def _explain(name: str, device: str, error: Exception) -> str:
    if is_out_of_memory(error):
        return f"The model {name!r} does not fit in the memory of {device}. Choose a smaller one."
    if "trust_remote_code" in str(error):
        return f"The model {name!r} needs code of its own, which is never run. Choose another."
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"The model {name!r} cannot be loaded ({cause}). Save or download it again."


@contextmanager
def _silent_transformers() -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()
