"""Encoder-decoder networks. An encoder reads both ways, so prompts can share nothing."""

from collections.abc import Sequence
from typing import Any

import torch

from disq_core.models.runtime.greedy import Decoding, Engine, Reduction, Written
from disq_core.models.runtime.trees import Tokens

# T5 has no limit of its own. Flan-T5 was tuned on inputs this long, whatever its tokenizer says.
_RELATIVE_POSITIONS = 2048


class Seq2SeqEngine(Engine):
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
