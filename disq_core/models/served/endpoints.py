"""An endpoint's address and its settings. A key comes from the environment, and only from there."""

import json
import math
import os
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

from disq_core.errors import DisqError

_EXAMPLE = "http://localhost:8000/v1"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


def check_endpoint(url: str) -> str:
    """The base URL, safe to store and to show. No message repeats it, as it may hold a key."""
    url = url.strip()
    if any(mark in url for mark in "@?#"):
        raise DisqError(
            "An endpoint's URL is stored with the run, so it cannot hold a name, a password or a "
            "query. Leave them out, and put the key in the environment variable DISQ_API_KEY."
        )
    if any(key in url for key in _keys() if len(key) >= 16):
        raise DisqError("The endpoint's URL holds your key. Leave the key out of it.")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise DisqError(f"The endpoint is not an HTTP address. It should look like {_EXAMPLE}.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
    return f"{parts.scheme}://{parts.netloc}{path}"


def check_request(request: str | Mapping[str, Any]) -> dict[str, Any]:
    """More fields for each request, which are stored with the run."""
    try:
        text = request if isinstance(request, str) else json.dumps(request)
        fields = json.loads(text)
        json.dumps(fields, ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DisqError('The request is a JSON object, such as {"reasoning_effort": "low"}.')
    if ours := [name for name in ("model", "messages", "stream", "n") if name in fields]:
        raise DisqError(f"The request cannot set {ours[0]!r}. Leave it out.")
    if any(key in text for key in _keys() if len(key) >= 16):
        raise DisqError(
            "The request is stored with the run, and holds your key. Leave the key out."
        )
    return fields


def find_key(url: str) -> str | None:
    """OpenAI's own variable is set on many machines, and must not go to just any host."""
    key, openai_key = _keys()
    if url.startswith("https://api.openai.com/") or urlsplit(url).hostname in _THIS_MACHINE:
        key = key or openai_key
    if not (key.isascii() and key.isprintable()):
        raise DisqError("The API key holds characters that no key has. Set it again.")
    return key or None


def concurrency() -> int:
    return math.ceil(_setting("DISQ_API_CONCURRENCY", 4))


def timeout_seconds() -> float:
    return _setting("DISQ_API_TIMEOUT", 120)


def _keys() -> list[str]:
    return [os.environ.get(name, "").strip() for name in ("DISQ_API_KEY", "OPENAI_API_KEY")]


def _setting(name: str, default: float) -> float:
    text = os.environ.get(name, "").strip()
    try:
        value = float(text or default)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise DisqError(f"{name} is {text!r}, and must be a number above 0, such as {default}.")
    return value
