"""An asserted clause, restated so that it stands alone.

It loses its connectives and the clauses that are events of their own. It gains only the subject
that it shares, a finite verb and its source. Other words keep their order wherever that is safer.
A clause that cannot be restated safely is quoted.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from disq_core.events.asserting import (
    attributions,
    heads_event,
    is_excerpt,
    is_needed,
    is_reporting,
    reporter,
    source_of,
)
from disq_core.events.clauses import (
    SUBJECTS,
    children,
    in_brackets,
    is_connective,
    is_finite,
    is_infinitive,
    is_past,
    is_personal,
    is_question,
    is_quoted,
    is_set_off,
    is_word,
    openers,
    subject_of,
    tensed_partner,
    verb_group,
)

if TYPE_CHECKING:
    from spacy.tokens import Token

Piece: TypeAlias = "Token | str"
"""A word of the sentence, or one that the restatement adds."""

_OBJECT_CASE = {"he": "him", "she": "her", "they": "them"}
_TIMES = frozenset(("ago", "earlier", "early", "later", "today", "yesterday"))
# A phrase of so few words needs no comma at the end of a clause.
_BRIEF = 4
_LONGEST_MOVED = 10
# "A town bordered by hills" still is, whereas "a town founded by monks" was.
_STATES = frozenset(("border", "characterise", "characterize", "own", "surround", "use"))
# In "she fell, causing a delay", it is her fall that causes it.
_OUTCOMES = frozenset(("allow", "bring", "cause", "lead", "make", "mean", "prompt", "result"))


def restate(verb: Token) -> list[Piece]:
    pieces = _clause(verb)
    for speech in filter(is_quoted, children(verb, "ccomp")):
        if speech.i > verb.i or is_reporting(verb):
            pieces = _in_quotes(pieces, _phrase(speech))
    if is_question(verb):
        return [*pieces, "?"]
    words = [piece for piece in pieces if not isinstance(piece, str)]
    reports = [word for word in attributions(verb) if word not in words]
    if (report := reporter(verb) or next(iter(reports), None)) and (source := source_of(report)):
        spoken = any(word.is_quote for word in verb.sent) and not is_excerpt(verb)
        if spoken and any(map(is_personal, words)):
            # Outside its quotation marks, "we" would be someone else.
            pieces = ["“", *pieces, "”"]
        name = _OBJECT_CASE.get(source.lower_)
        pieces += [", according to", *([name] if name else _noun_phrase(source, report))]
    return pieces


def _in_quotes(pieces: list[Piece], speech: list[Token]) -> list[Piece]:
    # spaCy refuses to compare a token with a string.
    places = [n for n, piece in enumerate(pieces) if not isinstance(piece, str) and piece in speech]
    start, end = min(places, default=0), max(places, default=0) + 1
    return [*pieces[:start], "“", *pieces[start:end], "”", *pieces[end:]] if places else pieces


def _clause(verb: Token) -> list[Piece]:
    dropped = openers(verb) if verb.dep_ != "ROOT" else []
    parts = [c for c in verb.children if not (c in dropped or is_connective(c) or _is_cut(c))]
    parts = parts[:-1] if parts and parts[-1].dep_ == "cc" else parts
    subject = subject_of(verb)
    words = [word for word in _in_order(verb, parts) if word not in dropped]
    if is_excerpt(verb):
        noun = [word for word in _phrase(verb.head) if word < verb.left_edge]
        return ["“", *(noun if verb.dep_ == "relcl" else []), *_phrase(verb), "”"]
    if subject is None or is_question(verb):
        return [*words]
    if is_infinitive(verb) and verb.dep_ in ("acl", "advcl"):
        aim = [word for word in words if word >= verb_group(verb)[0]]
        return ["the aim was" if is_past(verb) else "the aim is", *aim]
    if subject not in parts or (verb.dep_ != "ROOT" and not is_finite(verb)):
        rest = _in_order(verb, [part for part in parts if part.dep_ not in SUBJECTS])
        rest, last = _circumstance_last(verb, [word for word in rest if word not in dropped])
        doer: list[Piece] = ["this"] if _is_outcome(verb) else _noun_phrase(subject, verb)
        return [*doer, *_finite(verb, subject, rest), *last]
    said = [part for part in parts if part.dep_ == "ccomp"]
    if len(said) == 1 and said[0].i < min(verb.i, subject.i) and is_reporting(verb):
        # "He left, said Ann" becomes "Ann said he left".
        rest = _in_order(verb, [part for part in parts if part not in (subject, *said)])
        if rest[0] in verb_group(verb):
            return [*_phrase(subject), *rest, *_phrase(said[0])]
    rest, last = _circumstance_last(verb, words)
    return [*rest, *last]


def _circumstance_last(verb: Token, words: list[Token]) -> tuple[list[Token], list[Piece]]:
    """An opening "in 2010" is taken to the end, unless it would seem to belong to another verb."""
    start = min([*verb_group(verb), *(s.left_edge for s in children(verb, *SUBJECTS))])
    fronted, rest = [w for w in words if w < start], [w for w in words if w >= start]
    heads = [word for word in fronted if word.head == verb]
    placing = all(h.dep_ in ("advcl", "npadvmod", "prep") or h.lower_ in _TIMES for h in heads)
    others = [w for w in rest if w > verb and (w.dep_ == "ccomp" or is_finite(w))]
    inverted = any(subject > verb for subject in children(verb, *SUBJECTS))
    if len(heads) != 1 or not placing or others or inverted or len(fronted) > _LONGEST_MOVED:
        return words, []
    brief = len(fronted) <= _BRIEF and "," not in verb.doc[verb.i : rest[-1].i].text
    return rest, [*fronted] if brief else [",", *fronted]


def _in_order(verb: Token, parts: list[Token]) -> list[Token]:
    return sorted([verb, *(word for part in parts for word in _phrase(part, verb))])


def _phrase(head: Token, verb: Token | None = None) -> list[Token]:
    """`head` and what depends on it, in text order. The clauses that it needs stay whole."""
    words: list[Token] = []
    waiting = [head]
    while waiting:
        token = waiting.pop()
        if token.dep_ in ("acl", "advcl", "ccomp", "relcl"):
            words += token.subtree
        else:
            words.append(token)
            waiting += [child for child in token.children if not _is_cut(child)]
    return sorted(word for word in words if is_word(word) and not in_brackets(word, verb or head))


def _is_cut(token: Token) -> bool:
    """Whether the phrase of `token` is cut from the phrase of its head."""
    match token.dep_:
        case "cc":
            later = [c for c in token.head.conjuncts if c.i > token.i]
            return bool(later) and heads_event(min(later))
        case "prep":
            return any(heads_event(c) and not is_needed(c) for c in children(token, "pcomp"))
        case "appos":
            return token.head.dep_ in SUBJECTS and token.head.pos_ == "PROPN" and is_set_off(token)
    return heads_event(token) and not is_needed(token)


def _noun_phrase(noun: Token, verb: Token) -> list[Piece]:
    """The phrase of `noun`, as the clause of `verb` refers back to it."""
    if not noun.is_ancestor(verb):
        return [*_phrase(noun)]
    apart = [child for child in noun.rights if child.dep_ != "prep" or child.is_ancestor(verb)]
    end = min((child.left_edge.i for child in apart), default=verb.i)
    words = [word for word in _phrase(noun) if word.i < end] or [noun]
    clause = next(word for word in (verb, *verb.ancestors) if word.head == noun)
    if is_set_off(clause) or clause.dep_ not in ("acl", "relcl"):
        return [*words]
    names = [word for word in children(noun.head, "nsubj") if word.pos_ == "PROPN"]
    if noun.dep_ == "attr" and names:
        return [*_phrase(names[0])]
    # "He bans drugs that kill" does not say that drugs kill, but that these drugs do.
    if words[0].lower_ in ("a", "an"):
        return ["the", *words[1:]]
    bare = noun.tag_ in ("NN", "NNS") and not children(noun, "det", "poss")
    bare &= words[0].lower_ not in ("many", "several")
    return [*words] if not bare else ["these" if _is_plural(noun) else "this", *words]


def _is_outcome(verb: Token) -> bool:
    follows = verb.dep_ == "advcl" and verb.i > verb.head.i and not openers(verb)
    acts = verb.lemma_ == "make" and any(c.dep_ == "dobj" or c.text == "sure" for c in verb.rights)
    return follows and verb.lemma_ in _OUTCOMES and not acts


def _finite(verb: Token, subject: Token, words: list[Token]) -> list[Piece]:
    """`words`, with the auxiliaries that their verb shares or lacks."""
    partner = tensed_partner(verb)
    if is_finite(partner):
        return [*(verb_group(partner)[:-1] if partner != verb else ()), *words]
    first = verb_group(verb)[0]
    plural = not _is_outcome(verb) and _is_plural(subject)
    past = is_past(verb) or (first.tag_ == "VBN" and verb.lemma_ not in _STATES)
    tag = "VBD" if past else "VBP" if plural or subject.lower_ == "i" else "VBZ"
    be = {"VBD": "were" if plural else "was", "VBP": "are" if plural else "am", "VBZ": "is"}[tag]
    if first.tag_ == "VBN":
        return [be, *(word for word in words if word.lower_ != "being")]
    lemma = {"being": "be", "having": "have"}.get(first.lower_, first.lemma_.lower())
    form = be if lemma == "be" else inflected(lemma, first.lower_, tag)
    return [form if word == first else word for word in words]


def inflected(lemma: str, participle: str, tag: str) -> str:
    """The verb's form with this Penn tag."""
    from lemminflect import getInflection

    form: str = lemma if tag == "VBP" else next(iter(getInflection(lemma, tag)), lemma)
    # LemmInflect cannot know whether this text writes "travelling" or "traveling".
    regular = form in (f"{lemma}ed", f"{lemma}{lemma[-1]}ed")
    return f"{participle.removesuffix('ing')}ed" if regular else form


def _is_plural(noun: Token) -> bool:
    joiners = (c for conjunct in (noun, *noun.conjuncts) for c in children(conjunct, "cc"))
    return (
        "Plur" in noun.morph.get("Number", [])
        or noun.lower_ in ("you", "many", "some", "several", "both")
        or (noun.like_num and noun.lower_ not in ("one", "1"))
        or (noun.dep_ in SUBJECTS and any(c.lower_ == "and" for c in joiners))
    )
