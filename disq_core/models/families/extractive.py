"""Models with a SQuAD head, which point at the answer in the text."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import AutoModelForQuestionAnswering

from disq_core.models.contract import Query, Refusal, Reply, sigmoid
from disq_core.models.files import ModelFiles
from disq_core.models.runtime.devices import Placing
from disq_core.models.runtime.kernels import finishing_only
from disq_core.models.runtime.pretrained import Encoder, not_numbers

# "Don't", "3.5" and "1,000" are one word each; a possessive is not part of its noun.
_WORD = re.compile(r"[^\W_]+(?:(?:['’](?!s\b)|(?<=\d)[.,](?=\d))[^\W_]+)*")
_JOINER = "\u200d"
_SKIN_TONES = range(0x1F3FB, 0x1F400)
# Model-written. Each text offers a phrase of the kind asked for, and none answers its question.
_UNANSWERABLE = (
    ("When did the bridge collapse?", "The museum is popular.", "It opened in 1952."),
    ("Who won the election?", "It was a warm day.", "Anna Berg baked a cake."),
    ("How many soldiers died?", "The farm is small.", "It has twelve cows."),
    ("Where was the treaty signed?", "She likes to swim.", "Her brother lives in Lisbon."),
)
_CANNOT_ABSTAIN = (
    "This model answered every unanswerable test question, as models trained on SQuAD 1 do. "
    "It cannot abstain, so nearly every answer will be a link. Prefer one trained on SQuAD 2."
)


@dataclass(frozen=True, kw_only=True)
class Candidates:
    """For each token of a context: its range, and the part that it may play in an answer."""

    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    may_start: NDArray[np.bool_]
    may_end: NDArray[np.bool_]
    is_word: NDArray[np.bool_]


def find_candidates(
    context: str, offsets: Sequence[tuple[int, int]], sentence: tuple[int, int]
) -> Candidates:
    """`offsets` are the tokenizer's, and `sentence` is the range that the answer must lie in."""
    attached = np.array([*map(_is_attached, context), False])
    in_word = attached.copy()
    letters = "".join("a" if mark else c for c, mark in zip(context, attached, strict=False))
    for word in _WORD.finditer(letters):
        in_word[word.start() + 1 : word.end()] = True
    in_word[1:] |= np.array([character == _JOINER for character in context], dtype=bool)

    ranges = [_trim(context, attached, start, end) for start, end in offsets]
    starts, ends = np.array(ranges, dtype=np.intp).reshape(-1, 2).T
    inside = (sentence[0] <= starts) & (starts < ends) & (ends <= sentence[1])
    # Byte-level tokenizers split an emoji into tokens that all claim the whole character.
    shared = (starts[1:] < ends[:-1]) & inside[1:] & inside[:-1]
    return Candidates(
        starts=starts,
        ends=ends,
        may_start=inside & ~in_word[starts] & ~np.append(False, shared),
        may_end=inside & ~in_word[ends] & ~np.append(shared, False),
        is_word=inside & np.array([any(map(str.isalnum, context[a:b])) for a, b in ranges]),
    )


def best_span(
    start_logits: NDArray[np.float32],
    end_logits: NDArray[np.float32],
    candidates: Candidates,
    first: int = 0,
) -> tuple[float, int, int]:
    """The score and character range of the best span, or a score of -inf where there is none.

    The logits are those of the context's tokens from number `first` on.
    """
    window = slice(first, first + len(start_logits))
    starting = np.where(candidates.may_start[window], start_logits, -np.inf)
    # A span holds a word if it starts no later than the last word at or before its end.
    last_word = np.maximum.accumulate(
        np.where(candidates.is_word[window], np.arange(len(start_logits)), -1)
    )
    scores = np.where(
        candidates.may_end[window] & (last_word >= 0),
        np.maximum.accumulate(starting)[last_word] + end_logits,
        -np.inf,
    )
    end = int(scores.argmax())
    start = int(starting[: max(last_word[end], 0) + 1].argmax())
    return (
        float(scores[end]),
        int(candidates.starts[first + start]),
        int(candidates.ends[first + end]),
    )


def _is_attached(character: str) -> bool:
    """Accents, variation selectors and the like belong to the character before them."""
    mark = unicodedata.category(character).startswith("M")
    return mark or character == _JOINER or ord(character) in _SKIN_TONES


def _trim(context: str, attached: NDArray[np.bool_], start: int, end: int) -> tuple[int, int]:
    """Without white space, and with the accents that a normalising tokenizer dropped."""
    text = context[start:end]
    start, end = end - len(text.lstrip()), start + len(text.rstrip())
    while start < end and attached[end]:
        end += 1
    return start, max(start, end)


@dataclass(frozen=True, kw_only=True)
class _Window:
    """One input: a question with the context's tokens from number `first` on, at `context`.

    SQuAD 2 models abstain by pointing at the classification token, which is at `null`.
    """

    query: int
    inputs: dict[str, list[int]]
    context: slice
    first: int
    candidates: Candidates
    null: int

    def __len__(self) -> int:
        return len(self.inputs["input_ids"])


class ExtractiveModel(Encoder):
    """An answer's logit is its span's score minus the score of giving no answer."""

    auto_class = AutoModelForQuestionAnswering
    family = "extractive"
    packs_weights = True

    def answer(self, queries: Sequence[Query]) -> list[Reply | Refusal]:
        """Text too long for the model is read in overlapping windows, and the best one wins."""
        if not queries:
            return []
        with self._lock:
            windows, refusals = self._encode(queries)
            spans = self._batcher.run(windows, len, self._read)
        best = [(-math.inf, 0, 0)] * len(queries)
        for window, span in zip(windows, spans, strict=True):
            best[window.query] = max(best[window.query], span)
        return [refusals.get(n) or _reply(query, *best[n]) for n, query in enumerate(queries)]

    def _encode(self, queries: Sequence[Query]) -> tuple[list[_Window], dict[int, Refusal]]:
        contexts = [_context(query) for query in queries]
        encoded = self._tokenizer(
            [query.question for query in queries],
            contexts,
            truncation=False,
            return_offsets_mapping=True,
            verbose=False,
        )
        offsets = encoded.pop("offset_mapping")
        windows: list[_Window] = []
        refusals = {}
        known: dict[tuple[str, tuple[int, int]], Candidates] = {}
        for n, query in enumerate(queries):
            parts = encoded.sequence_ids(n)
            size = parts.count(1)
            if size == 0:
                continue
            if len(parts) > self._longest and parts.count(0) > self._longest // 2:
                refusals[n] = Refusal(
                    reason=f"a question has {parts.count(0)} tokens, and {self.info.name} takes "
                    f"{self._longest // 2}, half of its limit of {self._longest}"
                )
                continue
            at = parts.index(1)
            key = (contexts[n], _answer_range(query))
            if key not in known:
                known[key] = find_candidates(key[0], offsets[n][at : at + size], key[1])
            # SQuAD heads are mostly trained on 384 of their 512 positions, and miss answers
            # that lie beyond them.
            width = self._longest if len(parts) <= self._longest else self._longest * 3 // 4
            room = width - (len(parts) - size)
            for first, last in _stretches(size, room):
                if known[key].is_word[first:last].any():
                    inputs = {
                        name: rows[n][:at] + rows[n][at + first : at + last] + rows[n][at + size :]
                        for name, rows in encoded.items()
                    }
                    context = slice(at, at + last - first)
                    ids, token = inputs["input_ids"], self._tokenizer.cls_token_id
                    windows.append(
                        _Window(
                            query=n,
                            inputs=inputs,
                            context=context,
                            first=first,
                            candidates=known[key],
                            null=ids.index(token) if token in ids else 0,
                        )
                    )
        return windows, refusals

    def _read(self, windows: list[_Window]) -> list[tuple[float, int, int]]:
        batch = self._padded([window.inputs for window in windows])
        wanted = np.zeros(batch["input_ids"].shape, dtype=bool)
        for row, window in zip(wanted, windows, strict=True):
            edges = window.candidates.may_start | window.candidates.may_end
            row[window.context] = edges[window.first :][: len(row[window.context])]
            row[window.null] = True
        with torch.inference_mode(), finishing_only(self._network, torch.from_numpy(wanted)):
            output = self._network(**batch)
            logits = torch.stack([output.start_logits, output.end_logits]).float().cpu().numpy()
        if np.isnan(logits).any():
            raise not_numbers(self.info)
        starts, ends = logits
        spans = []
        for window, start_logits, end_logits in zip(windows, starts, ends, strict=True):
            score, start, end = best_span(
                start_logits[window.context],
                end_logits[window.context],
                window.candidates,
                window.first,
            )
            no_answer = float(start_logits[window.null] + end_logits[window.null])
            spans.append((score - no_answer, start, end))
        return spans


def load_extractive(source: ModelFiles, placing: Placing) -> ExtractiveModel:
    model = ExtractiveModel(source, placing)
    if not _can_abstain(model):
        model.info = replace(model.info, warnings=(*model.info.warnings, _CANNOT_ABSTAIN))
    return model


def _can_abstain(model: ExtractiveModel) -> bool:
    """A config does not say which SQuAD a model was trained on, so ask the model."""
    replies = model.answer(
        [Query(question=q, sentence1=a, sentence2=b, answer_side=2) for q, a, b in _UNANSWERABLE]
    )
    return any(isinstance(reply, Reply) and reply.logit <= 0 for reply in replies)


def _context(query: Query) -> str:
    return f"{query.sentence1} {query.sentence2}"


def _answer_range(query: Query) -> tuple[int, int]:
    if query.answer_side == 1:
        return 0, len(query.sentence1)
    return len(query.sentence1) + 1, len(query.sentence1) + 1 + len(query.sentence2)


def _stretches(size: int, room: int) -> Iterator[tuple[int, int]]:
    """Ranges of at most `room` tokens that cover `size` and overlap by half or more."""
    for first in range(0, size - room, max(1, room // 2)):
        yield first, first + room
    yield max(0, size - room), size


def _reply(query: Query, logit: float, start: int, end: int) -> Reply | Refusal:
    if not math.isfinite(logit):
        return Refusal(reason=f"sentence {query.answer_side} has no word that could be an answer")
    shift = _answer_range(query)[0]
    return Reply(
        text=_context(query)[start:end],
        start=start - shift,
        end=end - shift,
        strength=sigmoid(logit),
        logit=logit,
    )
