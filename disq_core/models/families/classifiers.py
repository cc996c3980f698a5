"""Sequence classifiers: those trained on natural language inference, and those of questions."""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.errors import DisqError
from disq_core.models.contract import Choice, Claim, Picked, Refusal, Verdict, sigmoid
from disq_core.models.families.detection import entailment_label
from disq_core.models.files import locate
from disq_core.models.replies import shares
from disq_core.models.runtime.devices import Placing, choose_device
from disq_core.models.runtime.pretrained import Encoder, not_numbers


class NliModel(Encoder):
    """A verdict's strength is the probability that the passage entails the statement."""

    auto_class = AutoModelForSequenceClassification
    family = "nli"
    packs_weights = True

    def judge(self, claims: Sequence[Claim]) -> list[Verdict | Refusal]:
        texts = [claim.passage for claim in claims], [claim.statement for claim in claims]
        rows = self._rows(*texts, truncation=False, split_special_tokens=True)
        sizes = [len(row["input_ids"]) for row in rows]
        taken = [n for n, size in enumerate(sizes) if size <= self._longest]
        odds = self._results([rows[n] for n in taken]).tolist() if taken else []
        logits = dict(zip(taken, odds, strict=True))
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

    def _result(self, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
        logits = super()._result(inputs)
        entailment = entailment_label(self._network.config.id2label)
        others = [n for n in range(logits.shape[1]) if n != entailment]
        return logits[:, entailment] - logits[:, others].logsumexp(-1)


class TextClassifier(Encoder):
    """Its own labels must be among `labels`."""

    auto_class = AutoModelForSequenceClassification
    family = "classifier"

    def __init__(self, name: str, labels: Sequence[str]) -> None:
        source = locate(name)
        if not source.has_head("ForSequenceClassification"):
            raise DisqError(
                f"The model {name!r} is not a classifier: its config names {source.heads}."
            )
        super().__init__(source, Placing(choose_device()))
        stated = self._network.config.id2label
        self._labels = {int(n): label.strip().lower() for n, label in stated.items()}
        if unknown := [label for label in self._labels.values() if label not in labels]:
            raise DisqError(
                f"The classifier {name!r} has the label {unknown[0]!r}. The `id2label` of its "
                f"config must name only these: {', '.join(labels)}."
            )

    def classify(self, texts: Sequence[str]) -> list[str]:
        rows = self._rows(texts)
        for text, row in zip(texts, rows, strict=True):
            if len(row["input_ids"]) > self._longest:
                raise DisqError(f"The text {text[:60]!r}… is too long for {self.info.name!r}.")
        return [self._labels[best] for best in self._results(rows).argmax(dim=-1).tolist()]
