"""A study's labels with their keys, and its follow-up question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from disq_core.errors import DisqError
from disq_core.studies.items import Value
from disq_core.studies.label.labels import BROKEN, LABELS, UNRESOLVED, known_label

MOST = 9
_LONGEST_NAME, _LONGEST_TEXT = 40, 500
_LINE = re.compile(r"([^:]*?)\s*(?:\[(.)\])?\s*(?::\s*(.*))?", re.DOTALL)
# U undoes, N goes to the note, and 0 is for a broken question.
_KEYS = "123456789abcdefghijklmopqrstvwxyz"
_USUAL = (
    "it is a possible answer, and the sentences make that link",
    "it is not a possible answer, or the sentences say otherwise",
    "it could be an answer, but the sentences do not make that link",
)


@dataclass(frozen=True)
class Label:
    name: str
    key: str
    definition: str


@dataclass(frozen=True, kw_only=True)
class FollowUp:
    """Asked of whoever gives the `label`."""

    label: str
    question: str
    options: tuple[str, ...]


@dataclass(frozen=True)
class Scheme:
    """With `own` labels, or the usual three. A broken question is always a choice beside them."""

    labels: tuple[Label, ...]
    follow_up: FollowUp | None
    own: bool

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @property
    def listed(self) -> str:
        return f"{', '.join(self.names[:-1])} or {self.names[-1]}"

    def known(self, text: str) -> str | None:
        """The label that `text` spells."""
        return _among(self.names, text) or (BROKEN if known_label(text) == BROKEN else None)

    def parse(self, text: str) -> Value:
        """As "Incorrect: fragment"."""
        label, _, more = map(str.strip, text.partition(":"))
        options = self.follow_up.options if self.follow_up else ()
        further = {"follow_up": _among(options, more) or more} if more else {}
        return {"label": self.known(label) or label} | further

    def checked(self, value: Value) -> dict[str, str | None]:
        label, asked = value.get("label"), self.follow_up
        if label not in (*self.names, BROKEN):
            raise DisqError(
                f"The label must be {', '.join(self.names)} or {BROKEN}, not {label!r}."
            )
        if asked is None or label != asked.label:
            return {"label": label} | ({"follow_up": None} if asked else {})
        if value.get("follow_up") not in asked.options:
            raise DisqError(
                f"{label} needs one of {', '.join(asked.options)}, as in "
                f"“{label}: {asked.options[0]}”."
            )
        return {"label": label, "follow_up": value["follow_up"]}


def read_scheme(lines: Sequence[str] = (), follow_up: str = "") -> Scheme:
    """A line is "Name [key]: definition", and a follow-up "Label: Question? option, option"."""
    labels = _own_labels(lines) if lines else tuple(map(Label, LABELS, "123", _USUAL))
    names = [label.name for label in labels]
    return Scheme(labels, _follow_up(follow_up, names) if follow_up.strip() else None, bool(lines))


def _own_labels(lines: Sequence[str]) -> tuple[Label, ...]:
    parts = [match.groups("") for line in lines if (match := _LINE.fullmatch(line.strip()))]
    if run_on := [name for name, *_ in parts if re.search(r"\[.\]", name)]:
        raise DisqError(f"In {run_on[0][:60]!r}, put a colon between the key and the definition.")
    _check_names([name for name, *_ in parts], "labels")
    stated = [key.lower() for _, key, _ in parts if key]
    if bad := [key for key in stated if key not in _KEYS or stated.count(key) > 1]:
        fault = "is taken" if bad[0] in f"{_KEYS}un0" else "is not on every keyboard"
        raise DisqError(
            f"The key {bad[0]!r} {fault}. Each label has its own: a digit from 1 to 9, or a "
            "letter from A to Z other than U and N."
        )
    if taken := [
        name for name, *_ in parts if known_label(name) == BROKEN or _among([UNRESOLVED], name)
    ]:
        raise DisqError(
            f"The label {taken[0]!r} has a meaning in every study. Choose another name."
        )
    if any(len(definition) > _LONGEST_TEXT for *_, definition in parts):
        raise DisqError(f"A label's definition has at most {_LONGEST_TEXT} characters.")
    # A label without a key has its place in the list, unless another has taken that digit.
    keys = [key.lower() for _, key, _ in parts]
    for place, key in enumerate(keys):
        if not key and str(place + 1) not in stated:
            keys[place] = str(place + 1)
    free = (key for key in _KEYS if key not in keys)
    return tuple(
        Label(name, key or next(free), definition)
        for (name, _, definition), key in zip(parts, keys, strict=True)
    )


def _follow_up(text: str, names: Sequence[str]) -> FollowUp:
    typed, _, rest = text.partition(":")
    if not (label := _among(names, typed)) or len(text) > _LONGEST_TEXT:
        raise DisqError(
            f"A follow-up begins with one of the labels, as in “{names[-1]}: first reason, second "
            f"reason”, and has at most {_LONGEST_TEXT} characters."
        )
    question, mark, listed = rest.rpartition("?")
    options = tuple(filter(None, map(str.strip, listed.split(","))))
    _check_names(options, "answers to its follow-up")
    return FollowUp(
        label=label, question=question.strip() + mark or f"Why {label}?", options=options
    )


def _check_names(names: Sequence[str], what: str) -> None:
    if not 2 <= len(names) <= MOST:
        raise DisqError(f"A study has 2 to {MOST} {what}, not {len(names)}.")
    if bad := [
        name for name in names if not (name.isprintable() and 0 < len(name) <= _LONGEST_NAME)
    ]:
        raise DisqError(
            f"A name has 1 to {_LONGEST_NAME} printable characters, unlike {bad[0][:60]!r}."
        )
    if len(set(map(_spelling, names))) < len(names):
        raise DisqError(f"Two of the {what} have the same name.")


def _spelling(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_\-‐‑–]+(?=\w)", "", text.strip().casefold())


def _among(names: Sequence[str], text: str) -> str | None:
    return next((name for name in names if _spelling(name) == _spelling(text)), None)


USUAL = read_scheme()
