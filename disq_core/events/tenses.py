"""When a clause's event lies, and whether it happens at one time."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from disq_core.events.clauses import children, is_finite, verb_group

if TYPE_CHECKING:
    from spacy.tokens import Token

Tense = Literal["past", "past perfect", "present", "present perfect", "future", "modal", "none"]
_STATIVE = frozenset(
    """appear base be believe belong concern consider consist contain cost depend exist feel have
    hope include involve know lack like live locate love matter mean need own prefer regard
    remain represent require resemble seem situate sound suppose tend think understand want weigh
    wish""".split()  # noqa: SIM905
)
_HABITUAL = frozenset(
    """always commonly frequently generally normally occasionally often regularly sometimes
    traditionally typically usually""".split()  # noqa: SIM905
)


def tense(verb: Token) -> Tense:
    """A verb with no tense of its own has that of the clause that it belongs to."""
    finite = next(filter(is_finite, (verb, *verb.ancestors)), None)
    if finite is None:
        return "none"
    first, *rest = verb_group(finite)
    if first.tag_ == "MD":
        return "future" if first.norm_ in ("will", "shall", "'ll") else "modal"
    perfect = bool(rest) and first.dep_ == "aux" and rest[0].tag_ == "VBN"
    if first.tag_ in ("VBD", "VBN"):
        return "past perfect" if perfect else "past"
    return "present perfect" if perfect else "present"


def is_past(verb: Token) -> bool:
    return tense(verb) in ("past", "past perfect")


def is_habitual(verb: Token) -> bool:
    return any(adverb.lower_ in _HABITUAL for adverb in children(verb, "advmod"))


def is_episodic(verb: Token) -> bool:
    if is_habitual(verb) or verb.lemma_ in _STATIVE or children(verb, "neg"):
        return False
    when = tense(verb)
    return verb.tag_ == "VBG" if when == "present" else when not in ("modal", "none")
