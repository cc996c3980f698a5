"""What an OpenAI-compatible server sends back: a completion, or a failure."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from disq_core.models.replies import split_thought

# The ways to end, by the names that OpenAI and other servers have for them.
_WHOLE = ("stop", "eos", "eos_token", "end_turn", "stop_sequence", "complete")
_CUT = ("length", "max_tokens", "model_length")
_DECLINED = ("content_filter", "refusal", "safety", "sensitive", "recitation")


class Token(NamedTuple):
    """`likeliest` has the tokens in its place, itself included, with their log-probabilities."""

    text: str
    likeliest: tuple[tuple[str, float], ...]


@dataclass(frozen=True, kw_only=True)
class Completion:
    """`tokens` may include those of the `thinking`, which is empty where the server hides it.

    `model` is what the server says has answered. `ending` is its `finish_reason`.
    """

    text: str
    tokens: tuple[Token, ...] = ()
    thinking: str | None = None
    ending: str | None = "stop"
    model: str | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def cut(self) -> bool:
        return self.ending in _CUT

    @property
    def declined(self) -> bool:
        return self.ending in _DECLINED

    @property
    def ended_well(self) -> bool:
        return self.ending in _WHOLE or self.cut

    @property
    def still_thinking(self) -> bool:
        return self.cut and not self.text


class Failure(NamedTuple):
    status: int
    words: str

    def __str__(self) -> str:
        return f"{self.status}: {self.words[:300]}" if self.words else str(self.status)


def read_completion(body: bytes, censor: Callable[[str], str]) -> Completion | None:
    """None for a body that is no chat completion. Every text goes through `censor`."""
    try:
        reply = json.loads(body)
        choice, usage = reply["choices"][0], reply.get("usage") or {}
        message, ending = choice["message"], choice.get("finish_reason", "stop")
        content = message.get("content")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        if isinstance(content, list):
            reasoning, content = reasoning or _parts(content, "thinking"), _parts(content, "text")
        thought, text = split_thought(censor((content or "").strip()))
        # A model whose thinking is turned off may still write the marks, with nothing between.
        thinking = censor((reasoning or "").strip()) or thought or None
        ending = "refusal" if message.get("refusal") else censor(ending or "").lower() or None
        hidden = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
        if thinking is None and (hidden or (ending in _CUT and not text)):
            thinking = ""
        return Completion(
            text=text,
            tokens=tuple(map(_token, (choice.get("logprobs") or {}).get("content") or ())),
            thinking=thinking,
            ending=ending,
            model=_printable(censor(reply.get("model") or ""))[:200] or None,
            prompt_tokens=int(usage.get("prompt_tokens") or 0),
            completion_tokens=int(usage.get("completion_tokens") or 0),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return None


def _parts(content: list[Any], kind: str) -> str:
    """Mistral sends a list of typed parts, of which a thought is again such a list."""
    parts = (part[kind] for part in content if part.get("type") == kind)
    return "".join(_parts(part, "text") if isinstance(part, list) else part for part in parts)


def _token(place: dict[str, Any]) -> Token:
    listed = list(place.get("top_logprobs") or ())
    # Some servers list only the alternatives to the token that was chosen.
    if all(entry["token"] != place["token"] for entry in listed):
        listed.append(place)
    likeliest = (
        (entry["token"].strip(), float(entry["logprob"]))
        for entry in listed
        if entry.get("logprob") is not None
    )
    return Token(place["token"].strip(), tuple(likeliest))


def read_failure(status: int, body: bytes) -> Failure | None:
    """OpenRouter sends a provider's error with the status 200, and its words in `metadata`."""
    text, succeeded = body.decode(errors="replace"), 200 <= status < 300
    try:
        reply = json.loads(text)
    except ValueError:
        reply = "" if text.lstrip().startswith("<") else text
    if succeeded:
        if not (reply := _error_within(reply)):
            return None
        code = str(reply.get("code")) if isinstance(reply, dict) else ""
        status = int(code) if code.isdecimal() and 400 <= int(code) < 600 else 500
    return Failure(status, _printable(_words(reply)))


def _error_within(reply: Any) -> Any:
    match reply:
        case {"error": error} if error:
            return error
        case {"choices": [{"error": error}, *_]}:
            return error
    return None


def _words(error: Any) -> str:
    match error:
        case [first, *_] if isinstance(first, dict) and "error" in first:
            return _words(first)
        case {"error": inner} | {"detail": inner} if inner:
            return _words(inner)
        case {"message": message, "metadata": {"reasons": list(reasons)}}:
            return f"{message} (flagged for {', '.join(map(str, reasons))})"
        case {"message": message, "metadata": {"raw": raw}}:
            return f"{message}: {raw}"
        case {"message": message, "code": str(code)}:
            return f"{message} ({code})"
        case {"message": message}:
            return str(message)
    return str(error)


def _printable(text: str) -> str:
    """A server's words go into a terminal and a database."""
    return "".join(filter(str.isprintable, " ".join(text.split())))
