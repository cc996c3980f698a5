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
# After these, the object does what the infinitive says: "asked them to leave".
_OBJECT_CONTROL = frozenset(
    """advise allow ask authorise authorize cause challenge command compel convince direct enable
    encourage expect force get help inspire instruct invite lead order permit persuade press
    pressure prompt remind require teach tell urge want warn""".split()  # noqa: SIM905
)
# "In an attempt to leave" says what "to leave" does.
_AIMS = frozenset(("attempt", "bid", "effort", "intention", "order", "plan"))
# "After leaving" says that someone left; "without leaving" and "accused of leaving" do not.
LINKING_PREPOSITIONS = frozenset(
    ("after", "before", "by", "despite", "since", "upon", "while", "with")
)
_FACTUAL_PREPOSITIONS = LINKING_PREPOSITIONS | {"for", "in"}
_COMMENTING = _REPORTING | {"appear", "expect", "happen", "mention", "seem", "turn"}
# These say nothing without their relative clause: "the thing that matters".
_LIGHT_NOUNS = frozenset(("all", "one", "something", "that", "thing", "those", "what"))


def predicates(parse: Doc) -> list[Token]:
    """The verbs that head events, the most central first."""
    return sorted(filter(heads_event, parse), key=_remoteness)


def heads_event(verb: Token) -> bool:
    # A conjunct with no subject of its own is an event if its partner is.
    while verb.dep_ == "conj" and _is_verb(verb) and not _is_full_clause(verb):
        verb = verb.head
    if not _is_verb(verb) or (verb.dep_ != "ROOT" and _is_fragment(verb)):
        return False
    match verb.dep_:
        case "ROOT":
            complete = any(not child.is_punct for child in verb.rights)
            return bool(children(verb, *SUBJECTS)) or (complete and not _is_participle(verb))
        case "conj":
            return True
        case "ccomp" | "pcomp" | "parataxis" | "dep" | "acl" | "csubj" if is_finite(verb):
            return _is_full_clause(verb) and _is_asserted(verb)
        case "ccomp":
            # "Saw them leading", "expects them to win".
            restatable = _is_participle(verb) or is_infinitive(verb)
            return restatable and bool(children(verb, *SUBJECTS)) and _is_asserted(verb)
        case "xcomp" | "advcl" if is_infinitive(verb):
            # In "wanted to leave" the two verbs make one event.
            return (is_purpose(verb) or controller(verb) is not None) and _is_asserted(verb)
        case "relcl":
            return is_finite(verb) and verb.head.lemma_.lower() not in _LIGHT_NOUNS
        case "advcl":
            return _is_full_clause(verb) or (_is_participle(verb) and _has_agent(verb))
        case "acl" if is_infinitive(verb):
            return is_purpose(verb)
        case "acl":
            named = verb.head.lower_ not in _LIGHT_NOUNS
            return named and _is_participle(verb) and verb.n_rights > 0
        case "pcomp":
            factual = verb.head.lower_ in _FACTUAL_PREPOSITIONS
            return (
                factual
                and not _is_agentless(verb.head)
                and _is_participle(verb)
                and _has_agent(verb)
            )
    return False


def lexical_verb(verb: Token) -> Token:
    """The verb with the meaning: "go" in "has to go", "is going to go" and "is able to go"."""
    if verb.lemma_ not in ("be", "have") and verb.lower_ not in ("going", "used"):
        return verb
    if children(verb, "dobj", "attr") or (verb.lower_ == "used" and children(verb, "auxpass")):
        return verb
    for holder in (verb, *children(verb, "acomp")):
        for infinitive in filter(is_infinitive, children(holder, "xcomp")):
            if not heads_event(infinitive):
                return lexical_verb(infinitive)
    return verb


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def verb_group(verb: Token) -> list[Token]:
    """The auxiliaries and the verb, in order: "has been seen"."""
    return [*children(verb, "aux", "auxpass"), verb]


def is_finite(verb: Token) -> bool:
    return verb_group(verb)[0].tag_ in FINITE_TAGS


def is_infinitive(verb: Token) -> bool:
    return verb_group(verb)[0].tag_ == "TO"


def is_purpose(verb: Token) -> bool:
    """Whether an infinitive is what the subject of its clause acts for: "sold it to pay them"."""
    act = verb.head
    adjunct = verb.dep_ == "advcl" or (verb.dep_ == "xcomp" and bool(children(act, "dobj")))
    if verb.dep_ == "acl" and act.lemma_ in _AIMS:
        act, adjunct = next((t for t in act.ancestors if t.tag_.startswith("VB")), act), True
    deliberate = act.pos_ == "VERB" and not children(act, "auxpass", "expl") and _has_agent(act)
    # Not the sentence's subject acts in "its aim is to cut costs to save money".
    deliberate &= act.dep_ != "pcomp" and not (act.dep_ == "xcomp" and act.head.lemma_ == "be")
    own_subject = bool(children(verb, *SUBJECTS)) or controller(verb) is not None
    return adjunct and deliberate and not own_subject and verb.n_rights > 0


def controller(verb: Token) -> Token | None:
    """The object that acts: "them" in "asked them to go" and "fined them for going"."""
    if (
        verb.dep_ in ("xcomp", "advcl")
        and is_infinitive(verb)
        and verb.head.lemma_ in _OBJECT_CONTROL
    ):
        governor = verb.head
    elif (
        verb.dep_ == "pcomp"
        and verb.head.lower_ == "for"
        and not children(verb.head.head, "auxpass")
    ):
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
    for child in verb.children:
        if child.dep_ in ("advcl", "ccomp", "parataxis", "csubj"):
            continue
        for token in child.subtree:
            owners = (a for a in token.ancestors if a.tag_.startswith("VB") and a.dep_ != "xcomp")
            if token.i < verb.i and token.tag_.startswith("W") and next(owners, None) == verb:
                return token
    return None


def _is_verb(word: Token) -> bool:
    return word.tag_.startswith("VB") and not _is_filler(word) and not _is_part_of_word(word)


def _is_agentless(preposition: Token) -> bool:
    """The subject does not add in "it is changed by adding salt" or "a way for adding salt"."""
    if preposition.lower_ == "by":
        return bool(children(preposition.head, "auxpass"))
    return preposition.lower_ == "for" and preposition.head.pos_ == "NOUN"


def _is_fragment(verb: Token) -> bool:
    """A clause that says nothing alone: "if he hadn't", "if needed", "taught itself to read"."""
    rest = [child for child in verb.rights if not child.is_punct and child.dep_ != "neg"]
    elided = verb.lemma_ in ("be", "do", "have") and not rest and verb.dep_ != "relcl"
    bare = _is_participle(verb) and not rest and not children(verb, *SUBJECTS)
    doers = [*children(verb, *SUBJECTS), *filter(None, [controller(verb)])]
    reflexive = any(doer.lower_.endswith(("self", "selves")) for doer in doers)
    marks = {mark.lower_ for mark in children(verb, "mark")}
    # "Than we expected", "as it turned out": what they lack stands in the other clause.
    comments = "as" in marks and verb.lemma_ in _COMMENTING and not children(verb, "ccomp")
    compares = comments or "than" in marks
    return elided or (bare and verb.dep_ == "advcl") or reflexive or compares


def _is_full_clause(verb: Token) -> bool:
    return is_finite(verb) and bool(children(verb, *SUBJECTS))


def _is_participle(verb: Token) -> bool:
    group = verb_group(verb)
    return group[0].tag_ in ("VBG", "VBN") and verb.lower_ not in ("according", "including")


def _has_agent(verb: Token) -> bool:
    subjects = (s for token in (verb, *verb.ancestors) for s in children(token, *SUBJECTS))
    subject = next(subjects, None)
    return subject is not None and subject.lower_ not in ("anybody", "anyone", "anything", "there")


def _is_asserted(verb: Token) -> bool:
    """Not so "what he saw", "whether he left" or "I doubt that he left"."""
    doubted = verb.head.lemma_ in ("deny", "doubt") or bool(children(verb.head, "neg"))
    if doubted and verb.dep_ in ("ccomp", "xcomp") and verb.i > verb.head.i:
        return False
    marks = {mark.lower_ for mark in children(verb, "mark")}
    return wh_word(verb) is None and not marks & {"whether", "if"}


def _is_part_of_word(verb: Token) -> bool:
    """The tagger may call every token of "co-operated" a verb."""
    rest = verb.doc[verb.i + 1 : verb.i + 2].text
    return verb.is_punct or (rest == "-" and not verb.whitespace_)


def _is_filler(verb: Token) -> bool:
    """Such as "you know" and "as I mentioned"."""
    aside = verb.dep_ == "parataxis" or any(m.lower_ == "as" for m in children(verb, "mark"))
    bare = not children(verb, "ccomp", "dobj", "xcomp", "prep")
    return aside and bare and is_reporting(verb)


def depth(verb: Token) -> int:
    """A conjunct is as central as its partner, and what is said as central as the saying."""
    verbs = (token for token in (verb, *verb.ancestors) if token.tag_.startswith("VB"))
    return sum(token.dep_ not in ("ROOT", "conj", "ccomp") for token in verbs)


def _remoteness(verb: Token) -> tuple[int, bool, int]:
    return depth(verb), not is_finite(first_conjunct(verb)), sum(1 for _ in verb.ancestors)
