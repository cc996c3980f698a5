"""Loading a `transformers` network and its tokenizer: quietly, and with none of their own code."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from disq_core.errors import DisqError
from disq_core.models.contract import ModelInfo, Progress
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import Batcher, is_out_of_memory, pad, token_budget
from disq_core.models.runtime.devices import choose_dtype, place
from disq_core.models.runtime.kernels import pack_weights

_USUAL_POSITIONS = 512
_OPTIONS = {"local_files_only": True, "trust_remote_code": False}
_OFFLOADED = "Part of this model did not fit on the GPU and waits in main memory, so it is slow."


class Encoder:
    """A model that reads its input whole. A subclass names its `auto_class` and its `family`."""

    auto_class: Any
    family: str
    packs_weights = False

    def __init__(self, source: ModelFiles, device: str, on_progress: Progress | None) -> None:
        self._network, self._tokenizer = load_pretrained(
            self.auto_class, source, device, on_progress=on_progress
        )
        if self.packs_weights:
            pack_weights(self._network)
        self.info = describe(source, self.family, self._network, device)
        self._longest = longest_input(self._network, self._tokenizer)
        self._batcher = Batcher(token_budget(device))
        # A fast tokenizer shared by threads raises "Already borrowed".
        self._lock = threading.Lock()

    def _padded(self, rows: Sequence[Mapping[str, list[int]]]) -> dict[str, torch.Tensor]:
        batch = {}
        for name in rows[0]:
            filler = (self._tokenizer.pad_token_id or 0) if name == "input_ids" else 0
            batch[name] = pad([row[name] for row in rows], self._network.device, filler)
        return batch


def load_pretrained(
    auto_class: Any,
    source: ModelFiles,
    device: str,
    *,
    halved: bool = False,
    on_progress: Progress | None = None,
) -> tuple[Any, Any]:
    """The network, on `device` and with every weight trained, and its tokenizer.

    It is in float32, or if `halved` in bfloat16 on a GPU that has it. Weights are downloaded only
    once they are known to fit.
    """
    dtype = choose_dtype(device) if halved else torch.float32
    with _explained(source.name, device):
        config = AutoConfig.from_pretrained(source.folder, **_OPTIONS)
        with torch.device("meta"):
            size = auto_class.from_config(config).num_parameters() * dtype.itemsize
    # Quantised weights take less than their number suggests.
    placement = place(source.name, 0 if "quantization_config" in source.config else size, device)
    source.download(on_progress)
    with _explained(source.name, device):
        tokenizer = AutoTokenizer.from_pretrained(source.folder, **_OPTIONS)
        network, report = auto_class.from_pretrained(
            source.folder, dtype=dtype, output_loading_info=True, **placement, **_OPTIONS
        )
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
    return network.eval(), tokenizer


def describe(
    source: ModelFiles, family: str, network: Any, device: str, *warnings: str
) -> ModelInfo:
    places = set(getattr(network, "hf_device_map", {}).values())
    if len(places) > 1 and places & {"cpu", "disk"}:
        warnings += (_OFFLOADED,)
    return ModelInfo(
        name=source.name,
        family=family,
        revision=source.revision,
        dtype=str(network.dtype).removeprefix("torch."),
        device=device,
        warnings=warnings,
    )


def longest_input(network: Any, tokenizer: Any) -> int:
    """In tokens, special ones included."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    if positions <= 0:
        return min(tokenizer.model_max_length, _USUAL_POSITIONS)
    # RoBERTa and its kin number their positions from after the padding token.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return min(tokenizer.model_max_length, positions - (0 if padding is None else padding + 1))


@contextmanager
def _explained(name: str, device: str) -> Iterator[None]:
    """Silences `transformers`, and puts its failures in words."""
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    # Each file format has its own reader, and each reader its own exceptions.
    except Exception as error:
        raise DisqError(_explain(name, device, error)) from error
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def _explain(name: str, device: str, error: Exception) -> str:
    if is_out_of_memory(error) or "offload" in str(error):
        return f"The model {name!r} does not fit in the memory of {device}. Choose a smaller one."
    if "trust_remote_code" in str(error):
        return f"The model {name!r} needs code of its own, which is never run. Choose another."
    if "does not recognize this architecture" in str(error):
        return f"The model {name!r} is of a kind that this version of `transformers` does not know."
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    return f"The model {name!r} cannot be loaded ({cause}). Save or download it again."
