"""A model behind an OpenAI-compatible endpoint. The server applies the chat template."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import zip_longest
from typing import Any

from disq_core.errors import DisqError
from disq_core.models.contract import (
    CERTAIN,
    THINKING_TOKENS,
    TRIAL,
    Choice,
    Generation,
    ModelInfo,
    Picked,
    Refusal,
    Said,
    Verdict,
    bounded,
)
from disq_core.models.generative import ABSTAIN, read_each
from disq_core.models.replies import (
    ALWAYS_THINKS,
    NO,
    VERDICT_TOKENS,
    YES,
    choice_prompt,
    named_option,
    no_option,
    shares,
    split_thought,
    stated_verdict,
    verdict_of,
)
from disq_core.models.served.client import LIMIT_FIELDS, ChatClient, ChatRequest
from disq_core.models.served.completions import Completion

_ROUNDING = 1e-7
_SPACES = re.compile(r"[\sĠ▁Ċ]")
_LABEL_TOKENS = 64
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
        trial = self._try(name, thinking_tokens or 0)
        # A thought that the template opened shows only at its end.
        unclear = trial.cut and stated_verdict(trial.text) is None
        unasked = thinking_tokens is None and (trial.thinking is not None or unclear)
        if trial.still_thinking and thinking_tokens == 0:
            raise DisqError(
                f"The model {name!r} thinks before it answers. Allow it some --thinking-tokens, "
                "or turn its thinking off with --request."
            )
        if unasked:
            trial = self._try(name, THINKING_TOKENS)
            unasked = trial.thinking is not None
            thinking_tokens = THINKING_TOKENS if unasked else 0
        self._thinks = trial.thinking is not None
        self._own_limit = next((name for name in LIMIT_FIELDS if request.get(name)), None)
        graded = bool(trial.tokens if trial.still_thinking else _listed_at(trial, 0))
        warnings = {
            _NO_PROBABILITIES: not graded,
            _NOT_GREEDY: not self._client.greedy,
            ALWAYS_THINKS: unasked,
        }
        self.info = ModelInfo(
            name=name,
            family="served",
            revision=self._client.reported_model or "unreported",
            dtype="unknown",
            device=self._client.url,
            warnings=tuple(warning for warning, applies in warnings.items() if applies),
            thinking_tokens=thinking_tokens or 0,
            graded=graded,
        )

    def _try(self, name: str, thinking_tokens: int) -> Completion:
        request = ChatRequest(prompt=TRIAL, max_tokens=VERDICT_TOKENS + thinking_tokens)
        [trial] = self._client.complete([request])
        if isinstance(trial, Refusal):
            raise DisqError(f"The model {name!r} cannot be probed: {trial.reason}.")
        return trial

    def weigh(self, prompts: Sequence[str]) -> list[Verdict | Refusal]:
        graded = self.info.graded
        results = self._complete(prompts, VERDICT_TOKENS, graded=graded)
        return read_each(partial(_verdict, graded=graded), prompts, results)

    def generate(
        self, prompts: Sequence[str], *, max_tokens: int, schemas: Sequence[Mapping[str, Any]] = ()
    ) -> list[Generation | Refusal]:
        results = self._complete(prompts, max_tokens, schemas=schemas)
        return read_each(_generation, prompts, results)

    def reply(self, prompts: Sequence[str], *, max_tokens: int) -> list[Generation | Refusal]:
        graded = self.info.graded
        results = self._complete(prompts, max_tokens, graded=graded)
        return read_each(partial(_reply, graded=graded), prompts, results)

    def choose(self, choices: Sequence[Choice]) -> list[Picked | Refusal]:
        prompts = [choice.question for choice in choices]
        schemas = [choice_prompt(choice).schema for choice in choices]
        results = self._complete(prompts, _LABEL_TOKENS, schemas=schemas)
        return read_each(_picked, choices, results)

    def _complete(
        self,
        prompts: Sequence[str],
        max_tokens: int,
        *,
        schemas: Sequence[Mapping[str, Any]] = (),
        graded: bool = False,
    ) -> list[Completion | Refusal]:
        most = max_tokens + self.info.thinking_tokens
        requests = [
            ChatRequest(prompt=prompt, max_tokens=most, schema=schema, graded=graded)
            for prompt, schema in zip_longest(prompts, schemas)
        ]
        more = f"{self._own_limit} in --request" if self._own_limit else "--thinking-tokens"
        cut = Refusal(
            reason=f"the thought of {self.info.name} was cut before any answer. Allow it "
            f"more {more}"
        )
        results = self._client.complete(requests)
        return [cut if self._was_thinking(result) else result for result in results]

    def _was_thinking(self, result: Completion | Refusal) -> bool:
        """A thought that the template opened has no mark until it ends."""
        if isinstance(result, Refusal):
            return False
        return result.still_thinking or (self._thinks and result.cut and result.thinking is None)


def _verdict(prompt: str, completion: Completion, graded: bool) -> Verdict | Refusal:
    stated, chances, mass = stated_verdict(completion.text), None, None
    at = stated.at if stated else 0
    listed = _listed_at(completion, at) if graded and at is not None else []
    yes, no = _probability(listed, YES), _probability(listed, NO)
    if yes or no:
        chances = math.log(yes or _unlisted(listed)), math.log(no or _unlisted(listed))
        mass = min(1, yes + no)
    how = Said(**_generation(prompt, completion).said)
    return verdict_of(completion.text, chances, mass, how, graded=graded)


def _picked(choice: Choice, completion: Completion) -> Picked | Refusal:
    if not (named := named_option(completion.text, choice, cut=completion.cut)):
        return no_option(completion.text)
    option, at = named
    listed = [(token.lstrip('Ġ▁ġ*": '), p) for token, p in _listed_at(completion, at)]
    weights = [
        sum(p for token, p in listed if token and word.lower().startswith(token))
        for word in choice.words
    ]
    # Where the reply is not the option's word, the tokens in that place say nothing of it.
    as_asked = completion.text[at:].lstrip('*_" ').lower().startswith(choice.words[option].lower())
    return Picked(
        option=option,
        chances=shares(weights) if as_asked and weights[option] else None,
        prompt=choice.question,
        thinking=completion.thinking or None,
        reply=completion.text,
    )


def _generation(prompt: str, completion: Completion) -> Generation:
    cut = "answer" if completion.cut else None
    thinking = completion.thinking or None
    return Generation(text=completion.text, prompt=prompt, thinking=thinking, cut=cut)


def _reply(prompt: str, completion: Completion, graded: bool) -> Generation | Refusal:
    """Only its first line is read, so what is cut after that is no loss."""
    generation = _generation(prompt, completion)
    if "\n" in completion.text:
        generation = replace(generation, cut=None)
    if not graded or not any(map(str.isalnum, completion.text)):
        return generation
    if not (listed := _listed_at(completion, 0)):
        reason = f"the reply {completion.text!r} has no probability for its first word"
        return Refusal(reason=reason, reply=completion.text)
    abstains = _probability(listed, (ABSTAIN,)) or _unlisted(listed)
    logit = bounded(math.log(1 - abstains) - math.log(abstains)) if abstains < 1 else -CERTAIN
    return replace(generation, logit=logit)


def _listed_at(completion: Completion, at: int) -> list[tuple[str, float]]:
    """The likeliest tokens and their probabilities, at the text's first word from `at` on.

    Servers write spaces in their own ways, so places are counted without any.
    """
    pieces = [_SPACES.sub("", token) for token, _ in completion.tokens]
    written, text = "".join(pieces), _SPACES.sub("", completion.text)
    thought, answer = split_thought(written)
    start = len(written) - len(answer)
    if thought is None and completion.thinking is not None:
        start = written.rfind(text)
    elif thought is None and not written.startswith(text):
        # The server may have taken marks of its own out of the text.
        start = max(0, written.rfind(text))
    if start < 0:
        return []
    left = start + len(_SPACES.sub("", completion.text[:at]))
    for piece, (_, listed) in zip(pieces, completion.tokens, strict=True):
        if any(map(str.isalnum, piece[max(0, left) :])):
            return [(token_text.lower(), math.exp(min(log, 0))) for token_text, log in listed]
        left -= len(piece)
    return []


def _probability(listed: list[tuple[str, float]], words: Sequence[str]) -> float:
    return sum(probability for token, probability in listed if token.lstrip("Ġ▁ġ*") in words)


def _unlisted(listed: list[tuple[str, float]]) -> float:
    """The most that a token can have and be left off the list."""
    probabilities = [probability for _, probability in listed]
    rest = max(1 - sum(probabilities), _ROUNDING)
    return max(min(*probabilities, rest), math.exp(-CERTAIN))
