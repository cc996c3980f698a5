"""One clause of a sentence, restated so that it stands alone.

It takes the subject that it shares and a finite verb, loses its connectives and the clauses
that are events of their own, and has its subject first.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from disq_core.events.clauses import (
    FINITE_TAGS,
    SUBJECTS,
    children,
    controller,
    first_conjunct,
    heads_event,
    is_finite,
    is_infinitive,
    is_purpose,
    is_reporting,
    verb_group,
    wh_word,
)
from disq_core.events.phrases import antecedent, in_brackets, is_connective, is_detached, phrase

if TYPE_CHECKING:
    from spacy.tokens import Token

Piece: TypeAlias = "Token | str"
"""A word of the sentence, or one that the restatement adds."""

_SUBJECT_CASE = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}
_CIRCUMSTANCES = frozenset(("day", "moment", "place", "reason", "time", "way", "year"))


def restate(verb: Token) -> list[Piece]:
    if _is_direct_question(verb):
        return [*phrase(verb), "?"]
    parts = [
        c
        for c in verb.children
        if not is_detached(c) and not is_connective(c) and not in_brackets(c, verb)
    ]
    complement = next((part for part in parts if _is_complement(part)), None)
    subjects = children(verb, *SUBJECTS)
    # In "there is a problem", only "there" moves to the front.
    subject = subjects[0] if subjects else None
    parts = [part for part in parts if part not in [*subjects[:1], *filter(None, [complement])]]

    start = min(token.i for token in (*verb_group(verb), *subjects[:1])) if subject else 0
    if subject is None and first_conjunct(verb).dep_ == "relcl":
        start = verb_group(verb)[0].i
    fronted = [part for part in parts if part.i < start]
    # "Sadly, he left" becomes "he sadly left"; other fronted phrases go to the end.
    adverbs = [p for p in fronted if p.dep_ == "advmod" and p.lower_.endswith("ly")]
    fronted = [part for part in fronted if part not in adverbs]
    middle = [part for part in parts if start <= part.i < verb.i]
    objects = [part for part in parts if part.i > verb.i]

    pieces = [
        *_subject(verb),
        *_words(adverbs),
        *_finite(verb, [*_words(middle), verb]),
        *_words([part for part in fronted if part.dep_ in ("dobj", "attr", "acomp")]),
        *_words(objects or _shared_objects(verb)),
        *_words([part for part in fronted if part.dep_ not in ("dobj", "attr", "acomp")]),
        *(_complement(complement) if complement else ()),
    ]
    # A conjunction is left dangling where its second half was cut.
    while not isinstance(last := pieces[-1], str) and _dangles(last) and len(pieces) > 1:
        pieces.pop()
    return _resolve_relative(verb, pieces)


def stands_alone(verb: Token, pieces: list[Piece]) -> bool:
    """Not if the parse has lost its subject, or whatever followed its "is"."""
    last = pieces[-1]
    if not isinstance(last, str) and last == verb and verb.lemma_ == "be":
        return False
    order = verb_group(first_conjunct(verb))[0].tag_ == "VB"
    return order or _subject_head(verb) is not None


def _dangles(word: Token) -> bool:
    return word.dep_ == "cc" or (word.lower_ == "yet" and word.doc[word.i - 1].dep_ == "cc")


def _words(heads: list[Token]) -> list[Piece]:
    return [word for head in heads for word in phrase(head)]


def _is_direct_question(verb: Token) -> bool:
    if first_conjunct(verb).dep_ != "ROOT":
        return False
    subjects = children(verb, *SUBJECTS)
    inverted = bool(subjects) and verb_group(verb)[0].i < subjects[0].i
    asks = any("?" in token.text for token in verb.sent[-2:])
    return asks and (inverted or wh_word(verb) is not None)


def _is_complement(part: Token) -> bool:
    return part.dep_ == "ccomp" and (part.i < part.head.i or _is_quoted(part))


def _is_quoted(clause: Token) -> bool:
    """Direct speech: a quotation mark stands between the clause and the verb that reports it."""
    verb, words = clause.head, phrase(clause)
    if not words or not is_reporting(verb):
        return False
    between = verb.doc[verb.i : words[0].i] if verb.i < clause.i else verb.doc[clause.i : verb.i]
    return any(token.text in ('"', "“", "”", "`", "``", "''") for token in between)


def _complement(clause: Token) -> list[Piece]:
    words = phrase(clause)
    return ["“", *words, "”"] if _is_quoted(clause) else [*words]


def _shared_objects(verb: Token) -> list[Token]:
    """In "bought and sold shares", the parse gives "shares" to the second verb only."""
    partners = [partner for partner in children(verb, "conj") if partner.i == verb.i + 2]
    return children(partners[0], "dobj", "prep", "agent") if partners else []


def _subject_head(verb: Token) -> Token | None:
    """The verb's own subject, or the one that it shares."""
    for token in (verb, *verb.ancestors):
        if subjects := children(token, *SUBJECTS):
            return subjects[0]
        if doer := controller(token):
            return doer
        if token.dep_ in ("acl", "relcl") and not (is_infinitive(token) and is_purpose(token)):
            return token.head
    return None


def _is_outcome(verb: Token) -> bool:
    """In "she fell, leading to a delay", it is her fall that leads."""
    follows = verb.dep_ == "advcl" and verb.i > verb.head.i and not children(verb, *SUBJECTS)
    return follows and verb.doc[verb.i : verb.i + 2].text in ("leading to", "resulting in")


def _subject(verb: Token) -> list[Piece]:
    if _is_outcome(verb):
        return ["this"]
    head = _subject_head(verb)
    if head is None:
        return []
    if head.is_ancestor(verb) and head.dep_ not in ("csubj", "csubjpass"):
        return [*antecedent(head, verb)]
    if head.lower_ in _SUBJECT_CASE and not head.is_upper:
        return [_SUBJECT_CASE[head.lower_]]
    return [*phrase(head)]


def _finite(verb: Token, words: list[Piece]) -> list[Piece]:
    """`words`, which end in the verb, with the auxiliaries that they share or lack."""
    group = verb_group(verb)
    first = group[0]
    if verb.dep_ == "conj" and len(group) == 1 and (shared := _shared_auxiliaries(verb)):
        return _finite(_partner(verb), [*shared, *words])
    if first.tag_ not in ("VBG", "VBN", "TO") or _subject_head(verb) is None:
        return words
    if first.tag_ == "VBN" and _is_active(verb):
        return words
    past = _is_past(verb) or (first.tag_ == "VBN" and not children(verb, "mark"))
    plural = _is_plural(verb)
    rest = [word for word in words if isinstance(word, str) or word != first]
    subject = _subject_head(verb)
    first_person = subject is not None and subject.lower_ in ("i", "me")
    if is_infinitive(verb) and is_purpose(verb):
        aim = "aimed" if past else "aim" if plural or first_person else "aims"
        return [aim, *words]
    if first.lower_ == "having":
        return ["had" if past else "have" if plural or first_person else "has", *rest]
    if _is_narrative(verb) and words[-1] is verb:
        tag = "VBD" if past else "VBP" if plural or first_person else "VBZ"
        return [*words[:-1], inflected(verb.lemma_.lower(), verb.lower_, tag)]
    be = ("were" if plural else "was") if past else ("are" if plural else "is")
    if first_person and not past:
        be = "am"
    return [be, *(rest if first.lower_ == "being" else words)]


def inflected(lemma: str, participle: str, tag: str) -> str:
    """The verb's form with this Penn tag."""
    from lemminflect import getInflection

    form: str = lemma if tag == "VBP" else next(iter(getInflection(lemma, tag)), lemma)
    # LemmInflect cannot know whether this text writes "travelling" or "traveling".
    regular = form in (f"{lemma}ed", f"{lemma}{lemma[-1]}ed")
    return f"{participle.removesuffix('ing')}ed" if regular else form


def _is_narrative(verb: Token) -> bool:
    """Whether an -ing form tells one more thing that happened, not one that was going on."""
    lead = first_conjunct(verb)
    ongoing = any(word.lower_ == "while" for word in (lead.head, *children(lead, "mark")))
    plain = (
        verb.tag_ == "VBG" and verb.lemma_ != "be" and not children(verb, "neg", "aux", "auxpass")
    )
    lemmatised = verb.lower_.endswith("ing") and verb.lemma_.lower() != verb.lower_
    return plain and lemmatised and lead.dep_ in ("advcl", "pcomp") and not ongoing


def _is_active(verb: Token) -> bool:
    """A past tense that the tagger took for a participle."""
    said = verb.dep_ == "ccomp" and is_reporting(verb.head)
    if verb.dep_ not in ("ROOT", "conj") and not said:
        return False
    return not children(verb, "agent") and (
        bool(children(verb, "dobj", "ccomp", "nsubj")) or verb.head.tag_ == "VBD"
    )


def _partner(verb: Token) -> Token:
    """The nearest earlier conjunct that has auxiliaries, or else the first."""
    partner = verb.head
    while partner.dep_ == "conj" and len(verb_group(partner)) == 1:
        partner = partner.head
    return partner


def _shared_auxiliaries(verb: Token) -> list[Piece]:
    """In "will not go or stay", the "will not" that "stay" needs."""
    if children(verb, *SUBJECTS):
        return []
    partner = _partner(verb)
    same_form = partner.tag_ == verb.tag_ or (partner.tag_, verb.tag_) == ("VBN", "VBD")
    if not same_form or partner.tag_ in FINITE_TAGS:
        return []
    if children(partner, "auxpass") and children(verb, "dobj"):
        return []
    contrasted = any(word.lower_ == "but" for word in children(verb.head, "cc"))
    return [*children(partner, "aux", "auxpass", *(() if contrasted else ("neg",)))]


def _is_past(verb: Token) -> bool:
    finite = next((token for token in verb.ancestors if is_finite(token)), None)
    return finite is not None and (
        verb_group(finite)[0].tag_ == "VBD"
        or finite.tag_ == "VBN"
        or verb_group(finite)[0].lower_ in ("would", "could")
    )


def _is_plural(verb: Token) -> bool:
    head = None if _is_outcome(verb) else _subject_head(verb)
    if head is not None and head.tag_.startswith("W"):
        head = first_conjunct(head.head).head
    return head is not None and (
        "Plur" in head.morph.get("Number", [])
        or head.lower_ in ("you", "many", "some", "several", "both")
        or (head.like_num and head.lower_ not in ("one", "1"))
        or (not head.is_ancestor(verb) and any(c.lower_ == "and" for c in children(head, "cc")))
    )


def _resolve_relative(verb: Token, pieces: list[Piece]) -> list[Piece]:
    """Puts the noun in place of the "who", "which" or gap that stands for it."""
    clause = next(
        (
            token
            for token in (verb, *verb.ancestors)
            if token.dep_ in ("relcl", "advcl")
            and (pronoun := wh_word(token))
            and _position(pronoun, pieces) is not None
        ),
        first_conjunct(verb),
    )
    pronoun = wh_word(clause) or wh_word(verb)
    if clause.dep_ != "relcl" or heads_event(clause.head):
        # "…, which surprised us" is about a whole clause.
        return ["this" if _is(piece, pronoun, "which") else piece for piece in pieces]
    noun: list[Piece] = [*antecedent(clause.head, verb)]
    if pronoun is not None and (at := _position(pronoun, pieces)) is not None:
        possessive = ["’s"] if pronoun.lower_ == "whose" else []
        return [*pieces[:at], *noun, *possessive, *pieces[at + 1 :]]
    if pronoun is not None and pronoun.tag_ != "WRB":
        return pieces
    gap = _gap(verb) if pronoun is None and clause.head.lemma_ not in _CIRCUMSTANCES else None
    if gap is None or (at := _position(gap, pieces)) is None:
        return pieces
    return [*pieces[: at + 1], *noun, *pieces[at + 1 :]]


def _position(word: Token, pieces: list[Piece]) -> int | None:
    # spaCy refuses to compare a token with a string, so `list.index` will not do.
    return next((n for n, p in enumerate(pieces) if not isinstance(p, str) and p == word), None)


def _is(piece: Piece, pronoun: Token | None, text: str) -> bool:
    return not isinstance(piece, str) and piece == pronoun and piece.lower_ == text


def _gap(verb: Token) -> Token | None:
    """The word whose object is missing in "the book I read" or "the man I spoke to"."""
    if not children(verb, *SUBJECTS):
        return None
    while infinitives := children(verb, "xcomp"):
        verb = infinitives[0]
    stranded = [word for word in children(verb, "prep") if word.n_rights == 0]
    if stranded:
        return stranded[0]
    return None if children(verb, "dobj", "attr", "acomp", "ccomp", "auxpass") else verb
