"""The marks between which a model thinks before it answers."""

from typing import NamedTuple

from disq_core.models.contract import THINKING_TOKENS


class Marks(NamedTuple):
    """A thought ends at `closing`, and `bridge` leads from there to the answer."""

    opening: str
    closing: str
    bridge: str = ""


HARMONY = Marks(
    "<|channel|>analysis<|message|>", "<|end|>", "<|start|>assistant<|channel|>final<|message|>"
)
MARKS = (
    Marks("<think>", "</think>"),
    Marks("<thinking>", "</thinking>"),
    Marks("<thought>", "</thought>"),
    Marks("<seed:think>", "</seed:think>"),
    Marks("[THINK]", "[/THINK]"),
    Marks("<|channel>thought", "<channel|>"),
    HARMONY,
)
ALWAYS_THINKS = (
    f"This model thinks before it answers, here for at most {THINKING_TOKENS:,} tokens a question. "
    "Set another limit with --thinking-tokens."
)


def left_open(text: str) -> Marks | None:
    """The marks of a thought that `text` has begun and not ended."""
    return next((m for m in MARKS if text.rfind(m.opening) > text.rfind(m.closing)), None)


def split_thought(reply: str) -> tuple[str | None, str]:
    """The thought, if any, and the answer. A template may have opened the thought."""
    for marks in MARKS:
        thought, ended, answer = reply.partition(marks.closing + marks.bridge)
        if ended or reply.startswith(marks.opening):
            return thought.removeprefix(marks.opening).strip(), answer.strip()
    return None, reply
