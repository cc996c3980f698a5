"""The names that users give to things, and finding things by them."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypeVar

from disq_core.errors import DisqError

T = TypeVar("T")
MAX_NAME = 100


def clean_name(name: str, what: str) -> str:
    name = " ".join(name.split())
    if not name:
        raise DisqError(f"The {what} needs a name.")
    if len(name) > MAX_NAME or any(ord(c) < 32 or 0xD800 <= ord(c) < 0xE000 for c in name):
        raise DisqError(
            f"A {what}'s name has at most {MAX_NAME} characters, all of them printable."
        )
    return name


def named(known: Mapping[str, T], name: str, what: str) -> T:
    name = " ".join(name.split())
    if name in known:
        return known[name]
    if close := get_close_matches(name, known, n=1):
        hint = f"Did you mean {close[0]!r}?"
    else:
        hint = f"Choose from: {', '.join(list(known)[:10])}." if known else "There are none yet."
    raise DisqError(f"There is no {what} named {name!r}. {hint}")
