"""A model behind an OpenAI-compatible endpoint. The server applies the chat template."""

import math
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from disq_core.errors import DisqError
from disq_core.models.contract import (
    CERTAIN,
    Generation,
    ModelInfo,
    Refusal,
    Verdict,
    bounded,
    sigmoid,
)
from disq_core.models.generative import ABSTAIN, NO, YES
from disq_core.models.served.client import ChatClient, Completion

Result = TypeVar("Result")

# Enough for "The answer is **yes**", from a model that gives no probabilities.
_VERDICT_TOKENS = 8
_VERDICT = re.compile(r"\W*(?:(?:the )?(?:answer|statement)(?: is)?\W*)?(\w+)", re.IGNORECASE)
_TRIAL = "Is water wet? Answer yes or no."
_NO_PROBABILITIES = (
    "This server gives no probabilities, so every answer is either certain or none: "
    "moving a threshold changes nothing, and a figure that ranks answers says little."
)
_NOT_GREEDY = "This server takes no temperature of 0, so its answers may differ from run to run."


class ServedModel:
    def __init__(self, name: str, endpoint: str) -> None:
        """Makes one small request, to learn whether the server answers and what it offers."""
        if not name.strip():
            raise DisqError("Give the name under which the server offers the model.")
        self._client = ChatClient(name, endpoint)
        [trial] = self._client.complete([_TRIAL], _VERDICT_TOKENS)
        if isinstance(trial, Refusal):
            raise DisqError(f"The model {name!r} cannot be probed: {trial.reason}.")
        if trial.still_thinking:
            raise DisqError(
                f"The model {name!r} thinks before it answers, and the probes read the first "
                "words of a reply. Turn thinking off on the server, or choose another model."
            )
        self._graded = any(listed for _, listed in trial.tokens)
        warnings = {_NO_PROBABILITIES: not self._graded, _NOT_GREEDY: not self._client.greedy}
        self.info = ModelInfo(
            name=name,
            family="served",
            revision="unknown",
            dtype="unknown",
            device=self._client.url,
            warnings=tuple(warning for warning, applies in warnings.items() if applies),
        )

    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        return self._each(prompts, _VERDICT_TOKENS, _verdict)

    def generate(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        return self._each(prompts, max_tokens, lambda p, c: Generation(text=c.text, prompt=p))

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        return self._each(prompts, max_tokens, _reply)

    def _each(
        self, prompts: Sequence[str], max_tokens: int, read: Callable[[str, Completion], Result]
    ) -> list[Result | Refusal]:
        results: list[Result | Refusal] = []
        for prompt, result in zip(prompts, self._client.complete(prompts, max_tokens), strict=True):
            if isinstance(result, Completion) and result.still_thinking:
                result = Refusal(
                    reason=f"{self.info.name} used its {max_tokens} tokens on thinking"
                )
            results.append(result if isinstance(result, Refusal) else read(prompt, result))
        return results


def _verdict(prompt: str, completion: Completion) -> Verdict | Refusal:
    if listed := _first_word(completion):
        yes, no = _probability(listed, YES), _probability(listed, NO)
        unlisted = _unlisted(listed)
        logit = bounded(math.log(yes or unlisted) - math.log(no or unlisted))
        return Verdict(strength=sigmoid(logit), logit=logit, mass=min(1, yes + no), prompt=prompt)
    opening = _VERDICT.match(completion.text)
    word = opening[1].lower() if opening else ""
    if word not in YES + NO:
        return Refusal(reason=f"the reply {completion.text!r} is neither yes nor no")
    logit = CERTAIN if word in YES else -CERTAIN
    return Verdict(strength=sigmoid(logit), logit=logit, prompt=prompt)


def _reply(prompt: str, completion: Completion) -> Generation:
    logit = None
    if listed := _first_word(completion):
        abstains = _probability(listed, (ABSTAIN,)) or _unlisted(listed)
        logit = bounded(math.log(1 - abstains) - math.log(abstains)) if abstains < 1 else -CERTAIN
    return Generation(text=completion.text, prompt=prompt, logit=logit)


def _first_word(completion: Completion) -> list[tuple[str, float]]:
    """The likeliest tokens and their probabilities, past any opening quote or asterisks."""
    for token, listed in completion.tokens:
        if any(map(str.isalnum, token)):
            return [(each.lower(), math.exp(min(log, 0))) for each, log in listed]
    return []


def _probability(listed: list[tuple[str, float]], words: Sequence[str]) -> float:
    return sum(probability for token, probability in listed if token.lstrip("Ġ▁ġ") in words)


def _unlisted(listed: list[tuple[str, float]]) -> float:
    """The most that a token can have and be left off the list."""
    probabilities = [probability for _, probability in listed]
    rest = 1 - sum(probabilities)
    return max(min(*probabilities, rest if rest > 0 else 1), math.exp(-CERTAIN))
