"""Batches of similar length, within a budget of tokens that shrinks when memory runs out."""

import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch

from disq_core.errors import DisqError

Input = TypeVar("Input")
Outcome = TypeVar("Outcome")

# With this many tokens a GPU is busy, so that a second batch costs less than padding the first.
_BUSY_TOKENS = 2048


class TooLargeError(DisqError):
    def __init__(self, tokens: int) -> None:
        super().__init__(
            f"The model ran out of memory on a single input of {tokens} tokens. "
            "Free some memory, or choose a smaller model or another device."
        )
        self.tokens = tokens


def token_budget(device: str) -> int:
    """A CPU is fastest while a batch fits its caches; an accelerator wants all the work going."""
    return 512 if device == "cpu" else 16384


class Batcher:
    """`budget` bounds a batch's rows times its longest row. One row always makes a batch."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        # One thread's batches are on the device, while another makes its prompts and trees.
        self._lock = threading.Lock()

    def run(
        self,
        inputs: Sequence[Input],
        length: Callable[[Input], int],
        forward: Callable[[list[Input]], Sequence[Outcome]],
    ) -> list[Outcome]:
        """`forward`'s outputs, in the order of `inputs`."""
        with self._lock:
            return self._run(inputs, length, forward)

    def _run(
        self,
        inputs: Sequence[Input],
        length: Callable[[Input], int],
        forward: Callable[[list[Input]], Sequence[Outcome]],
    ) -> list[Outcome]:
        order = sorted(range(len(inputs)), key=lambda n: -length(inputs[n]))
        outputs: dict[int, Outcome] = {}
        while len(outputs) < len(order):
            done = len(outputs)
            longest = length(inputs[order[done]])
            batch = order[done : done + max(1, self.budget // longest)]
            enough = math.ceil(min(self.budget / 2, _BUSY_TOKENS) / longest)
            batch[enough:] = [n for n in batch[enough:] if length(inputs[n]) >= 0.9 * longest]
            try:
                outputs.update(zip(batch, forward([inputs[n] for n in batch]), strict=True))
            except (RuntimeError, MemoryError) as error:
                if not is_out_of_memory(error):
                    raise
                if len(batch) == 1:
                    raise TooLargeError(longest) from error
                self.budget = len(batch) * longest // 2
        return [outputs[n] for n in range(len(inputs))]


def is_out_of_memory(error: BaseException) -> bool:
    # Only CUDA has an exception class for it; MPS and the CPU say so in a RuntimeError.
    words = str(error).lower()
    signs = ("out of memory", "allocate memory", "invalid buffer size")
    return isinstance(error, MemoryError) or any(sign in words for sign in signs)


def pad(rows: Sequence[Sequence[Any]], device: torch.device | str, filler: Any = 0) -> torch.Tensor:
    """On the right, to the length of the longest."""
    width = max(map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device)
