"""Masked language models, which fill the gap between two texts."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from transformers import AutoModelForMaskedLM

from disq_core.errors import DisqError
from disq_core.models.contract import Filling, Gap, Refusal
from disq_core.models.runtime.kernels import finishing_only
from disq_core.models.runtime.pretrained import Encoder


class _Encoded(NamedTuple):
    """A gap's tokens, the place of its mask, and the places of each mark's tokens."""

    tokens: list[int]
    mask: int
    marks: list[list[int]]


class MaskedModel(Encoder):
    auto_class = AutoModelForMaskedLM
    family = "masked"
    packs_weights = True

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same weights, whatever their name or the format of their files."""
        digest = hashlib.sha256()
        for _, weights in sorted(self._network.named_parameters()):
            digest.update(weights.detach().flatten()[:64].cpu().numpy().tobytes())
        return digest.hexdigest()[:16]

    @torch.inference_mode()
    def fill(self, gaps: Sequence[Gap], words: Sequence[str]) -> list[Filling | Refusal]:
        if self._tokenizer.mask_token_id is None:
            raise DisqError(f"The tokenizer of {self.info.name!r} has no mask token.")
        with self._lock:
            rows = list(map(self._encoded, gaps))
            taken = [n for n, row in enumerate(rows) if len(row.tokens) <= self._longest]
            read = partial(self._read, rows, list(map(self._first_token, words)))
            found = self._batcher.run(taken, lambda n: len(rows[n].tokens), read)
        fillings = dict(zip(taken, found, strict=True))
        return [
            fillings.get(n)
            or Refusal(
                reason=f"its two sentences have {len(row.tokens)} tokens, "
                f"and {self.info.name} takes {self._longest}"
            )
            for n, row in enumerate(rows)
        ]

    def _tokens(self, text: str, *, framed: bool = False) -> Any:
        how = {"add_special_tokens": framed, "split_special_tokens": True, "verbose": False}
        return self._tokenizer(text, truncation=False, return_offsets_mapping=True, **how)

    def _encoded(self, gap: Gap) -> _Encoded:
        """A "<mask>" in the text stays text. A mark that holds no token stands for the mask."""
        before, after = self._tokens(gap.before, framed=True), self._tokens(gap.after)
        *first, end = before.input_ids
        shifted = [(a + len(gap.before), b + len(gap.before)) for a, b in after.offset_mapping]
        spans = [*before.offset_mapping[:-1], (0, 0), *shifted]
        marks = [
            [n for n, (a, b) in enumerate(spans) if a < stop and start < b] or [len(first)]
            for start, stop in gap.marks
        ]
        tokens = [*first, self._tokenizer.mask_token_id, *after.input_ids, end]
        return _Encoded(tokens, len(first), marks)

    def _first_token(self, word: str) -> int:
        tokens = self._tokens(f" {word}").input_ids
        spelled = (token for token in tokens if self._tokenizer.decode([token]).strip())
        return int(next(spelled, tokens[0]))

    def _read(
        self, rows: Sequence[_Encoded], words: list[int], numbers: list[int]
    ) -> list[Filling]:
        tokens, places, marks = zip(*(rows[n] for n in numbers), strict=True)
        batch = self._padded([{"input_ids": t, "attention_mask": [1] * len(t)} for t in tokens])
        masks = torch.zeros(batch["input_ids"].shape, dtype=torch.bool)
        masks[range(len(places)), places] = True

        def keep_masks(_module: Any, _inputs: Any, output: Any) -> None:
            """So that the head, which is a third of the network, runs on one token a row."""
            output.last_hidden_state = output.last_hidden_state[masks][:, None]

        with (
            self._network.base_model.register_forward_hook(keep_masks),
            finishing_only(self._network, masks),
        ):
            output = self._network(**batch, output_hidden_states=True)
        chances = output.logits[:, 0].log_softmax(-1)[:, words]
        # The last layers serve the choice of a word, and keep less of how the two texts relate.
        height = 2 * (len(output.hidden_states) - 1) // 3
        states = output.hidden_states[height].float().cpu().numpy()
        return [
            Filling(
                state=states[n, places[n]].copy(),
                words=row,
                marked=np.array([states[n, mark].mean(axis=0) for mark in marks[n]]),
            )
            for n, row in enumerate(chances.float().cpu().numpy())
        ]
