"""The words of a phrase that belong in an event: no connectives, asides or other events."""

from __future__ import annotations

from typing import TYPE_CHECKING

from disq_core.events.clauses import (
    LINKING_PREPOSITIONS,
    SUBJECTS,
    children,
    heads_event,
    is_reporting,
)
from disq_core.events.spelling import is_word

if TYPE_CHECKING:
    from spacy.tokens import Token

_CONNECTIVES = frozenset(
    """accordingly additionally afterward afterwards also alternatively anyway besides
    consequently conversely furthermore hence however indeed instead likewise meanwhile moreover
    nevertheless nonetheless otherwise similarly subsequently then thereafter thereby therefore
    though thus when whenever where whereas while why""".split()  # noqa: SIM905
)
# Connectives at the head of a clause, but plain adverbs inside it: "so big", "not yet".
_OPENERS = frozenset(
    """actually again basically even finally first just later next now obviously once overall plus
    rather second so specifically still third well yet""".split()  # noqa: SIM905
)
_CONNECTIVE_PHRASES = frozenset(
    (
        "after all",
        "after that",
        "as a consequence",
        "as a result",
        "as such",
        "at the same time",
        "because of that",
        "because of this",
        "by contrast",
        "for example",
        "for instance",
        "for this reason",
        "in addition",
        "in contrast",
        "in fact",
        "in other words",
        "in particular",
        "in short",
        "in the meantime",
        "in turn",
        "of course",
        "on the contrary",
        "on the other hand",
    )
)


def phrase(head: Token) -> list[Token]:
    """`head` and what depends on it, in text order."""
    words, waiting = [], [head]
    while waiting:
        token = waiting.pop()
        words.append(token)
        waiting += [
            child
            for child in token.children
            if not is_detached(child) and not (token == head and _opens_main_clause(child))
        ]
    return sorted(word for word in words if is_word(word) and not in_brackets(word, head))


def antecedent(noun: Token, verb: Token) -> list[Token]:
    """The phrase of `noun`, as the clause of `verb` refers back to it."""
    apart = [
        child
        for child in noun.children
        if child == verb
        or child.is_ancestor(verb)
        or child.dep_ in ("relcl", "acl", "appos", "cc", "conj", "case", "advmod", "preconj")
    ]
    return [
        word
        for word in phrase(noun)
        if word.i < verb.i and not any(word == a or a.is_ancestor(word) for a in apart)
    ] or [noun]


def is_connective(token: Token) -> bool:
    """Whether a dependent of a verb ties its clause to another, and so would give away the link."""
    if token.dep_ in ("mark", "cc", "preconj", "intj"):
        return token.i < token.head.i
    if token.dep_ == "advmod":
        opens = all(token.i < word.i for word in (token.head, *children(token.head, *SUBJECTS)))
        return token.lower_ in _CONNECTIVES or (token.lower_ in _OPENERS and opens)
    return " ".join(word.lower_ for word in token.subtree if is_word(word)) in _CONNECTIVE_PHRASES


def is_detached(token: Token) -> bool:
    """Whether the phrase of `token` is cut from the phrase of its head."""
    match token.dep_:
        case "parataxis" | "intj":
            return True
        case "advcl" if _completes(token):
            return False
        case "advcl" | "conj" | "dep":
            return heads_event(token)
        case "cc":
            return _joins_event(token)
        case "ccomp":
            return _is_run_on(token)
        case "relcl" | "acl":
            # Without a comma, it says which thing the noun is, and the noun needs it.
            return heads_event(token) and _follows_comma(token)
        case "appos":
            return token.head.dep_ in SUBJECTS and _follows_comma(token)
        case "prep" if token.lower_ in LINKING_PREPOSITIONS:
            return any(map(heads_event, children(token, "pcomp")))
    return False


def _completes(clause: Token) -> bool:
    """Its head is a fragment without it: "the reason is because…", "in the fact that…"."""
    head, before = clause.head, clause.doc[max(0, clause.left_edge.i - 1)]
    bare = head.lemma_ == "be" and next(filter(is_word, head.rights), None) == clause
    opener = clause.left_edge
    return (bare and not children(head, "expl")) or (opener.lower_ == "that" and is_word(before))


def _joins_event(conjunction: Token) -> bool:
    following = next(filter(is_word, conjunction.doc[conjunction.i + 1 :]), None)
    if following is None:
        return True
    later = [t for t in (following, *following.ancestors) if t.left_edge.i > conjunction.i]
    return any(token.dep_ == "conj" and heads_event(token) for token in later)


def _is_run_on(clause: Token) -> bool:
    """The parser also calls a clause a complement when it merely stands beside another."""
    verb = clause.head
    if clause.i < verb.i:
        return not is_reporting(verb)
    second = any(verb.i < other.i < clause.i for other in children(verb, "ccomp"))
    set_off = any(t.text in (":", ";") for t in verb.doc[verb.i : clause.left_edge.i + 1])
    return second or (set_off and not is_reporting(verb))


def _opens_main_clause(token: Token) -> bool:
    verb = token.head
    main = verb.dep_ == "ROOT" or (verb.dep_ == "ccomp" and verb.i < verb.head.i)
    return main and token.i < verb.i and token.tag_ != "WRB" and is_connective(token)


def _follows_comma(head: Token) -> bool:
    start = head.left_edge.i
    return any(
        token.text in (",", "—", "–", "--") for token in head.doc[max(0, start - 1) : start + 1]
    )


def in_brackets(word: Token, head: Token) -> bool:
    """Whether `word` lies in an aside that `head` is outside of."""
    low, high = sorted((word.i, head.i))
    between = [token.text for token in word.doc[low:high]]
    opened = between.count("(") - between.count(")")
    return opened > 0 if word.i > head.i else opened < 0
