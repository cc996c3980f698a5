"""The finder that needs no training: a search reranker, weighed with distance and length."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.dcqa.finder.priors import shortlist, weigh
from disq_core.dcqa.finder.task import Prediction, Problem
from disq_core.models.runtime.pretrained import Encoder


class RerankerFinder(Encoder):
    auto_class = AutoModelForSequenceClassification
    family = "reranker"

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        return list(map(weigh, problems, self.relevance(problems)))

    def relevance(self, problems: Sequence[Problem]) -> list[dict[int, float]]:
        """The log-odds of each problem's shortlisted sentences."""
        if not problems:
            return []
        lists = [shortlist(problem) for problem in problems]
        read = [(p, number) for p, own in zip(problems, lists, strict=True) for number in own]
        encoded = self._tokenizer(
            [problem.question for problem, _ in read],
            [problem.sentence(number) for problem, number in read],
            truncation=True,
            max_length=self._longest,
            split_special_tokens=True,
        )
        rows = [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]
        logits = iter(self._batcher.run(rows, lambda row: len(row["input_ids"]), self._logits))
        return [{number: next(logits) for number in own} for own in lists]

    def _logits(self, rows: list[dict[str, Any]]) -> list[float]:
        inputs = self._tokenizer.pad(rows, return_tensors="pt").to(self._network.device)
        with torch.inference_mode():
            return list(self._network(**inputs).logits[:, 0].tolist())
