"""Prompts packed into trees, in which the tokens that they open with alike stand once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

Tokens = Sequence[int]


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
