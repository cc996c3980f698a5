"""A model behind an OpenAI-compatible endpoint. The server applies the chat template."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from disq_core.errors import DisqError
from disq_core.models.contract import (
    CERTAIN,
    THINKING_TOKENS,
    Choice,
    Generation,
    ModelInfo,
    Picked,
    Refusal,
    Said,
    Verdict,
    bounded,
)
from disq_core.models.generative import ABSTAIN, NO, YES
from disq_core.models.options import named_option, no_option, shares
from disq_core.models.served.client import LIMIT_FIELDS, ChatClient, Completion
from disq_core.models.thinking import ALWAYS_THINKS
from disq_core.models.verdicts import VERDICT_TOKENS, stated_verdict, verdict_of

Result = TypeVar("Result")

_ROUNDING = 1e-7
_SPACES = re.compile(r"[\sĠ▁Ċ]")
_TRIAL = "Is water wet? Answer yes or no."
_NO_PROBABILITIES = (
    "This server gives no probabilities, so every answer is either certain or none, and "
    "whatever ranks answers or sets a threshold on them says little."
)
_NOT_GREEDY = (
    "This server is not asked at a temperature of 0, so its answers may differ from run to run."
)


class ServedModel:
    def __init__(
        self, name: str, endpoint: str, request: Mapping[str, Any], thinking_tokens: int | None
    ) -> None:
        """Makes a small request, to learn whether the server answers and what it offers."""
        if not name.strip():
            raise DisqError("Give the name under which the server offers the model.")
        self._client = ChatClient(name, endpoint, request)
        self.take_usage = self._client.take_usage
        [trial] = self._client.complete([_TRIAL], VERDICT_TOKENS + (thinking_tokens or 0))
        if isinstance(trial, Refusal):
            raise DisqError(f"The model {name!r} cannot be probed: {trial.reason}.")
        # A thought that the template opened shows only at its end.
        unclear = trial.cut and stated_verdict(trial.text) is None
        unasked = thinking_tokens is None and (trial.thinking is not None or unclear)
        if trial.still_thinking and thinking_tokens == 0:
            raise DisqError(
                f"The model {name!r} thinks before it answers. Allow it some --thinking-tokens, "
                "or turn its thinking off with --request."
            )
        if unasked:
            [trial] = self._client.complete([_TRIAL], VERDICT_TOKENS + THINKING_TOKENS)
            unasked = isinstance(trial, Completion) and trial.thinking is not None
            thinking_tokens = THINKING_TOKENS * unasked
        self._thinks = isinstance(trial, Completion) and trial.thinking is not None
        self._own_limit = next((name for name in LIMIT_FIELDS if request.get(name)), None)
        graded = isinstance(trial, Refusal) or trial.still_thinking or _listed_at(trial, 0)
        warnings = {
            _NO_PROBABILITIES: not graded,
            _NOT_GREEDY: not self._client.greedy,
            ALWAYS_THINKS: unasked,
        }
        self.info = ModelInfo(
            name=name,
            family="served",
            revision="unknown",
            dtype="unknown",
            device=self._client.url,
            warnings=tuple(warning for warning, applies in warnings.items() if applies),
            thinking_tokens=thinking_tokens or 0,
        )

    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        return self._each(prompts, VERDICT_TOKENS, _verdict)

    def generate(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        return self._each(prompts, max_tokens, _generation)

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        return self._each(prompts, max_tokens, _reply)

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        prompts = [choice.question for choice in choices]
        return self._each(prompts, 2 * VERDICT_TOKENS, lambda p, c: _picked(choices[0], p, c))

    def _each(
        self, prompts: Sequence[str], max_tokens: int, read: Callable[[str, Completion], Result]
    ) -> list[Result | Refusal]:
        results: list[Result | Refusal] = []
        most = max_tokens + self.info.thinking_tokens
        for prompt, result in zip(prompts, self._client.complete(prompts, most), strict=True):
            if isinstance(result, Completion) and (
                result.still_thinking or (self._thinks and result.cut and result.thinking is None)
            ):
                more = f"{self._own_limit} in --request" if self._own_limit else "--thinking-tokens"
                result = Refusal(
                    reason=f"the thought of {self.info.name} was cut before any answer. Allow it "
                    f"more {more}"
                )
            results.append(result if isinstance(result, Refusal) else read(prompt, result))
        return results


def _verdict(prompt: str, completion: Completion) -> Verdict | Refusal:
    stated, chances, mass = stated_verdict(completion.text), None, None
    at = stated.at if stated else 0
    listed = [] if at is None else _listed_at(completion, at)
    yes, no = _probability(listed, YES), _probability(listed, NO)
    if yes or no:
        chances = math.log(yes or _unlisted(listed)), math.log(no or _unlisted(listed))
        mass = min(1, yes + no)
    how = Said(**_generation(prompt, completion).said)
    return verdict_of(completion.text, chances, mass, how)


def _picked(choice: Choice, prompt: str, completion: Completion) -> Picked | Refusal:
    if not (named := named_option(completion.text, choice, cut=completion.cut)):
        return no_option(completion.text)
    listed = [(token.lstrip("Ġ▁ġ*"), p) for token, p in _listed_at(completion, named[1])]
    own = [sum(p for t, p in listed if t and word.lower().startswith(t)) for word in choice.words]
    chances = shares(own) if own[named[0]] else None
    how = {"prompt": prompt, "thinking": completion.thinking or None, "reply": completion.text}
    return Picked(option=named[0], chances=chances, **how)


def _generation(prompt: str, completion: Completion) -> Generation:
    cut = "answer" if completion.cut else None
    thinking = completion.thinking or None
    return Generation(text=completion.text, prompt=prompt, thinking=thinking, cut=cut)


def _reply(prompt: str, completion: Completion) -> Generation:
    """Only its first line is read, so what is cut after that is no loss."""
    found = _generation(
        prompt, replace(completion, cut=completion.cut and "\n" not in completion.text)
    )
    if not (listed := _listed_at(completion, 0)):
        return found
    abstains = _probability(listed, (ABSTAIN,)) or _unlisted(listed)
    logit = bounded(math.log(1 - abstains) - math.log(abstains)) if abstains < 1 else -CERTAIN
    return replace(found, logit=logit)


def _listed_at(completion: Completion, at: int) -> list[tuple[str, float]]:
    """The likeliest tokens and their probabilities, at the text's first word from `at` on.

    Servers write spaces in their own ways, so places are counted without any.
    """
    pieces = [_SPACES.sub("", token) for token, _ in completion.tokens]
    start = 0
    if completion.thinking is not None:
        start = "".join(pieces).rfind(_SPACES.sub("", completion.text))
    if start < 0:
        return []
    left = start + len(_SPACES.sub("", completion.text[:at]))
    for piece, (_, listed) in zip(pieces, completion.tokens, strict=True):
        if any(map(str.isalnum, piece[max(0, left) :])):
            return [(each.lower(), math.exp(min(log, 0))) for each, log in listed]
        left -= len(piece)
    return []


def _probability(listed: list[tuple[str, float]], words: Sequence[str]) -> float:
    return sum(probability for token, probability in listed if token.lstrip("Ġ▁ġ*") in words)


def _unlisted(listed: list[tuple[str, float]]) -> float:
    """The most that a token can have and be left off the list."""
    probabilities = [probability for _, probability in listed]
    rest = max(1 - sum(probabilities), _ROUNDING)
    return max(min(*probabilities, rest), math.exp(-CERTAIN))
