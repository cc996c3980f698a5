"""Which verbs of a dependency parse head a clause that can stand alone.

The labels are those of spaCy's English pipelines (ClearNLP dependencies, Penn tags).
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")

_REPORTING = frozenset(
    """add admit agree announce argue ask believe claim comment conclude confirm continue declare
    explain guess insist know mean note observe recall remark reply report respond say state
    suggest suppose tell think tweet warn write""".split()  # noqa: SIM905
)
# "After leaving" says that someone left; "without leaving" and "accused of leaving" do not.
LINKING_PREPOSITIONS = frozenset(
    ("after", "before", "by", "despite", "since", "upon", "while", "with")
)
_FACTUAL_PREPOSITIONS = LINKING_PREPOSITIONS | {"for", "in"}
# These say nothing without their relative clause: "the thing that matters".
_LIGHT_NOUNS = frozenset(("all", "one", "something", "that", "thing", "those", "what"))


def predicates(parse: Doc) -> list[Token]:
    """The verbs that head events, the most central first."""
    return sorted(filter(heads_event, parse), key=_remoteness)


def heads_event(verb: Token) -> bool:
    if not verb.tag_.startswith("VB") or _is_filler(verb):
        return False
    match verb.dep_:
        case "ROOT":
            complete = any(not child.is_punct for child in verb.rights)
            return bool(children(verb, *SUBJECTS)) or (complete and not _is_participle(verb))
        case "conj":
            return heads_event(verb.head) or _is_full_clause(verb)
        case "ccomp" | "pcomp" | "parataxis" | "dep" | "acl" | "csubj" if is_finite(verb):
            return _is_full_clause(verb) and _is_asserted(verb)
        case "ccomp":
            # "Saw them leading", "expects them to win".
            restatable = _is_participle(verb) or is_infinitive(verb)
            return restatable and bool(children(verb, *SUBJECTS)) and _is_asserted(verb)
        case "xcomp":
            # "Asked them to leave"; in "wanted to leave" the two verbs make one event.
            return is_infinitive(verb) and controller(verb) is not None and _is_asserted(verb)
        case "relcl":
            return is_finite(verb) and verb.head.lemma_.lower() not in _LIGHT_NOUNS
        case "advcl" if is_infinitive(verb):
            return _has_agent(verb) and _is_deliberate(verb.head) and verb.n_rights > 0
        case "advcl":
            return _is_full_clause(verb) or (_is_participle(verb) and _has_agent(verb))
        case "acl":
            return _is_participle(verb) and verb.n_rights > 0
        case "pcomp":
            factual = verb.head.lower_ in _FACTUAL_PREPOSITIONS
            return factual and _is_participle(verb) and _has_agent(verb)
    return False


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def verb_group(verb: Token) -> list[Token]:
    """The auxiliaries and the verb, in order: "has been seen"."""
    return [*children(verb, "aux", "auxpass"), verb]


def is_finite(verb: Token) -> bool:
    return verb_group(verb)[0].tag_ in FINITE_TAGS


def is_infinitive(verb: Token) -> bool:
    return verb_group(verb)[0].tag_ == "TO"


def controller(verb: Token) -> Token | None:
    """The object that does what the verb says: "them" in "asked them to go", "fined them for
    going"."""
    if verb.dep_ == "xcomp":
        governor = verb.head
    elif verb.dep_ == "pcomp" and verb.head.lower_ == "for":
        governor = verb.head.head
    else:
        return None
    return next((noun for noun in children(governor, "dobj") if noun.i < verb.i), None)


def is_reporting(verb: Token) -> bool:
    return verb.lemma_.lower() in _REPORTING


def first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def wh_word(verb: Token) -> Token | None:
    """The "who", "which" or "how" that opens the verb's clause."""
    for child in verb.lefts:
        if child.dep_ in ("advcl", "ccomp", "parataxis", "csubj"):
            continue
        for token in child.subtree:
            owners = (a for a in token.ancestors if a.tag_.startswith("VB"))
            if token.tag_.startswith("W") and next(owners, None) == verb:
                return token
    return None


def _is_full_clause(verb: Token) -> bool:
    return is_finite(verb) and bool(children(verb, *SUBJECTS))


def _is_participle(verb: Token) -> bool:
    group = verb_group(verb)
    return group[0].tag_ in ("VBG", "VBN") and verb.lower_ not in ("according", "including")


def _has_agent(verb: Token) -> bool:
    return any(children(token, *SUBJECTS) for token in (verb, *verb.ancestors))


def _is_deliberate(verb: Token) -> bool:
    """Whether an infinitive after this verb can be the purpose of its subject."""
    return verb.pos_ == "VERB" and not children(verb, "auxpass", "expl")


def _is_asserted(verb: Token) -> bool:
    """Not so "what he saw", "whether he left" or "I doubt that he left"."""
    doubted = verb.head.lemma_ in ("deny", "doubt") or bool(children(verb.head, "neg"))
    if doubted and verb.dep_ in ("ccomp", "xcomp") and verb.i > verb.head.i:
        return False
    marks = {mark.lower_ for mark in children(verb, "mark")}
    return wh_word(verb) is None and not marks & {"whether", "if"}


def _is_filler(verb: Token) -> bool:
    """Such as "you know" and "I mean"."""
    bare = not children(verb, "ccomp", "dobj", "xcomp", "prep")
    return verb.dep_ == "parataxis" and bare and is_reporting(verb)


def _remoteness(verb: Token) -> tuple[int, bool, int]:
    # A conjunct is as central as its partner, and what is said as central as the saying.
    depth = sum(token.dep_ not in ("ROOT", "conj", "ccomp") for token in (verb, *verb.ancestors))
    return depth, not is_finite(first_conjunct(verb)), sum(1 for _ in verb.ancestors)
