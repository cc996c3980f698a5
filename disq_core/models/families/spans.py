"""The best answer span: inside one sentence, holding a word, and cutting none."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# "Don't", "3.5" and "1,000" are one word each; a possessive is not part of its noun.
_WORD = re.compile(r"[^\W_]+(?:(?:['’](?!s\b)|(?<=\d)[.,](?=\d))[^\W_]+)*")
_JOINER = "\u200d"
_SKIN_TONES = range(0x1F3FB, 0x1F400)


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
