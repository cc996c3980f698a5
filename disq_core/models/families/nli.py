"""Classifiers trained on natural language inference."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.models.contract import Choice, Claim, Picked, Refusal, Verdict, sigmoid
from disq_core.models.families.detection import entailment_label
from disq_core.models.runtime.pretrained import Encoder, not_numbers
from disq_core.models.structured import shares


class NliModel(Encoder):
    """A verdict's strength is the probability that the passage entails the statement."""

    auto_class = AutoModelForSequenceClassification
    family = "nli"
    packs_weights = True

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
        if not all(map(math.isfinite, logits.values())):
            raise not_numbers(self.info)
        return [
            Verdict(strength=sigmoid(logits[n]), logit=logits[n])
            if n in logits
            else Refusal(
                reason=f"a passage and its statement have {size} tokens, "
                f"and {self.info.name} takes {self._longest}"
            )
            for n, size in enumerate(sizes)
        ]

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        """The option whose statement is entailed most."""
        claims = [
            Claim(passage=choice.passage, statement=statement, preamble="", question="")
            for choice in choices
            for statement in choice.statements
        ]
        verdicts, picks = iter(self.judge(claims)), list[Picked | Refusal]()
        for choice in choices:
            of_choice = list(islice(verdicts, len(choice.statements)))
            chances = [verdict.strength for verdict in of_choice if isinstance(verdict, Verdict)]
            refusal = next((verdict for verdict in of_choice if isinstance(verdict, Refusal)), None)
            picks.append(
                refusal or Picked(option=chances.index(max(chances)), chances=shares(chances))
            )
        return picks

    def _read(self, encoded: Any, numbers: list[int]) -> Sequence[torch.Tensor]:
        batch = self._padded([{name: rows[n] for name, rows in encoded.items()} for n in numbers])
        logits = self._network(**batch).logits.float()
        entailment = entailment_label(self._network.config.id2label)
        others = [n for n in range(logits.shape[1]) if n != entailment]
        return (logits[:, entailment] - logits[:, others].logsumexp(-1)).unbind()
