"""The paper's finder: a SQuAD-style head predicts the marker and id before the answer.

    [CLS] question [SEP] 2 anchor [SPAN] span [/SPAN] [SEP] [SOS] 1 sentence [SOS] 2 … [SEP]

An article that is too long for the encoder is read in windows, each with the question and anchor.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from scipy.special import softmax
from transformers import AutoModelForQuestionAnswering

from disq_core.dcqa.finder.recipe import Card
from disq_core.dcqa.finder.task import Prediction, Problem, ranking
from disq_core.errors import DisqError
from disq_core.models.contract import ModelInfo
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.batching import Batcher, pad, token_budget
from disq_core.models.runtime.devices import Placing
from disq_core.models.runtime.pretrained import describe, load_pretrained

MARKERS = ("[SOS]", "[SPAN]", "[/SPAN]")
SHORTEST_WINDOW = 48


@dataclass(frozen=True, kw_only=True)
class Window:
    """`query` and `body` are token ids, and `body` holds a run of sentences.

    `marks` gives, for each sentence that can be picked, its number and the positions in the whole
    input of its marker and of the last token of its id.
    """

    query: Sequence[int]
    body: Sequence[Sequence[int]]
    marks: Sequence[tuple[int, int, int]]

    def __len__(self) -> int:
        return len(self.query) + sum(map(len, self.body)) + 1


class Windower:
    def __init__(self, tokenizer: Any, length: int, *, global_attention: bool) -> None:
        if length < SHORTEST_WINDOW:
            raise DisqError(f"A window has at least {SHORTEST_WINDOW} tokens, not {length}.")
        self._tokenizer, self._length, self._global = tokenizer, length, global_attention
        self._marker, *self._span = tokenizer.convert_tokens_to_ids(list(MARKERS))
        self._tokens = lru_cache(maxsize=20_000)(self._tokenise)
        # Each family has its own tokens around a pair of texts; a sample pair shows them.
        pair = tokenizer("a", "b")
        ids, sides = pair["input_ids"], pair.sequence_ids()
        ends = [len(sides) - sides[::-1].index(side) for side in (0, 1)]
        self._opening = ids[: sides.index(0)]
        self._between = ids[ends[0] : sides.index(1)]
        self._closing = ids[ends[1] :]
        if not (self._opening and self._between) or tokenizer.pad_token_id is None:
            raise DisqError(
                "The base model must be an encoder whose input opens with a token such as [CLS], "
                "as those of BERT, RoBERTa, Longformer and ModernBERT do."
            )
        self._typed = any(pair.get("token_type_ids", ()))

    def _tokenise(self, text: str) -> list[int]:
        """A marker spelled out in a user's text stays text."""
        if not text.strip():
            return []
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return list(self._tokenizer(f" {text.strip()}", **options)["input_ids"])

    def windows(self, problem: Problem) -> list[Window]:
        query = self._query(problem)
        room = self._length - len(query) - len(self._closing)
        labels, pieces = {}, {}
        for number in range(problem.start, len(problem.sentences) + 1):
            labels[number] = [self._marker, *self._tokens(str(number))]
            pieces[number] = (labels[number] + self._tokens(problem.sentence(number)))[:room]
        windows = []
        for numbers in _runs({n: len(piece) for n, piece in pieces.items()}, problem.first, room):
            marks, at = [], len(query)
            for number in numbers:
                if number >= problem.first:
                    marks.append((number, at, at + len(labels[number]) - 1))
                at += len(pieces[number])
            windows.append(Window(query=query, body=[pieces[n] for n in numbers], marks=marks))
        return windows

    def _query(self, problem: Problem) -> list[int]:
        """At most half a window: a long anchor is cut down to the part around its span."""
        question = self._tokens(problem.question)[: self._length // 4]
        query = [*self._opening, *question, *self._between]
        if problem.anchor is None:
            return query
        query += self._tokens(str(problem.anchor))
        room = max(3, self._length // 2 - len(query))
        before, span, after = map(self._tokens, problem.anchor_parts())
        if span:
            span = [self._span[0], *span[: room - 2], self._span[1]]
            before = before[max(0, len(before) + len(span) - room) :]
        return [*query, *(before + span + after)[:room], *self._between]

    def batch(self, windows: Sequence[Window]) -> dict[str, torch.Tensor]:
        """The encoder's inputs, and `marks`: for each window, the positions that can be predicted.

        The first is the opening token, which stands for "not in this window"; -1 pads.
        """
        rows = [
            [*w.query, *(t for piece in w.body for t in piece), *self._closing] for w in windows
        ]
        ids = pad(rows, "cpu", self._tokenizer.pad_token_id)
        positions = torch.arange(ids.shape[1])
        present = positions < torch.tensor([[len(row)] for row in rows])
        in_query = positions < torch.tensor([[len(window.query)] for window in windows])
        marks = pad([[(0, 0), *(mark[1:] for mark in w.marks)] for w in windows], "cpu", (-1, -1))
        inputs = {"input_ids": ids, "attention_mask": present.long(), "marks": marks}
        if self._typed:
            inputs["token_type_ids"] = (present & ~in_query).long()
        if self._global:
            inputs["global_attention_mask"] = in_query.long()
        return inputs


def _runs(lengths: dict[int, int], first: int, room: int) -> Iterator[range]:
    """Runs of sentences that fit in `room`, and cover those from `first` on.

    Each opens with the sentence before its new ones, and spare room takes earlier ones too.
    """
    while first in lengths:
        start, end, used = first, first + 1, lengths[first]
        if used + lengths.get(start - 1, room) <= room:
            start, used = start - 1, used + lengths[start - 1]
        while used + lengths.get(end, room) <= room:
            end, used = end + 1, used + lengths[end]
        while used + lengths.get(start - 1, room) <= room:
            start, used = start - 1, used + lengths[start - 1]
        yield range(start, end)
        first = end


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
