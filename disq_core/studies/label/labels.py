"""A study's labels with their keys and follow-up question, and how an item gets its label."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import multimode

from disq_core.errors import DisqError
from disq_core.studies.items import JudgedItem, Value

CORRECT, INCORRECT, NON_CONTEXTUAL = LABELS = ("Correct", "Incorrect", "Non-contextual")
BROKEN = "Broken"
"""The question is at fault, not the model; counted apart."""
UNRESOLVED, TIED = "Unresolved", "Raters tied"
"""As it is exported, and as it heads a column."""
ALL, UNNAMED, FOILS = "All items", "No model named", "Foils"
"""Rows that stand among the models."""

TEXTS = ("sentence1", "sentence2", "question", "answer")
"""What is read of an item, to label it."""

PREDICTED_BY = {"symmetric": CORRECT, "contradiction": INCORRECT, "hallucination": NON_CONTEXTUAL}
"""The label that each flag is meant to predict."""

_SPELLINGS = {label.lower().replace("-", ""): label for label in (*LABELS, BROKEN)}
_SPELLINGS["brokenquestion"] = BROKEN

MOST = 9
_LONGEST_NAME, _LONGEST_TEXT = 40, 500
_LINE = re.compile(r"([^:]*?)\s*(?:\[(.)\])?\s*(?::\s*(.*))?", re.DOTALL)
# U undoes, N goes to the note, and 0 is for a broken question.
_KEYS = "123456789abcdefghijklmopqrstvwxyz"
_DEFINITIONS = (
    "it is a possible answer, and the sentences make that link",
    "it is not a possible answer, or the sentences say otherwise",
    "it could be an answer, but the sentences do not make that link",
)


def known_label(text: str) -> str | None:
    """The label that `text` spells, in any case and with any spacing or hyphens."""
    return _SPELLINGS.get(re.sub(r"[\s_\-‐‑–]", "", text.lower()))


def majority(labels: Iterable[str]) -> str | None:
    """The label given most often; a tie is unresolved."""
    top = multimode(labels)
    return UNRESOLVED if len(top) > 1 else next(iter(top), None)


def item_label(judged: JudgedItem) -> str | None:
    """The adjudicated label, else the raters'."""
    labels = (response["label"] for response in judged.responses.values())
    return judged.decision["label"] if judged.decision else majority(labels)


def item_follow_up(judged: JudgedItem) -> str | None:
    """The adjudicator's answer, else that of the raters who gave the item's label."""
    label = item_label(judged)
    agreeing = (value for value in judged.decisive if value["label"] == label)
    return majority(value["follow_up"] for value in agreeing if value.get("follow_up"))


def described(value: Value) -> str:
    return ": ".join(filter(None, (value["label"], value.get("follow_up"))))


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
    labels = _own_labels(lines) if lines else tuple(map(Label, LABELS, "123", _DEFINITIONS))
    names = [label.name for label in labels]
    return Scheme(labels, _follow_up(follow_up, names) if follow_up.strip() else None, bool(lines))


def _own_labels(lines: Sequence[str]) -> tuple[Label, ...]:
    parts = [match.groups("") for line in lines if (match := _LINE.fullmatch(line.strip()))]
    names = [name for name, *_ in parts]
    if run_on := [name for name in names if re.search(r"\[.\]", name)]:
        raise DisqError(f"In {run_on[0][:60]!r}, put a colon between the key and the definition.")
    _check_names(names, "labels")
    stated = [key.lower() for _, key, _ in parts if key]
    if bad := [key for key in stated if key not in _KEYS or stated.count(key) > 1]:
        fault = "is taken" if bad[0] in f"{_KEYS}un0" else "is not on every keyboard"
        raise DisqError(
            f"The key {bad[0]!r} {fault}. Each label has its own: a digit from 1 to 9, or a "
            "letter from A to Z other than U and N."
        )
    if taken := [n for n in names if known_label(n) == BROKEN or _among([UNRESOLVED], n)]:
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
    for name in names:
        if not (name.isprintable() and 0 < len(name) <= _LONGEST_NAME):
            raise DisqError(
                f"A name has 1 to {_LONGEST_NAME} printable characters, unlike {name[:60]!r}."
            )
    if len(set(map(_spelling, names))) < len(names):
        raise DisqError(f"Two of the {what} have the same name.")


def _spelling(text: str) -> str:
    return re.sub(r"(?<=\w)[\s_\-‐‑–]+(?=\w)", "", text.strip().casefold())


def _among(names: Sequence[str], text: str) -> str | None:
    return next((name for name in names if _spelling(name) == _spelling(text)), None)


USUAL = read_scheme()
