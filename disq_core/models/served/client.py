"""Requests to an OpenAI-compatible server: a few at a time, retried, and with no key let out."""

import random
import re
import threading
import time
import weakref
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

import httpx

from disq_core.errors import DisqError
from disq_core.models import stopping
from disq_core.models.contract import TRIAL, Refusal
from disq_core.models.served import endpoints
from disq_core.models.served.completions import Completion, Failure, read_completion, read_failure

LIMIT_FIELDS = ("max_tokens", "max_completion_tokens")
ATTEMPTS = 6
FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 300
NO_PROBABILITIES = "no probabilities with a reply, though it gives them with others"
# A useless reply is paid for, so it gets fewer tries, and a long row of them ends the run.
_USELESS_ATTEMPTS, _USELESS_IN_A_ROW = 3, 50
# In an answer, a shorter piece may be a word, as in the placeholder "sk-no-key-required".
_PIECE_IN_ANSWER = 12
_PASSING = {408, 409, 425, 429}
_TOO_LONG = re.compile(
    r"context.(length|size|window)|(prompt|input|message|string).*too long|too many tokens"
    r"|maximum model len"
)
_LEAST = re.compile(r"max_\w*tokens.*(?:>=|at least|minimum(?: value)?(?: of| is)?) ?(\d{1,4})\b")
_FILTERED = re.compile(r"content.(filter|policy|management)|flagged")
_ABOUT_FORMAT = re.compile(r"response.format|schema|structured|grammar|requested parameters")
_PADDING = "Read on. " * 10


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """The reply should fit the JSON `schema`. If `graded`, it is useless without probabilities."""

    prompt: str
    max_tokens: int
    schema: Mapping[str, Any] | None = None
    graded: bool = False


class _PassingError(Exception):
    """A failure that may not happen again. A `useless` reply came whole, but says nothing."""

    def __init__(self, cause: str, wait: float | None = None, *, useless: bool = False) -> None:
        super().__init__(cause)
        self.wait, self.useless = wait, useless


class ChatClient:
    """Its first request finds which options the server takes, and later ones keep to those."""

    def __init__(self, model: str, endpoint: str, request: Mapping[str, Any]) -> None:
        """`request` has fields of the user's own. They win over ours, and a null leaves one out."""
        self.url = endpoints.check_endpoint(endpoint)
        self.reported_model: str | None = None
        self._model, self._user_fields = model, request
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
        self._takes_schemas, self._useless_in_a_row = True, 0
        self._first: Completion | None = None
        # A server that asks one request to wait means all of them.
        self._not_before = 0.0

    @property
    def greedy(self) -> bool:
        return {**self._options, **self._user_fields}.get("temperature") == 0

    def take_usage(self) -> Counter[str]:
        """The `prompt` and `completion` tokens that the server has counted since the last call."""
        with self._counting:
            used, self._used = self._used, Counter()
        return used

    def complete(self, requests: Sequence[ChatRequest]) -> list[Completion | Refusal]:
        if len(requests) == 1 and requests[0].prompt != TRIAL:
            # A job sends its requests one by one, from threads that it can leave behind.
            return [self._ask(requests[0])]
        with closing(ThreadPool(max(1, min(len(requests), self._concurrency)))) as pool:
            return stopping.run_each(pool, self._ask, requests)

    def _ask(self, request: ChatRequest) -> Completion | Refusal:
        cause, resume, useless = "", 0.0, 0
        for attempt in range(ATTEMPTS):
            while (left := max(resume, self._not_before) - time.monotonic()) > 0:
                stopping.pause(left)
            stopping.check()
            try:
                result = self._send(request)
                return self._checked(request, result) if isinstance(result, Completion) else result
            except _PassingError as failure:
                cause, wait = str(failure), failure.wait
                useless += failure.useless
            if useless == _USELESS_ATTEMPTS:
                return self._give_up(cause)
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

    def _give_up(self, cause: str) -> Refusal:
        self._useless_in_a_row += 1
        if self._useless_in_a_row >= _USELESS_IN_A_ROW:
            raise DisqError(
                f"For {_USELESS_IN_A_ROW} questions in a row, the server at {self.url} {cause}. "
                "Check the server, and try again."
            )
        return Refusal(reason=f"in {_USELESS_ATTEMPTS} tries, the server {cause}")

    def _send(self, request: ChatRequest) -> Completion | Refusal:
        fields = self._fields(request)
        response, body = self._post(fields)
        if failure := read_failure(response.status_code, body):
            failure = failure._replace(words=self._hide_key(failure.words))
            return self._failed(request, fields, failure, _retry_after(response.headers))
        completion = read_completion(body, partial(self._hide_key, piece=_PIECE_IN_ANSWER))
        if completion is None:
            raise _PassingError("sent a reply that is cut short or is no chat completion")
        with self._counting:
            self._used["prompt"] += completion.prompt_tokens
            self._used["completion"] += completion.completion_tokens
        return completion

    def _fields(self, request: ChatRequest) -> dict[str, Any]:
        fields: dict[str, Any] = {
            "model": self._model,
            "messages": [{"role": "user", "content": request.prompt}],
        }
        if self._user_fields.keys().isdisjoint(LIMIT_FIELDS):
            fields[self._limit_name] = max(request.max_tokens, self._least_tokens)
        if request.schema and self._takes_schemas:
            form = {"name": "reply", "strict": True, "schema": request.schema}
            fields["response_format"] = {"type": "json_schema", "json_schema": form}
        fields |= {**self._options, **self._user_fields}
        if not fields.get("logprobs"):
            fields.pop("top_logprobs", None)
        return {name: value for name, value in fields.items() if value is not None}

    def _checked(self, request: ChatRequest, completion: Completion) -> Completion | Refusal:
        """Only a reply that the same model gave whole, to the whole prompt, is an answer."""
        first = self._first or completion
        self.reported_model = self.reported_model or completion.model
        if completion.model not in (None, self.reported_model):
            raise DisqError(
                f"The model behind {self._model!r} at {self.url} has changed from "
                f"{self.reported_model} to {completion.model}. Resume once the first is back, or "
                "start a new run."
            )
        if completion.declined:
            return Refusal(reason=f"{self._model} or its content filter declined a prompt")
        # A server that never says how a reply ended shows that in its first.
        if not completion.ended_well and (completion.ending or first.ending):
            raise _PassingError(f"broke off its reply ({completion.ending!r:.60})")
        if not completion.text and not completion.cut:
            sent = "a thought and no answer" if completion.thinking else "an empty reply"
            raise _PassingError(f"sent {sent}", useless=True)
        if request.graded and not completion.tokens and not completion.still_thinking:
            raise _PassingError(f"sent {NO_PROBABILITIES}", useless=True)
        self._first, self._useless_in_a_row = first, 0
        if self._prompt_was_cut(request, completion.prompt_tokens, first.prompt_tokens):
            return Refusal(
                reason=f"a prompt is too long for {self._model}, whose server read only "
                f"{completion.prompt_tokens:,} tokens of it. Give it a longer context",
                too_long=True,
            )
        return completion

    def _prompt_was_cut(self, request: ChatRequest, tokens: int, first_tokens: int) -> bool:
        """Ollama cuts a long prompt to its context or to half of it, and only its count tells."""
        if tokens <= max(first_tokens, 32):
            return False
        if tokens < len(request.prompt.split()):
            return True
        # Near a usual size of context, the count is that of a cut prompt if it cannot grow.
        if (tokens + 8) % 512 > 16:
            return False
        longer = self._send(replace(request, prompt=_PADDING + request.prompt))
        return isinstance(longer, Completion) and longer.prompt_tokens == tokens

    def _failed(
        self, request: ChatRequest, fields: Mapping[str, Any], failure: Failure, wait: float | None
    ) -> Completion | Refusal:
        status, words = failure.status, failure.words.lower()
        if status == 413 or (status in (400, 422, 500) and _TOO_LONG.search(words)):
            reason = f"a prompt is too long for {self._model} ({failure})"
            return Refusal(reason=reason, too_long=True)
        if status in (400, 403) and _FILTERED.search(words):
            return Refusal(reason=f"the server's content filter stopped a prompt ({failure})")
        if status == 402 or "insufficient_quota" in words:
            raise DisqError(
                f"The account at {self.url} is out of credit ({failure}). Add some, and try again."
            )
        if status == 403 and request.prompt != TRIAL:
            # The trial passes if just this prompt is forbidden, and fails if the key is.
            self._send(ChatRequest(prompt=TRIAL, max_tokens=request.max_tokens))
            return Refusal(reason=f"the server forbade a prompt ({failure})")
        if status in (401, 403):
            # What a server says with a 401 often quotes a part of the key.
            problem = "did not accept the key" if self._key else "needs a key"
            raise DisqError(
                f"The server at {self.url} {problem} ({status if status == 401 else failure}). "
                f"{'Check' if self._key else 'Set'} the environment variable DISQ_API_KEY where "
                "the model is run."
            )
        if status == 400 and "could not finish the message" in words:
            return Completion(text="", thinking="", ending="length")
        if status not in _PASSING:
            if self._first is None and self._give_up_option(words):
                return self._send(request)
            has_schema = request.schema and "response_format" in fields
            if has_schema and (status in (400, 422, 501) or _ABOUT_FORMAT.search(words)):
                result = self._send(replace(request, schema=None))
                self._takes_schemas = False
                return result
        if status in _PASSING or status >= 500:
            raise _PassingError(f"failed ({failure})", wait)
        advice = "Check the model's name and the URL, which usually ends in /v1."
        if 300 <= status < 400:
            advice = "A redirect is never followed, so give the address that it leads to."
        elif status in (400, 422) and any(name in words for name in fields.keys() - {"model"}):
            advice = (
                "Set the field that it names with --request, or leave it out with a null there."
            )
        raise DisqError(
            f"The server at {self.url} turned down a request for {self._model!r} ({failure}). "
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
            if self._first is None:
                raise DisqError(
                    f"The server at {self.url} {cause}. Check the URL, and that it is running."
                ) from None
        except httpx.HTTPError as error:
            cause = f"broke off its reply ({type(error).__name__})"
        raise _PassingError(cause)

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


def _retry_after(headers: httpx.Headers) -> float | None:
    """The header holds seconds or a date."""
    header = headers.get("Retry-After", "").strip()
    if re.fullmatch(r"\d+(\.\d+)?", header):
        return float(header)
    try:
        until = parsedate_to_datetime(header)
    except ValueError:
        return None
    return max(0, (until.replace(tzinfo=until.tzinfo or UTC) - datetime.now(UTC)).total_seconds())
