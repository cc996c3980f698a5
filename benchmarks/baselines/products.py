"""The machine's best matrix product, which limits how fast a network can run on it."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

from disq_core.models.runtime.kernels import pack_weights


def best_flops(network: Any) -> float:
    """Operations a second on one large product, by torch's own code or by oneDNN, at its best."""
    # A toy network is run only to try a benchmark out, which should take no time.
    size = min(4 * network.config.hidden_size, 1024 if network.device.type == "cpu" else 8192)
    like = {"device": network.device, "dtype": network.dtype}
    holder = torch.nn.Sequential(torch.nn.Linear(size, size, bias=False, **like))
    holder.device, holder.get_output_embeddings = network.device, lambda: None
    states = torch.ones(size, size, **like)
    pack_weights(holder)
    ways = (partial(torch.matmul, states, states), partial(holder, states))
    return 2 * size**3 / min(_seconds(way) for way in ways for _ in range(200))


@torch.inference_mode()
def _seconds(product: Callable[[], torch.Tensor]) -> float:
    began = time.perf_counter()
    product()[0, 0].item()
    return time.perf_counter() - began


def share_of_limit(network: Any, operations: float, seconds: float) -> str:
    best = best_flops(network)
    return (
        f"achieved {operations / seconds / 1e12:.3g} TFLOP/s, without attention or padding: "
        f"{operations / seconds / best:.0%} of the best matrix product's {best / 1e12:.3g}"
    )
