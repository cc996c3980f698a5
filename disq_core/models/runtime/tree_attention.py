"""The fast path: a causal network run over trees of prompts, behind a tree-shaped mask."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache

from disq_core.models.runtime.batching import pad
from disq_core.models.runtime.greedy import Decoding, Written
from disq_core.models.runtime.trees import Tree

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
