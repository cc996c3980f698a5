"""A generative or served model as a finder: it reads the numbered article, and names a sentence."""

import re
from collections.abc import Sequence
from dataclasses import replace

from disq_core.dcqa.finder.task import Prediction, Problem
from disq_core.models.contract import Generator, Refusal

_REPLY_TOKENS = 24
# Sentences shown on each side of the first candidate, in turn, while the prompt is too long.
_REACHES = (None, 80, 40, 20, 10, 5)
_NUMBER = re.compile(
    r"\W*(?:(?:the|answer|is|in|it|sentence|number|no)\W+)*(\d{1,6})\b(?![.,]\d)", re.I
)
_NAMED = re.compile(r"(?:\bsentence\W+|\[)(\d{1,6})\b", re.IGNORECASE)
_NONE = re.compile(
    r"\W*(?:answer\W+)?(?:there is )?(?:none|no answer|no (?:later )?sentence|unanswerable)\b"
    r"(?! of (?!(?:them|(?:these|the) (?:later )?sentences|the above)\b))",
    re.IGNORECASE,
)
_QUOTED_LETTERS = 8


class PromptedFinder:
    def __init__(self, generator: Generator) -> None:
        self.info, self.generator = generator.info, generator

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        found: dict[int, Prediction] = {}
        waiting = list(range(len(problems)))
        for reach in _REACHES:
            shown = {n: _within(problems[n], reach) for n in waiting}
            fresh = [n for n in waiting if n not in found or shown[n] != problems[n]]
            prompts = [prompt(shown[n]) for n in fresh]
            replies = self.generator.generate(prompts, max_tokens=_REPLY_TOKENS) if fresh else []
            for n, reply in zip(fresh, replies, strict=True):
                if isinstance(reply, Refusal):
                    found[n] = Prediction(ranked=(), reply=reply.reason, failed=True)
                else:
                    shortened = shown[n] != problems[n]
                    found[n] = replace(read_reply(shown[n], reply.text), shortened=shortened)
                    waiting.remove(n)
        return [found[n] for n in range(len(problems))]


def _within(problem: Problem, reach: int | None) -> Problem:
    if reach is None:
        return problem
    start = max(problem.start, problem.first - reach)
    return replace(problem, start=start, sentences=problem.sentences[: problem.first + reach - 1])


def prompt(problem: Problem) -> str:
    """Model-written. The question comes last, so that an article's prompts share the rest."""
    numbers = range(problem.start, len(problem.sentences) + 1)
    article = "\n".join(f"[{number}] {problem.sentence(number)}" for number in numbers)
    asked, later = "A reader of this article asked a question.", ""
    if problem.anchor:
        span = problem.anchor_parts()[1]
        about = f', about the words "{span}"' if span else ""
        asked, later = f"A reader stopped at sentence {problem.anchor} and asked{about}:", "later "
    return (
        f"{article}\n\n{asked}\n{problem.question}\n\n"
        f"Which {later}sentence answers the question? Reply with its number only, from "
        f'{problem.first} to {len(problem.sentences)}, or with "None" if no sentence does.'
    )


def read_reply(problem: Problem, reply: str) -> Prediction:
    """A sentence's number, or words that only one candidate holds, or that there is none."""
    if _NONE.match(reply):
        return Prediction(ranked=(), reply=reply)
    named = [_NUMBER.match(reply), *_NAMED.finditer(reply)]
    picks = [int(match[1]) for match in named if match and int(match[1]) in problem.candidates]
    if not picks and len(quoted := _letters(reply)) >= _QUOTED_LETTERS:
        holders = [n for n in problem.candidates if quoted in _letters(problem.sentence(n))]
        picks = holders if len(holders) == 1 else []
    return Prediction(ranked=tuple((n, None) for n in picks[:1]), reply=reply, failed=not picks)


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text).casefold()
