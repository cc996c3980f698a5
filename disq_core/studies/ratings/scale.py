"""The labels in a file of ratings: which texts are one label, and in what order they stand."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from disq_core.errors import DisqError
from disq_core.files.sheets import Row
from disq_core.studies.label.labels import BROKEN, LABELS, known_label

_DASHES = {"-", "–", "—"}
MISSING = {"", "na", "n/a", "#n/a", "nan", "null", ".", "*", *_DASHES}
_MAX_LABELS = 2000
_LISTED = 20


class GivenRating(NamedTuple):
    row: Row
    item: str
    rater: str
    text: str
    units: Mapping[str, str]


_CODES = (99, 999, -9, -66, -77, -88, -99, -999)


def missing_marks(ratings: Sequence[GivenRating], order: Sequence[str]) -> set[str]:
    """A mark that the user lists among the labels is one, and so is a dash beside a plus."""
    signed = any(rating.text == "+" for rating in ratings)
    return MISSING - {label.lower() for label in order if label} - (_DASHES if signed else set())


def as_number(text: str) -> float | None:
    try:
        value = float(text) if "_" not in text else math.nan
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _members(text: str) -> list[str]:
    """Of a set of labels, or else the one label."""
    parts = [part for part in re.split("[#;|]", text) if part.strip()]
    return parts if len(parts) > 1 else [text]


def spelling_of(text: str) -> Hashable:
    """Equal for two spellings of one label: 1 and 1.0, Yes and yes, or the sets a#b and b;a."""
    if len(parts := _members(text)) > 1:
        members = sorted(set(map(spelling_of, map(str.strip, parts))), key=str)
        return members[0] if len(members) == 1 else "#".join(map(str, members))
    text = unicodedata.normalize("NFKC", text).removesuffix(".")
    number = as_number(text)
    return number if number is not None else known_label(text) or " ".join(text.casefold().split())


def read_scale(
    ratings: Sequence[GivenRating], level: str, order: Sequence[str], notes: list[str]
) -> tuple[dict[str, Hashable], list[Hashable]]:
    """The label that each text stands for, and the scale in order."""
    first = {rating.text: rating for rating in reversed(ratings)}
    spellings = {text: spelling_of(text) for text in first}
    if level == "nominal":
        # In a codebook, 1.10 comes after 1.9.
        codes = [t for t in first if re.fullmatch(r"\d+\.\d*[1-9]0+", t) and t.rstrip("0") in first]
        # Two raters who each keep to one way of writing it mean the same number.
        given = {(rating.rater, rating.text) for rating in ratings}
        both_ways = {text for who, text in given if (who, text.rstrip("0")) in given}
        codes = [code for code in codes if code in both_ways]
        notes += [f"{code} is read as another label than {code.rstrip('0')}." for code in codes]
        spellings |= {code: code for code in codes}
    used = set(spellings.values())
    if not order:
        _check_codes(first, spellings)
    _check_sets(first, spellings)
    if len(used) > _MAX_LABELS and level != "interval":
        raise DisqError(
            f"The ratings have over {_MAX_LABELS:,} different values. If they are measurements, "
            "use the interval level."
        )
    scale: list[Hashable]
    fix = ""
    if order and level != "interval":
        scale = list(dict.fromkeys(map(spelling_of, order)))
        fix = "is not in the order that was given"
    elif level != "nominal":
        scale = [*sorted(label for label in used if isinstance(label, float))]
        fix = f"is not a number such as 2.5, which the {level} level needs"
        if level == "ordinal":
            fix += ". List the labels in order with --order, or in the app"
    elif used <= {*LABELS, BROKEN}:
        scale = list(LABELS)
        if BROKEN in used:
            notes.append(
                f"{BROKEN} marks a faulty question and is read as missing, as in a report."
            )
    else:
        scale = sorted(used, key=lambda v: (isinstance(v, str), v))
    known = set(scale)
    if fix and used - known:
        misfit = next(rating for rating in ratings if spellings[rating.text] not in known)
        raise DisqError(f"{misfit.row.place}: the label {misfit.text!r} {fix}.")
    if level == "nominal":
        notes.append(_label_counts(ratings, spellings))
    written = _as_written(scale, [*order, *dict.fromkeys(rating.text for rating in ratings)])
    values = {text: written[label] for text, label in spellings.items() if label in known}
    return values, list(written.values())


def _as_written(scale: Sequence[Hashable], texts: Sequence[str]) -> dict[Hashable, Hashable]:
    """Each label, and each member of a set, in the letter case in which it first comes."""
    first: dict[str, str] = {}
    for part in (part for text in texts for part in _members(text)):
        name = " ".join(unicodedata.normalize("NFKC", part).strip().removesuffix(".").split())
        first.setdefault(name.casefold(), name)
    return {
        label: first.get(label) or "#".join(first.get(part, part) for part in label.split("#"))
        if isinstance(label, str)
        else label
        for label in scale
    }


def _check_codes(first: Mapping[str, GivenRating], spellings: Mapping[str, Hashable]) -> None:
    """Survey tools write a number that is far off the scale for a missing rating."""
    labels = set(spellings.values())
    scale = [label for label in labels if isinstance(label, float) and label not in _CODES]
    short, signed = all(abs(n) <= 10 for n in scale), any(n < 0 for n in scale)
    for text, label in spellings.items():
        if not (isinstance(label, float) and label in _CODES and len(labels) > 2):
            continue
        if (short and abs(label) > 10) or (label < 0 and not signed):
            raise DisqError(
                f"{first[text].row.place}: {text} is far off the scale. If it means missing, "
                "write NA; if it is a label, list all the labels with --order."
            )


def _check_sets(first: Mapping[str, GivenRating], spellings: Mapping[str, Hashable]) -> None:
    """Refuses sets that are joined by commas, in any order."""
    sets: dict[frozenset[str], Hashable] = {}
    for text, label in spellings.items():
        members = frozenset(part.strip() for part in str(label).split(","))
        if sets.setdefault(members, label) != label and len(members) > 1:
            raise DisqError(
                f"{first[text].row.place}: {text!r} comes in two orders. Join a set of labels "
                "with ;."
            )


def _label_counts(ratings: Sequence[GivenRating], spellings: Mapping[str, Hashable]) -> str:
    """Rarest first, as a slip of the keyboard would otherwise pass for a label unseen."""
    counts = Counter(spellings[rating.text] for rating in ratings).most_common()[::-1]
    texts = {label: text for text, label in spellings.items()}
    listed = ", ".join(f"{texts[label][:40]!r} ({count:,})" for label, count in counts[:_LISTED])
    return f"Labels, rarest first: {listed}{', …' if len(counts) > _LISTED else '.'}"
