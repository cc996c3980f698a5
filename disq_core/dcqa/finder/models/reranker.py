"""The finder that needs no training: a search reranker, weighed with distance and length."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification

from disq_core.dcqa.finder.priors import shortlist, weigh
from disq_core.dcqa.finder.task import Prediction, Problem
from disq_core.models.contract import Progress
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import Batcher, token_budget
from disq_core.models.runtime.pretrained import describe, load_pretrained, longest_input


class RerankerFinder:
    def __init__(self, source: ModelFiles, device: str, on_progress: Progress | None) -> None:
        self._network, self._tokenizer = load_pretrained(
            AutoModelForSequenceClassification, source, device, on_progress=on_progress
        )
        self.info = describe(source, "reranker", self._network, device)
        self._batcher = Batcher(token_budget(device))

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
            max_length=longest_input(self._network, self._tokenizer),
            split_special_tokens=True,
        )
        rows = [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]
        logits = iter(self._batcher.run(rows, lambda row: len(row["input_ids"]), self._logits))
        return [{number: next(logits) for number in own} for own in lists]

    def _logits(self, rows: list[dict[str, Any]]) -> list[float]:
        inputs = self._tokenizer.pad(rows, return_tensors="pt").to(self._network.device)
        with torch.inference_mode():
            return list(self._network(**inputs).logits[:, 0].tolist())
