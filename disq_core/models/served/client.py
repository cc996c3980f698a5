"""Requests to an OpenAI-compatible server: a few at a time, retried, and with no key let out."""

import json
import random
import re
import threading
import time
import weakref
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from disq_core.errors import DisqError
from disq_core.models.contract import Refusal
from disq_core.models.served import endpoints
from disq_core.models.thinking import split_thought

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 300
# In an answer, a shorter piece may be a word, as in the placeholder "sk-no-key-required".
_PIECE_IN_ANSWER = 12
_PASSING = {408, 409, 425, 429}
_TOO_LONG = re.compile(
    r"context.(length|size|window)|(prompt|input|message|string).*too long|too many tokens"
    r"|maximum model len"
)
_RAN_OUT = re.compile(r"could not finish the message")
_LEAST = re.compile(r"max_\w*tokens.*(?:>=|at least|minimum(?: value)?(?: of| is)?) ?(\d{1,4})\b")
_FILTERED = re.compile(r"content.(filter|policy|management)")


@dataclass(frozen=True, kw_only=True)
class Completion:
    """`tokens` gives each token, and the log-probabilities of the likeliest in its place.

    They may include those of the `thinking`, which is empty where the server keeps it to itself.
    """

    text: str
    tokens: tuple[tuple[str, tuple[tuple[str, float], ...]], ...] = ()
    thinking: str | None = None
    cut: bool = False

    @property
    def still_thinking(self) -> bool:
        return self.cut and not self.text


class _Passing(Exception):
    """A failure that may not happen again."""

    def __init__(self, cause: str, wait: float | None = None) -> None:
        super().__init__(cause)
        self.wait = wait


class ChatClient:
    def __init__(self, model: str, endpoint: str, request: Mapping[str, Any]) -> None:
        """`request` has fields of the user's own. They win over ours, and a null leaves one out."""
        self.url = endpoints.check_endpoint(endpoint)
        self._model, self._own = model, request
        self._used, self._counting = Counter[str](), threading.Lock()
        self._key = endpoints.find_key(self.url)
        self._concurrency = endpoints.concurrency()
        self._timeout = endpoints.timeout_seconds()
        self._http = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=self._timeout,
            # A proxy could read the key in plain HTTP. For HTTPS it only carries a tunnel.
            trust_env=self.url.startswith("https:"),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=None),
        )
        weakref.finalize(self, self._http.close)
        self._limit_name, self._least_tokens = "max_tokens", 0
        self._options: dict[str, Any] = {"temperature": 0, "logprobs": True, "top_logprobs": 20}
        self._settled = False
        # A server that asks one request to wait means all of them.
        self._not_before = 0.0

    @property
    def greedy(self) -> bool:
        return {**self._options, **self._own}.get("temperature") == 0

    def take_usage(self) -> Counter[str]:
        """The `prompt` and `completion` tokens that the server has counted since the last call."""
        with self._counting:
            used, self._used = self._used, Counter()
        return used

    def complete(self, prompts: Sequence[str], max_tokens: int) -> list[Completion | Refusal]:
        """The first call also finds which options the server takes; later ones keep to those."""
        stop = threading.Event()
        errors: list[DisqError] = []

        def ask(prompt: str) -> Completion | Refusal:
            try:
                return self._ask(prompt, max_tokens, stop)
            except DisqError as error:
                errors.append(error)
                stop.set()
                return Refusal(reason="the request was called off")

        pool = ThreadPoolExecutor(self._concurrency)
        try:
            results = list((pool.map if len(prompts) > 1 else map)(ask, prompts))
        finally:
            stop.set()
            pool.shutdown(wait=False, cancel_futures=True)
        if errors:
            raise errors[0]
        self._settled = True
        return results

    def _ask(self, prompt: str, max_tokens: int, stop: threading.Event) -> Completion | Refusal:
        cause, resume = "", 0.0
        for attempt in range(ATTEMPTS):
            while (left := max(resume, self._not_before) - time.monotonic()) > 0:
                if stop.wait(left):
                    break
            if stop.is_set():
                break
            try:
                return self._request(prompt, max_tokens)
            except _Passing as failure:
                cause, wait = str(failure), failure.wait
            if wait is None:
                resume = time.monotonic() + FIRST_WAIT_SECONDS * 2**attempt * random.uniform(1, 1.5)
            elif wait <= LONGEST_WAIT_SECONDS:
                self._not_before = max(self._not_before, time.monotonic() + wait)
            else:
                raise DisqError(
                    f"The server at {self.url} {cause}, and asks for a wait of "
                    f"{wait / 60:.0f} minutes. Try again then."
                )
        raise DisqError(
            f"The server at {self.url} {cause}, on the last of {ATTEMPTS} tries. "
            "Check the server, and try again."
        )

    def _request(self, prompt: str, max_tokens: int) -> Completion | Refusal:
        fields: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "user", "content": prompt}],
        }
        if self._own.keys().isdisjoint(LIMIT_FIELDS):
            fields |= {self._limit_name: max(max_tokens, self._least_tokens)}
        fields |= {**self._options, **self._own}
        if not fields.get("logprobs"):
            fields.pop("top_logprobs", None)
        response, body = self._post({name: v for name, v in fields.items() if v is not None})
        status = response.status_code
        if response.is_success:
            return self._read(body)
        said = self._hide_key(_complaint(body))
        quoted = f"{status}: {said[:200]}" if said else str(status)
        if status in (400, 413, 422, 500) and _TOO_LONG.search(said.lower()):
            return Refusal(reason=f"a prompt is too long for {self._model} ({quoted})")
        if status == 400 and _FILTERED.search(said.lower()):
            return Refusal(reason=f"the server's content filter stopped a prompt ({quoted})")
        if status == 400 and _RAN_OUT.search(said.lower()):
            return Completion(text="", thinking="", cut=True)
        if status not in _PASSING and not self._settled and self._give_up_option(said.lower()):
            return self._request(prompt, max_tokens)
        if status in _PASSING or status >= 500:
            raise _Passing(f"failed ({quoted})", _retry_after(response.headers))
        if status in (401, 403):
            # What the server says here often quotes a part of the key.
            problem = "did not accept the key" if self._key else "needs a key"
            raise DisqError(
                f"The server at {self.url} {problem} ({status}). "
                f"{'Check' if self._key else 'Set'} the environment variable DISQ_API_KEY where "
                "the model is run."
            )
        advice = "Check the model's name and the URL, which usually ends in /v1."
        if status in (400, 422) and any(name in said for name in fields.keys() - {"model"}):
            advice = (
                "Set the field that it names with --request, or leave it out with a null there."
            )
        raise DisqError(
            f"The server at {self.url} turned down a request for {self._model!r} ({quoted}). "
            + advice
        )

    def _post(self, payload: dict[str, Any]) -> tuple[httpx.Response, bytes]:
        deadline, body = time.monotonic() + self._timeout, b""
        try:
            with self._http.stream("POST", f"{self.url}/chat/completions", json=payload) as reply:
                for chunk in reply.iter_bytes():
                    body += chunk
                    # The client's time-out starts again with each byte.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("")
            return reply, body
        except httpx.TimeoutException:
            cause = f"gave no reply in {self._timeout:g} s (DISQ_API_TIMEOUT)"
        except (httpx.ConnectError, httpx.InvalidURL) as error:
            cause = f"cannot be reached ({self._hide_key(str(error))})"
            if not self._settled:
                raise DisqError(
                    f"The server at {self.url} {cause}. Check the URL, and that it is running."
                ) from None
        except httpx.HTTPError as error:
            cause = f"broke off its reply ({type(error).__name__})"
        raise _Passing(cause)

    def _read(self, body: bytes) -> Completion | Refusal:
        try:
            reply = json.loads(body)
            choice, usage = reply["choices"][0], reply.get("usage") or {}
            used = {
                part: int(usage.get(f"{part}_tokens") or 0) for part in ("prompt", "completion")
            }
            hidden = (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            message, ending = choice["message"], choice.get("finish_reason")
            content = message.get("content")
            apart = message.get("reasoning_content") or message.get("reasoning")
            if isinstance(content, list):
                apart, content = apart or _parts(content, "thinking"), _parts(content, "text")
            text, apart = (
                self._hide_key((own or "").strip(), piece=_PIECE_IN_ANSWER)
                for own in (content, apart)
            )
            tokens = tuple(map(_alternatives, (choice.get("logprobs") or {}).get("content") or ()))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _Passing("sent a reply that is cut short or is no chat completion") from None
        with self._counting:
            self._used.update(used)
        if ending in ("abort", "error"):
            raise _Passing("broke off its reply")
        if ending == "content_filter" or message.get("refusal"):
            return Refusal(reason=f"{self._model} or its content filter declined a prompt")
        thought, text = split_thought(text)
        if apart or (thought is None and (hidden or (ending == "length" and not text))):
            thought = apart
        return Completion(text=text, tokens=tokens, thinking=thought, cut=ending == "length")

    def _give_up_option(self, complaint: str) -> bool:
        options = self._options
        if "logprobs" in complaint and "logprobs" in options:
            if options["top_logprobs"] > 5:
                options["top_logprobs"] = 5
            else:
                del options["logprobs"], options["top_logprobs"]
        elif "max_completion_tokens" in complaint and self._limit_name == "max_tokens":
            self._limit_name = "max_completion_tokens"
        elif (least := _LEAST.search(complaint)) and self._least_tokens < int(least[1]):
            self._least_tokens = int(least[1])
        elif "temperature" in complaint and "temperature" in options:
            del options["temperature"]
        else:
            return False
        return True

    def _hide_key(self, text: str, piece: int = 8) -> str:
        """Also any word that shows a `piece` of it. A short key is a placeholder, as "none" is."""
        key = self._key or ""
        if len(key) < 8:
            return text
        parts = {key[n : n + piece] for n in range(len(key) - piece + 1)}
        text = text.replace(key, "[key]")
        return re.sub(r"\S+", lambda w: "[key]" if any(p in w[0] for p in parts) else w[0], text)


def _parts(content: list[Any], kind: str) -> str:
    """Mistral sends a list of typed parts, of which a thought is again such a list."""
    own = (part[kind] for part in content if part.get("type") == kind)
    return "".join(_parts(one, "text") if isinstance(one, list) else one for one in own)


def _alternatives(place: dict[str, Any]) -> tuple[str, tuple[tuple[str, float], ...]]:
    listed = [e for e in place.get("top_logprobs") or [place] if e.get("logprob") is not None]
    return place["token"].strip(), tuple((e["token"].strip(), float(e["logprob"])) for e in listed)


def _complaint(body: bytes) -> str:
    said: Any = body.decode(errors="replace")
    try:
        said = json.loads(said)
        for name in ("error", "detail", "message"):
            if isinstance(said, dict):
                said = said.get(name) or said
    except ValueError:
        said = "" if said.lstrip().startswith("<") else said
    return " ".join(str(said).split())


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header holds seconds or a date."""
    given = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", given):
        return float(given)
    try:
        until = parsedate_to_datetime(given)
    except ValueError:
        return None
    return max(0, (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
