"""The fast path: prompts packed into trees, in which the tokens that they open with stand once.

A causal network runs over a tree behind a mask of the same shape.
"""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from transformers import DynamicCache

from disq_core.models.runtime.batching import pad
from disq_core.models.runtime.greedy import Decoding, Tokens, Written

# A mask has the square of this many cells.
_LARGEST_TREE = 4096
# Settings past which a network treats a token differently, by its place in the row or by the
# length of the row. Up to the smallest, a tree is exact.
_HORIZONS = (
    "max_position_embeddings",
    "original_max_position_embeddings",
    "sliding_window",
    "sliding_window_size",
    "window_size",
    "attention_chunk_size",
    "keep_window_size",
    "index_topk",
)
_ATTENTION = {"full_attention", "sliding_attention", "chunked_attention"}


@dataclass(frozen=True, kw_only=True)
class Tree:
    """Tokens in depth-first order: those from `n` up to `ends[n]` follow token `n` in a prompt.

    `leaves` gives, for the number of each prompt in the tree, the place of its last token.
    """

    tokens: list[int]
    positions: list[int]
    ends: list[int]
    leaves: dict[int, int]

    def __len__(self) -> int:
        return len(self.tokens)


def pack(prompts: Sequence[Tokens], *, limit: int, break_even: int, extra: int = 0) -> list[Tree]:
    """The cheapest trees of at most `limit` tokens, with room for `extra` more after each prompt.

    A larger tree shares more, but its attention costs more: at `break_even` tokens, as much as the
    rest of the network. A prompt over the limit gets a tree of its own.
    """
    order = sorted(range(len(prompts)), key=lambda n: list(prompts[n]))
    ordered = [prompts[n] for n in order]
    shared = np.array([0, *map(_shared, ordered, ordered[1:])][: len(order)], dtype=int)
    added = np.cumsum([0, *(len(prompt) + extra for prompt in ordered)]) - np.cumsum([0, *shared])
    # The cheapest way to pack the first n prompts, and where its last tree starts.
    costs, starts = np.zeros(len(order) + 1), [0] * (len(order) + 1)
    for end in range(1, len(order) + 1):
        first = min(end - 1, int(np.searchsorted(added, added[end] - limit)))
        sizes = added[end] - added[first:end] + shared[first:end]
        totals = costs[first:end] + sizes * (1 + sizes / break_even)
        totals[:-1][sizes[:-1] > limit] = np.inf
        starts[end], costs[end] = first + int(totals.argmin()), totals.min()
    trees, end = [], len(order)
    while end:
        start = starts[end]
        trees.append(_grow(order[start:end], prompts, [0, *shared[start + 1 : end].tolist()]))
        end = start
    return trees


def _shared(first: Tokens, second: Tokens) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _grow(numbers: list[int], prompts: Sequence[Tokens], shared: list[int]) -> Tree:
    """The prompts come in dictionary order, each with the tokens it shares with the one before."""
    tree = Tree(tokens=[], positions=[], ends=[], leaves={})
    path: list[int] = []
    for number, kept in zip(numbers, shared, strict=True):
        prompt, size = prompts[number], len(tree)
        for place in path[kept:]:
            tree.ends[place] = size
        tree.tokens.extend(prompt[kept:])
        tree.positions.extend(range(kept, len(prompt)))
        tree.ends.extend([0] * (len(prompt) - kept))
        path[kept:] = range(size, len(tree))
        tree.leaves[number] = path[-1]
    for place in path:
        tree.ends[place] = len(tree)
    return tree


def largest_tree(network: Any) -> int:
    """In tokens; 0 where the network has state, or takes a token's position from its place."""
    config = network.config.get_text_config(decoder=True)
    if (
        "position_ids" not in inspect.signature(network.forward).parameters
        or getattr(network, "_is_stateful", False)
        or getattr(config, "alibi", False)
        or not set(getattr(config, "layer_types", None) or ()) <= _ATTENTION
        or network.config._attn_implementation not in ("sdpa", "eager")
    ):
        return 0
    rope = getattr(config, "rope_parameters", None) or {}
    horizons = [getattr(config, name, rope.get(name)) for name in _HORIZONS]
    return min([_LARGEST_TREE, *(h for h in horizons if isinstance(h, int) and h > 0)])


def logits_at(network: Any, places: Sequence[tuple[int, int]], **inputs: Any) -> torch.Tensor:
    """The logits after each row and column of `places`; the head is run on nothing else."""
    rows, columns = torch.tensor(places, device=network.device).T
    picked = []

    def pick(_: Any, arguments: tuple[torch.Tensor, ...]) -> tuple[torch.Tensor] | None:
        states = arguments[0]
        if states.shape[:-1] != inputs["input_ids"].shape:
            return None
        picked.append(True)
        return (states[rows.to(states.device), columns.to(states.device)][None],)

    # `logits_to_keep` cannot do this: it keeps the same columns of every row.
    head = network.get_output_embeddings() or torch.nn.Identity()
    with head.register_forward_pre_hook(pick):
        logits = network(**inputs).logits
    return logits[0] if picked else logits[rows, columns]


def read_trees(network: Any, trees: Sequence[Tree]) -> torch.Tensor:
    """The logits after each leaf, tree by tree."""
    return _run(network, trees, _visible(network, trees), use_cache=False)


def write_trees(network: Any, trees: Sequence[Tree], decoding: Decoding) -> list[Written]:
    """The reply to each leaf, tree by tree. A step adds a token to each reply that goes on."""
    named = "cache" if "cache" in inspect.signature(network.forward).parameters else None
    cached = {named or "past_key_values": DynamicCache(), "use_cache": True}
    visible, device = _visible(network, trees), network.device
    logits, odds = decoding.open(_run(network, trees, visible, **cached))
    written = [Written([], reply_odds) for reply_odds in odds.tolist()]
    replies = iter(written)
    # For each reply that goes on: the column of its last token, its position, and the reply.
    live = [
        [(leaf, tree.positions[leaf], next(replies)) for leaf in tree.leaves.values()]
        for tree in trees
    ]
    for step in range(1, decoding.max_tokens + 1):
        tokens = iter(logits.argmax(-1).tolist())
        for row in live:
            for _, _, reply in row:
                reply.tokens.append(next(tokens))
        live = [[entry for entry in row if not decoding.over(entry[2].tokens)] for row in live]
        if step == decoding.max_tokens or not any(live):
            break
        # A new token sees what the one before it saw, and itself.
        columns = pad([[column for column, _, _ in row] for row in live], device)
        before = visible[torch.arange(len(live), device=device)[:, None], columns]
        itself = torch.eye(columns.shape[1], dtype=torch.bool, device=device)
        visible = torch.cat([before, itself.expand(len(live), -1, -1)], dim=-1)
        logits = logits_at(
            network,
            [(n, column) for n, row in enumerate(live) for column in range(len(row))],
            input_ids=pad([[reply.tokens[-1] for *_, reply in row] for row in live], device),
            position_ids=pad([[at + step for _, at, _ in row] for row in live], device),
            attention_mask=_mask(network, visible),
            **cached,
        )
        live = [[(n, at, reply) for n, (_, at, reply) in enumerate(row)] for row in live]
    return written


def _run(
    network: Any, trees: Sequence[Tree], visible: torch.Tensor, **options: Any
) -> torch.Tensor:
    return logits_at(
        network,
        [(row, leaf) for row, tree in enumerate(trees) for leaf in tree.leaves.values()],
        input_ids=pad([tree.tokens for tree in trees], network.device),
        position_ids=pad([tree.positions for tree in trees], network.device),
        attention_mask=_mask(network, visible),
        **options,
    )


def _visible(network: Any, trees: Sequence[Tree]) -> torch.Tensor:
    """Whether each token sees each other one: itself and its ancestors. Padding sees itself."""
    ends = pad([tree.ends for tree in trees], network.device)[:, None, :]
    seen = torch.arange(ends.shape[-1], device=ends.device)
    seeing = seen[:, None]
    return (seen == seeing) | ((seen < seeing) & (seeing < ends))


def _mask(network: Any, visible: torch.Tensor) -> torch.Tensor:
    mask = torch.zeros(visible.shape, dtype=network.dtype, device=visible.device)
    return mask.masked_fill_(~visible, torch.finfo(network.dtype).min)[:, None]
