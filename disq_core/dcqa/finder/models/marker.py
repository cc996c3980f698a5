"""The paper's finder: a SQuAD-style head predicts the marker and id before the answer."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from scipy.special import softmax
from transformers import AutoModelForQuestionAnswering

from disq_core.dcqa.finder.models.windows import Window, Windower
from disq_core.dcqa.finder.recipe import Card
from disq_core.dcqa.finder.task import Prediction, Problem, ranking
from disq_core.models.contract import ModelInfo
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import Batcher, token_budget
from disq_core.models.runtime.devices import Placing
from disq_core.models.runtime.pretrained import describe, load_pretrained


def mark_scores(network: Any, inputs: Mapping[str, torch.Tensor]) -> torch.Tensor:
    """For each of `marks`, the start logit of its marker plus the end logit of its id."""
    marks = inputs["marks"]
    output = network(**{name: value for name, value in inputs.items() if name != "marks"})
    starts, ends = marks.clamp(min=0).unbind(-1)
    scores = output.start_logits.gather(1, starts) + output.end_logits.gather(1, ends)
    return scores.float().masked_fill(marks[..., 0] < 0, -torch.inf)


class MarkerFinder:
    def __init__(self, network: Any, tokenizer: Any, length: int, info: ModelInfo) -> None:
        self.network, self.tokenizer, self.length, self.info = network, tokenizer, length, info
        is_longformer = network.config.model_type == "longformer"
        self.windower = Windower(tokenizer, length, global_attention=is_longformer)

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        windows = [self.windower.windows(problem) for problem in problems]
        flat = [window for of_problem in windows for window in of_problem]
        scored = iter(Batcher(token_budget(self.network.device.type)).run(flat, len, self._odds))
        predictions = []
        for of_problem in windows:
            odds: dict[int, float] = {}
            for window in of_problem:
                for (number, _, _), value in zip(window.marks, next(scored), strict=False):
                    odds[number] = max(value, odds.get(number, value))
            shares = dict(zip(odds, softmax(list(odds.values())), strict=True))
            predictions.append(Prediction(ranked=ranking(shares), confidence=max(odds.values())))
        return predictions

    def _odds(self, windows: list[Window]) -> list[list[float]]:
        """Each sentence against "not in this window", which makes windows comparable."""
        device = self.network.device
        inputs = {name: value.to(device) for name, value in self.windower.batch(windows).items()}
        with torch.inference_mode():
            scores = mark_scores(self.network.eval(), inputs)
        return list((scores[:, 1:] - scores[:, :1]).tolist())


def load_trained(source: ModelFiles, card: Card, placing: Placing) -> MarkerFinder:
    network, tokenizer = load_pretrained(AutoModelForQuestionAnswering, source, placing)
    info = describe(source, "trained", network, placing)
    return MarkerFinder(network, tokenizer, card.window, info)
