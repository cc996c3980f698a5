"""How each kind of generative network reads and writes tokens."""

import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import torch

from disq_core.models.runtime.batching import TooLargeError, is_out_of_memory
from disq_core.models.runtime.greedy import Decoding, Engine, Reduction, Tokens, Written
from disq_core.models.runtime.trees import (
    Tree,
    largest_tree,
    logits_at,
    pack,
    read_trees,
    write_trees,
)
from disq_core.models.stopping import StoppedError

# How far a logit may move between a tree and a plain batch by rounding alone.
_ROUNDING = {torch.float32: 1e-3, torch.bfloat16: 1.0, torch.float16: 1.0}

T = TypeVar("T")
# T5 has no limit of its own. Flan-T5 was tuned on inputs this long, whatever its tokenizer says.
_RELATIVE_POSITIONS = 2048


class CausalEngine(Engine):
    """Trees of prompts where that is exact, and plain batches elsewhere.

    `tree_limit` is the most tokens in a tree, and 0 for a network that takes none.
    """

    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self._config = network.config.get_text_config(decoder=True)
        self.tree_limit = largest_tree(network)
        if self.tree_limit and not self._trees_agree():
            self.tree_limit = 0

    def longest(self, written: int) -> int:
        names = ("max_position_embeddings", "max_seq_len")
        limits = (getattr(self._config, name, None) or 0 for name in names)
        return next((limit for limit in limits if limit > 0), sys.maxsize) - written

    def read(self, prompts: Sequence[Tokens], reduction: Reduction) -> list[list[float]]:
        return self._shrinking(lambda: self._read(prompts, reduction))

    def write(self, prompts: Sequence[Tokens], decoding: Decoding) -> list[Written]:
        return self._shrinking(lambda: self._write(prompts, decoding))

    def _shrinking(self, work: Callable[[], T]) -> T:
        """A tree that does not fit in memory is packed anew, as smaller ones."""
        while True:
            # Another thread may lower it meanwhile.
            limit = self.tree_limit
            try:
                return work()
            except TooLargeError as error:
                if error.tokens > limit:
                    raise
                self.tree_limit = min(self.tree_limit, error.tokens // 2)

    @torch.inference_mode()
    def _read(self, prompts: Sequence[Tokens], reduction: Reduction) -> list[list[float]]:
        numbers: list[int] = []
        reduced = []

        def read_shared(batch: list[Tree]) -> list[Tree]:
            reduced.append(reduction(read_trees(self._network, batch)))
            numbers.extend(number for tree in batch for number in tree.leaves)
            return batch

        def read_plain(batch: list[int]) -> list[int]:
            reduced.append(reduction(self._plain_logits([prompts[n] for n in batch])))
            numbers.extend(batch)
            return batch

        trees, rest = self._pack(prompts, 0)
        self._batcher.run(trees, len, read_shared)
        self._batcher.run(rest, lambda n: len(prompts[n]), read_plain)
        # The only wait for the device's results.
        by_number = dict(zip(numbers, torch.cat(reduced).tolist() if reduced else [], strict=True))
        return [by_number[n] for n in range(len(prompts))]

    @torch.inference_mode()
    def _write(self, prompts: Sequence[Tokens], decoding: Decoding) -> list[Written]:
        by_number: dict[int, Written] = {}

        def write_shared(batch: list[Tree]) -> list[Tree]:
            numbers = (number for tree in batch for number in tree.leaves)
            by_number.update(zip(numbers, write_trees(self._network, batch, decoding), strict=True))
            return batch

        def write_plain(batch: list[int]) -> list[int]:
            written = self._generate([prompts[n] for n in batch], decoding)
            by_number.update(zip(batch, written, strict=True))
            return batch

        trees, rest = self._pack(prompts, decoding.max_tokens)

        def grown(tree: Tree) -> int:
            return min(self.tree_limit, len(tree) + len(tree.leaves) * decoding.max_tokens)

        self._batcher.run(trees, grown, write_shared)
        # Padding would have to go on the left, where it changes the state of a recurrent layer.
        by_length = defaultdict(list)
        # In `transformers`, RWKV's cache mixes up the rows of a batch.
        alone = self._config.model_type == "rwkv"
        for number in rest:
            by_length[number if alone else len(prompts[number])].append(number)
        for alike in by_length.values():
            self._batcher.run(alike, lambda n: len(prompts[n]) + decoding.max_tokens, write_plain)
        return [by_number[n] for n in range(len(prompts))]

    def _pack(self, prompts: Sequence[Tokens], extra: int) -> tuple[list[Tree], list[int]]:
        """The trees, and the numbers of the prompts that fit in none."""
        # Per token, a layer's weights cost about 24 w² operations and its attention 4 w n.
        break_even = 6 * self._config.hidden_size
        trees = pack(prompts, limit=self.tree_limit, break_even=break_even, extra=extra)
        rest = [n for tree in trees if len(tree) + extra > self.tree_limit for n in tree.leaves]
        return [tree for tree in trees if len(tree) + extra <= self.tree_limit], rest

    def _plain_logits(self, prompts: Sequence[Tokens]) -> torch.Tensor:
        places = [(row, len(prompt) - 1) for row, prompt in enumerate(prompts)]
        return logits_at(self._network, places, **self._inputs(prompts), use_cache=False)

    @torch.inference_mode()
    def _trees_agree(self) -> bool:
        """A config does not tell all, and new architectures keep coming: so try a small tree."""
        prompts = [[11, 12, 13, *range(start, start + 4)] for start in (20, 30)]
        try:
            trees = pack(prompts, limit=sys.maxsize, break_even=sys.maxsize)
            moved = (read_trees(self._network, trees) - self._plain_logits(prompts)).abs().max()
            write_trees(self._network, trees, Decoding(max_tokens=2, stops=frozenset()))
        # A network that takes no such mask or cache fails in a way of its own.
        except Exception as error:
            if is_out_of_memory(error) or isinstance(error, StoppedError):
                raise
            return False
        return float(moved) <= _ROUNDING[self._network.dtype]


class Seq2SeqEngine(Engine):
    """An encoder reads both ways, so prompts can share nothing."""

    def __init__(self, network: Any) -> None:
        settings = network.generation_config
        start = settings.decoder_start_token_id
        opening = (settings.bos_token_id if start is None else start, settings.forced_bos_token_id)
        self._opening = [token for token in opening if token is not None]
        super().__init__(network)

    def longest(self, written: int) -> int:
        return getattr(self._network.config, "max_position_embeddings", _RELATIVE_POSITIONS)

    @torch.inference_mode()
    def read(self, prompts: Sequence[Tokens], reduction: Reduction) -> list[list[float]]:
        def forward(batch: list[Tokens]) -> Sequence[torch.Tensor]:
            logits = self._network(**self._inputs(batch), use_cache=False).logits
            return reduction(logits[:, -1]).unbind()

        reduced = self._batcher.run(prompts, len, forward)
        return torch.stack(reduced).tolist() if reduced else []

    @torch.inference_mode()
    def write(self, prompts: Sequence[Tokens], decoding: Decoding) -> list[Written]:
        return self._batcher.run(prompts, len, lambda batch: self._generate(batch, decoding))

    def _inputs(self, prompts: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        opening = torch.tensor([self._opening] * len(prompts), device=self._network.device)
        return super()._inputs(prompts) | {"decoder_input_ids": opening}
