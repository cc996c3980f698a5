"""The paper's baseline: always the sentence after the anchor."""

from collections.abc import Sequence

from disq_core.dcqa.finder.task import Prediction, Problem
from disq_core.models.contract import ModelInfo

NEXT_SENTENCE = "next-sentence"


class NextSentence:
    """Where the anchor is not told, it takes the first sentence that can be picked."""

    info = ModelInfo(name=NEXT_SENTENCE, family="rule", revision="1", dtype="none", device="cpu")

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        return [Prediction(ranked=((problem.first, None),)) for problem in problems]
