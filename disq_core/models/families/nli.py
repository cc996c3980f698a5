"""Classifiers trained on natural language inference."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.models.contract import Claim, ModelInfo, Progress, Refusal, Verdict
from disq_core.models.families.detection import entailment_label
from disq_core.models.files import ModelFiles
from disq_core.models.odds import sigmoid
from disq_core.models.runtime.batching import Batcher, pad, token_budget
from disq_core.models.runtime.kernels import pack_weights
from disq_core.models.runtime.pretrained import describe, load_pretrained, longest_input


class NliModel:
    """A verdict's strength is the probability that the passage entails the statement."""

    def __init__(self, network: Any, tokenizer: Any, info: ModelInfo) -> None:
        self.info = info
        self._network = network
        self._tokenizer = tokenizer
        self._entailment = entailment_label(network.config.id2label)
        self._others = [n for n in range(network.config.num_labels) if n != self._entailment]
        self._longest = longest_input(network, tokenizer)
        self._batcher = Batcher(token_budget(info.device))
        # A fast tokenizer shared by threads raises "Already borrowed".
        self._lock = threading.Lock()

    @torch.inference_mode()
    def judge(self, claims: Sequence[Claim]) -> list[Verdict | Refusal]:
        if not claims:
            return []
        with self._lock:
            encoded = self._tokenizer(
                [claim.passage for claim in claims],
                [claim.statement for claim in claims],
                truncation=False,
                split_special_tokens=True,
                verbose=False,
            )
            sizes = list(map(len, encoded["input_ids"]))
            taken = [n for n, size in enumerate(sizes) if size <= self._longest]
            odds = self._batcher.run(taken, sizes.__getitem__, lambda ns: self._read(encoded, ns))
        logits = dict(zip(taken, torch.stack(odds).tolist() if odds else [], strict=True))
        return [
            Verdict(strength=sigmoid(logits[n]), logit=logits[n])
            if n in logits
            else Refusal(
                reason=f"a passage and its statement have {size} tokens, "
                f"and {self.info.name} takes {self._longest}"
            )
            for n, size in enumerate(sizes)
        ]

    def _read(self, encoded: Any, numbers: list[int]) -> Sequence[torch.Tensor]:
        batch = {}
        for name, rows in encoded.items():
            filler = (self._tokenizer.pad_token_id or 0) if name == "input_ids" else 0
            batch[name] = pad([rows[n] for n in numbers], self._network.device, filler)
        logits = self._network(**batch).logits
        return (logits[:, self._entailment] - logits[:, self._others].logsumexp(-1)).unbind()


def load_nli(source: ModelFiles, device: str, on_progress: Progress | None = None) -> NliModel:
    network, tokenizer = load_pretrained(
        AutoModelForSequenceClassification, source, device, on_progress=on_progress
    )
    pack_weights(network)
    return NliModel(network, tokenizer, describe(source, "nli", network, device))
