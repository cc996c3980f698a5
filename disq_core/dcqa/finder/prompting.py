"""A generative or served model as a finder: it reads the numbered article, and names a sentence."""

from collections.abc import Sequence
from dataclasses import replace

from disq_core.corpus.article import letters_of
from disq_core.dcqa.finder.task import Prediction, Problem
from disq_core.models.contract import Generator, Refusal, StructuredPrompt, StructuredReply

_REPLY_TOKENS = 24
# Sentences shown on each side of the first candidate, in turn, while the prompt is too long.
# None stands for all of them.
_REACHES = (None, 80, 40, 20, 10, 5)
_LEAST_QUOTED_LETTERS = 8


class PromptedFinder:
    def __init__(self, generator: Generator) -> None:
        self.info, self.generator = generator.info, generator

    def find(self, problems: Sequence[Problem]) -> list[Prediction]:
        predictions: dict[int, Prediction] = {}
        waiting = list(range(len(problems)))
        for reach in _REACHES:
            shown = {n: _within(problems[n], reach) for n in waiting}
            to_ask = [n for n in waiting if n not in predictions or shown[n] != problems[n]]
            prompts = [_structured_prompt(shown[n]) for n in to_ask]
            replies = (
                self.generator.write_fields(prompts, max_tokens=_REPLY_TOKENS) if to_ask else []
            )
            for n, reply in zip(to_ask, replies, strict=True):
                predictions[n] = _prediction(shown[n], reply)
                if not (isinstance(reply, Refusal) and reply.too_long):
                    predictions[n] = replace(predictions[n], shortened=shown[n] != problems[n])
                    waiting.remove(n)
        return [predictions[n] for n in range(len(problems))]


def _within(problem: Problem, reach: int | None) -> Problem:
    if reach is None:
        return problem
    start = max(problem.start, problem.first - reach)
    return replace(problem, start=start, sentences=problem.sentences[: problem.first + reach - 1])


def prompt(problem: Problem) -> str:
    """Model-written. The question comes last, so that an article's prompts share a prefix."""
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


def _structured_prompt(problem: Problem) -> StructuredPrompt:
    return StructuredPrompt(
        prompt=prompt(problem),
        fields={"sentence": {"type": ["integer", "null"]}},
        spellings={"None": None},
        lead_words=("answer",),
    )


def _prediction(problem: Problem, reply: StructuredReply | Refusal) -> Prediction:
    if isinstance(reply, Refusal):
        pick = _quoted(problem, reply.reply or "")
        words = reply.reason if reply.reply is None else reply.reply
    else:
        pick, words = reply.values["sentence"], reply.reply or ""
        if pick is None:
            return Prediction(ranked=(), reply=words)
    if pick is None or pick not in problem.candidates:
        return Prediction(ranked=(), reply=words, failed=True)
    # A written pick comes with no probability.
    return Prediction(ranked=((int(pick), None),), reply=words)


def _quoted(problem: Problem, reply: str) -> int | None:
    """The one candidate whose line in the prompt holds the whole reply."""
    quoted = letters_of(reply)
    matches = [n for n in problem.candidates if quoted in letters_of(f"{n} {problem.sentence(n)}")]
    return matches[0] if len(matches) == 1 and len(quoted) >= _LEAST_QUOTED_LETTERS else None
