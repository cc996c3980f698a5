"""Loading a `transformers` network and its tokenizer: quietly, and with none of their own code."""

import json
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from disq_core.errors import DisqError
from disq_core.models import stopping
from disq_core.models.contract import ModelInfo
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import Batcher, is_out_of_memory, pad, token_budget
from disq_core.models.runtime.devices import Placing, choose_dtype, place
from disq_core.models.runtime.kernels import pack_weights

_USUAL_POSITIONS = 512
_OPTIONS = {"local_files_only": True, "trust_remote_code": False}
# On CUDA, `transformers` would fetch kernels from the Hub, and any that a model's config names.
NETWORK_OPTIONS = _OPTIONS | {"use_kernels": False, "attn_implementation": None}
_OFFLOADED = (
    "Part or all of this model did not fit on the GPU and waits in main memory, so it is slow."
)


class Encoder:
    """A model that reads its input whole. A subclass names its `auto_class` and its `family`."""

    auto_class: Any
    family: str
    packs_weights = False

    def __init__(self, source: ModelFiles, placing: Placing) -> None:
        self._network, self._tokenizer = load_pretrained(self.auto_class, source, placing)
        if self.packs_weights:
            pack_weights(self._network)
        self.info = describe(source, self.family, self._network, placing)
        self._longest = longest_input(self._network, self._tokenizer)
        self._batcher = Batcher(token_budget(placing.device))
        # A fast tokenizer shared by threads raises "Already borrowed".
        self._lock = threading.Lock()

    def _padded(self, rows: Sequence[Mapping[str, list[int]]]) -> dict[str, torch.Tensor]:
        batch = {}
        for name in rows[0]:
            filler = (self._tokenizer.pad_token_id or 0) if name == "input_ids" else 0
            batch[name] = pad([row[name] for row in rows], self._network.device, filler)
        return batch

    def _rows(self, *texts: Sequence[str], **options: Any) -> list[dict[str, list[int]]]:
        """The inputs of each text or, given two lists, of each pair of texts."""
        with self._lock:
            encoded = self._tokenizer(*texts, verbose=False, **options) if texts[0] else {}
        return [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]

    @torch.inference_mode()
    def _results(self, rows: Sequence[dict[str, list[int]]]) -> torch.Tensor:
        """A row of `_result` for each of `rows`, of which there is at least one."""

        def forward(batch: list[dict[str, list[int]]]) -> Sequence[torch.Tensor]:
            # On the tokenizer's own side, as XLNet's classifier reads the last token of a row.
            inputs = self._tokenizer.pad(batch, return_tensors="pt").to(self._network.device)
            return self._result(inputs).unbind()

        return torch.stack(self._batcher.run(rows, lambda row: len(row["input_ids"]), forward))

    def _result(self, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
        return self._network(**inputs).logits.float()


def load_pretrained(
    auto_class: Any, source: ModelFiles, placing: Placing, *, halved: bool = False
) -> tuple[Any, Any]:
    """The network, on its device and with every weight trained, and its tokenizer.

    Unless a type is asked for, it is in float32, or if `halved` in bfloat16 on a GPU that has it.
    Weights are downloaded only once they are known to fit and to run here.
    """
    device, whole = placing.device, source.base or source
    usual = choose_dtype(device) if halved else torch.float32
    dtype = getattr(torch, placing.dtype) if placing.dtype else usual
    with _explained(source.name, device):
        config = AutoConfig.from_pretrained(whole.folder, **_OPTIONS)
        with torch.device("meta"):
            outline = auto_class.from_config(config, attn_implementation=None)
    size = outline.num_parameters() * dtype.itemsize
    if _stays_quantised(whole, device):
        size = whole.weight_bytes
    placement = place(source.name, size, device, spill=placing.spill)
    source.download(placing.on_progress)
    tokenizer = load_tokenizer(source)
    with _explained(source.name, device):
        network, report = auto_class.from_pretrained(
            whole.folder, dtype=dtype, output_loading_info=True, **placement, **NETWORK_OPTIONS
        )
        if source.base:
            network = _adapted(network, source, len(tokenizer))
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
    _make_stoppable(network)
    return network.eval(), tokenizer


def _make_stoppable(network: Any) -> None:
    """Before each layer, as a whole pass of a large model can take a CPU a minute."""
    for stack in network.modules():
        if isinstance(stack, torch.nn.ModuleList):
            for layer in stack:
                layer.register_forward_pre_hook(lambda *_: stopping.check())


def load_tokenizer(source: ModelFiles) -> Any:
    """An adapter's own, if it has one. A multimodal model may keep its template apart."""
    has_tokenizer = (source.folder / "tokenizer_config.json").is_file()
    folder = (source if has_tokenizer else source.base or source).folder
    with _explained(source.name, "cpu"):
        tokenizer = AutoTokenizer.from_pretrained(folder, **_OPTIONS)
        if not tokenizer.chat_template and (apart := folder / "chat_template.json").is_file():
            tokenizer.chat_template = json.loads(apart.read_bytes())["chat_template"]
    return tokenizer


def _stays_quantised(source: ModelFiles, device: str) -> bool:
    """Refuses a method that cannot run here. Some that cannot are unpacked as they load."""
    from transformers.quantizers import AutoHfQuantizer

    if not (settings := source.config.get("quantization_config")):
        return False
    try:
        with _quiet():
            quantizer = AutoHfQuantizer.from_config(dict(settings), pre_quantized=True)
            quantizer.validate_environment(device_map={"": device}, weights_only=True)
    # Each method checks its own needs, and raises what it likes.
    except Exception as error:
        raise DisqError(
            f"The model {source.name!r} is quantised, and cannot run here as it is: "
            f"{' '.join(str(error).split())[:300].rstrip('.')}. Meet that need, take the "
            "unquantised model, or serve this one and give its endpoint."
        ) from error
    return not getattr(quantizer.quantization_config, "dequantize", False)


def _adapted(network: Any, adapter: ModelFiles, tokens: int) -> Any:
    """Merged, so that it runs as fast as its base."""
    from peft import PeftConfig, PeftModel

    if tokens > network.get_input_embeddings().num_embeddings:
        network.resize_token_embeddings(tokens, mean_resizing=False)
    settings = PeftConfig.from_pretrained(adapter.folder)
    head, table = network.get_output_embeddings(), network.get_input_embeddings()
    reaches = re.search("lm_head|embed|wte|shared", str(getattr(settings, "target_modules", "")))
    if reaches and head.weight is table.weight and not getattr(settings, "ensure_weight_tying", 0):
        # Merged into a weight that two layers share, it would change both.
        head.weight = torch.nn.Parameter(head.weight.detach().clone())
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # Otherwise an adapter that fits no layer would leave the base as it is, unsaid.
        warnings.filterwarnings("error", ".*missing adapter keys")
        return PeftModel.from_pretrained(network, adapter.folder).merge_and_unload()


def describe(
    source: ModelFiles, family: str, network: Any, placing: Placing, *cautions: str
) -> ModelInfo:
    """Its `device` is where the weights went."""
    places = {weights.device.type for weights in network.parameters()}
    # Accelerate shows the weights that wait in main memory as on no device.
    spilled = placing.device.startswith("cuda") and places != {"cuda"}
    return ModelInfo(
        name=source.name,
        family=family,
        revision=source.revision,
        dtype=str(network.dtype).removeprefix("torch."),
        device="cpu" if places == {"cpu"} else placing.device,
        warnings=(*cautions, *placing.warnings, *([_OFFLOADED] if spilled else [])),
        files=source.digest(),
        torch=version("torch"),
        transformers=version("transformers"),
    )


def not_numbers(info: ModelInfo) -> DisqError:
    overflow = "It overflows in float16: choose another --dtype."
    damage = "Its weights may be damaged: save or download it again."
    cause = overflow if info.dtype == "float16" else damage
    return DisqError(f"The model {info.name!r} gives logits that are not numbers. {cause}")


def longest_input(network: Any, tokenizer: Any) -> int:
    """In tokens, special ones included."""
    positions = getattr(network.config, "max_position_embeddings", 0)
    if positions <= 0:
        return min(tokenizer.model_max_length, _USUAL_POSITIONS)
    # RoBERTa and its kin number their positions from after the padding token.
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return min(tokenizer.model_max_length, positions - (0 if padding is None else padding + 1))


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


@contextmanager
def _explained(name: str, device: str) -> Iterator[None]:
    """Silences `transformers`, and puts its failures in words."""
    try:
        with _quiet():
            yield
    # Each file format has its own reader, and each reader its own exceptions.
    except Exception as error:
        raise DisqError(_explain(name, device, error)) from error


def _explain(name: str, device: str, error: Exception) -> str:
    if is_out_of_memory(error) or "offload" in str(error):
        return f"The model {name!r} does not fit in the memory of {device}. Choose a smaller one."
    if "trust_remote_code" in str(error):
        return f"The model {name!r} needs code of its own, which is never run. Choose another."
    if "does not recognize this architecture" in str(error):
        return f"The model {name!r} is of a kind that this version of `transformers` does not know."
    cause = str(error).strip().partition("\n")[0] or type(error).__name__
    advice = (
        "Install what it names" if isinstance(error, ImportError) else "Save or download it again"
    )
    return f"The model {name!r} cannot be loaded ({cause}). {advice}."
