"""Greedy decoding, and what a generative network offers in terms of tokens."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers import GenerationConfig

from disq_core.models.runtime.batching import Batcher, pad, token_budget

Tokens = Sequence[int]
Reduction = Callable[[torch.Tensor], torch.Tensor]
"""From a row of logits for each prompt to a few numbers for each."""


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """A reply ends with one of `stops`, and opens with none of `barred` or `abstaining`.

    It also ends once `closed` is true of its tokens, for an ending that takes several.
    """

    max_tokens: int
    stops: frozenset[int]
    abstaining: tuple[int, ...] = ()
    barred: tuple[int, ...] = ()
    closed: Callable[[list[int]], bool] | None = None

    def over(self, tokens: list[int]) -> bool:
        return tokens[-1] in self.stops or bool(self.closed and self.closed(tokens))

    def open(self, logits: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The first token's logits as they may be chosen from, and the log-odds of answering."""
        logits = logits.to(torch.float32, copy=True)
        abstains = logits[:, list(self.abstaining)].logsumexp(-1)
        logits[:, list(self.abstaining)] = -torch.inf
        odds = logits.logsumexp(-1) - abstains
        logits[:, list(self.barred)] = -torch.inf
        return logits, odds


@dataclass(frozen=True)
class Written:
    tokens: list[int]
    odds: float


class Engine(ABC):
    def __init__(self, network: Any) -> None:
        # A model's own settings may ask for sampling, beams or penalties, and are used by default.
        kept = ("bos_token_id", "eos_token_id", "decoder_start_token_id")
        network.generation_config = GenerationConfig(
            **{name: getattr(network.generation_config, name, None) for name in kept}
        )
        self._network = network
        self._batcher = Batcher(token_budget(network.device.type))

    @abstractmethod
    def longest(self, written: int) -> int:
        """The most tokens that a prompt may have, if `written` are to follow."""

    @abstractmethod
    def read(self, prompts: Sequence[Tokens], reduction: Reduction) -> list[list[float]]:
        """`reduction` of the logits of each reply's first token."""

    @abstractmethod
    def write(self, prompts: Sequence[Tokens], decoding: Decoding) -> list[Written]: ...

    def _inputs(self, prompts: Sequence[Tokens]) -> dict[str, torch.Tensor]:
        device = self._network.device
        present = [[1] * len(prompt) for prompt in prompts]
        return {"input_ids": pad(prompts, device), "attention_mask": pad(present, device)}

    def _generate(self, prompts: Sequence[Tokens], decoding: Decoding) -> list[Written]:
        """By `transformers`' own loop."""
        inputs = self._inputs(prompts)
        prompt_length = inputs.get("decoder_input_ids", inputs["input_ids"]).shape[1]
        odds: list[float] = []

        def process(_: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
            if not odds:
                logits, first = decoding.open(logits)
                odds.extend(first.tolist())
            return logits

        def over(rows: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            ended = list(map(decoding.over, rows[:, prompt_length:].tolist()))
            return torch.tensor(ended, device=rows.device)

        output = self._network.generate(
            **inputs,
            max_new_tokens=decoding.max_tokens,
            do_sample=False,
            eos_token_id=sorted(decoding.stops) or None,
            pad_token_id=min(decoding.stops, default=0),
            logits_processor=[process],
            stopping_criteria=[over] if decoding.closed else [],
        )
        written = []
        for tokens, reply_odds in zip(output[:, prompt_length:].tolist(), odds, strict=True):
            ends = (n for n in range(1, len(tokens)) if decoding.over(tokens[:n]))
            written.append(Written(tokens[: next(ends, len(tokens))], reply_odds))
        return written
