"""Less work for the same float32 result, within rounding."""

import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

import torch

from disq_core.models.runtime.devices import free_memory

# Kinds whose layers end in `feed_forward_chunk`, which treats each token alone.
_BERT_KINDS = ("bert", "roberta", "xlm-roberta", "camembert", "electra")


@cache
def has_onednn() -> bool:
    """The switch for torch's private oneDNN calls: off unless they exist and multiply rightly."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        return False
    # oneDNN and torch each keep the code for 1,024 shapes of input, at half a megabyte a shape.
    for setting in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(setting, "32")
    weight, states = torch.arange(6.0).reshape(2, 3), torch.ones(1, 3)
    try:
        return torch.equal(_product(_packed(weight), None, states), states @ weight.T)
    except (AttributeError, RuntimeError, TypeError):
        return False


def pack_weights(network: Any) -> None:
    """On an x86 CPU, has the linear layers run by oneDNN, on a copy of their weights in its layout.

    Torch's own product lays the weights out anew at each call, and on AMD leaves AVX-512 unused.
    The network cannot be trained or moved afterwards.
    """
    if network.device.type != "cpu" or not has_onednn():
        return
    # A language model's head is large, and is run on few tokens.
    head = network.get_output_embeddings()
    layers = [
        layer
        for layer in network.modules()
        if type(layer) is torch.nn.Linear
        and layer is not head
        and layer.weight.dtype == torch.float32
    ]
    if 4 * sum(layer.weight.nbytes for layer in layers) > free_memory("cpu"):
        return
    for layer in layers:
        layer.forward = partial(_product, _packed(layer.weight.detach()), layer.bias)


def _packed(weight: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._reorder_linear_weight(weight, 512)


def _product(packed: torch.Tensor, bias: torch.Tensor | None, states: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise(states, packed, bias, "none", [], "")


@contextmanager
def finishing_only(network: Any, wanted: torch.Tensor) -> Iterator[None]:
    """Skips the last feed-forward block for tokens not `wanted`: their outputs mean nothing."""
    config = network.config
    if (
        network.device.type != "cpu"
        or config.model_type not in _BERT_KINDS
        or config.chunk_size_feed_forward
    ):
        yield
        return
    layer = network.base_model.encoder.layer[-1]
    finish = layer.feed_forward_chunk
    layer.feed_forward_chunk = lambda states: states.index_put((wanted,), finish(states[wanted]))
    try:
        yield
    finally:
        del layer.feed_forward_chunk
