"""The parts of a clause in a dependency parse, and when its event lies.

The labels are those of spaCy's English pipelines (ClearNLP dependencies, Penn tags).
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from disq_core.english import word_set

if TYPE_CHECKING:
    from spacy.tokens import Token

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
FINITE_TAGS = ("VBD", "VBP", "VBZ", "MD")

_CONNECTIVES = word_set(
    """accordingly additionally afterward afterwards also anyway besides consequently conversely
    furthermore hence however indeed instead likewise meanwhile moreover nevertheless nonetheless
    similarly subsequently then thereafter thereby therefore though thus"""
)
# Connectives at the head of a clause, but other words inside it: "so big", "not yet".
_OPENERS = word_set(
    """actually again and basically but finally first for later next now obviously overall plus
    rather second secondly firstly so specifically still third thirdly well yet"""
)
_CONNECTIVE_PHRASES = frozenset(
    """after all, after that, after this, as a consequence, as a result, as such, at the same time,
    because of that, because of this, by contrast, by the way, even so, for example, for instance,
    for that reason, for this reason, i mean, in addition, in contrast, in fact, in other words,
    in particular, in short, in the meantime, in turn, of course, on the contrary, on the other
    hand, that is, you know, you see""".replace("\n   ", "").split(", ")
)
Tense = Literal["past", "past perfect", "present", "present perfect", "future", "modal", "none"]
_STATIVE = word_set(
    """appear base be believe belong concern consider consist contain cost depend exist feel have
    hope include involve know lack like live locate love matter mean need own prefer regard
    remain represent require resemble seem situate sound suppose tend think understand want weigh
    wish"""
)
_HABITUAL = word_set(
    """always commonly frequently generally normally occasionally often regularly sometimes
    traditionally typically usually"""
)


def is_word(token: Token) -> bool:
    symbol = token.text in ("%", "&", "#", "@") or token.tag_ == "POS"
    return symbol or not (token.is_punct or token.is_space or token.is_quote)


def is_verb(word: Token) -> bool:
    """The tagger may call every token of "co-operated" a verb."""
    hyphenated = word.doc[word.i + 1 : word.i + 2].text == "-" and not word.whitespace_
    return word.tag_.startswith("VB") and is_word(word) and not hyphenated


def children(token: Token, *labels: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in labels]


def verb_group(verb: Token) -> list[Token]:
    """The auxiliaries and the verb, in order: "has been seen"."""
    return [*children(verb, "aux", "auxpass"), verb]


def is_finite(verb: Token) -> bool:
    """The tagger may take the second verb of "play ended and fans left" for a participle."""
    first = verb_group(verb)[0]
    mistaken = (first.tag_, first.dep_, first.head.tag_) == ("VBN", "conj", "VBD")
    return first.tag_ in FINITE_TAGS or (mistaken and bool(children(verb, "nsubj")))


def is_full_clause(verb: Token) -> bool:
    return is_finite(verb) and bool(children(verb, *SUBJECTS))


def first_conjunct(token: Token) -> Token:
    while token.dep_ == "conj":
        token = token.head
    return token


def tensed_partner(verb: Token) -> Token:
    """The conjunct whose auxiliaries the verb shares, as in "was seen and caught"; else itself."""
    partner = verb
    while partner.dep_ == "conj" and not is_finite(partner) and not children(partner, *SUBJECTS):
        partner = partner.head
    return partner


def subject_of(verb: Token) -> Token | None:
    """The verb's own subject or the one that it shares. For "who", it is the noun before."""
    for token in (verb, *verb.ancestors):
        subjects = children(token, *SUBJECTS)
        if token.dep_ in ("acl", "relcl") and all(s.tag_.startswith("W") for s in subjects):
            return token.head
        if subjects:
            return subjects[0]
    return None


def opening_words(verb: Token) -> str:
    """What ties a subordinate clause to its parent: "because", "even though", "as if", "after"."""
    if verb.dep_ == "pcomp":
        return " ".join(word.lower_ for word in (*verb.head.lefts, verb.head) if is_word(word))
    return " ".join(word.lower_ for word in openers(verb))


def openers(verb: Token) -> list[Token]:
    start = min(token.i for token in (*verb_group(verb), *children(verb, *SUBJECTS)))
    marks = [c for c in verb.lefts if c.dep_ == "mark" or c.tag_ == "WRB"]
    last = marks[-1].i if marks else -1
    return [word for word in verb.subtree if word.i <= last < start and is_word(word)]


def is_connective(token: Token) -> bool:
    """Whether a dependent of a verb only ties its clause to another, and gives the link away."""
    words = " ".join(word.lower_ for word in token.subtree if is_word(word))
    opens = all(token.i < word.i for word in (token.head, *children(token.head, *SUBJECTS)))
    if token.dep_ in ("advmod", "cc", "dep", "mark"):
        return (
            words in _CONNECTIVES or words in _CONNECTIVE_PHRASES or (opens and words in _OPENERS)
        )
    return token.dep_ == "intj" or (token.dep_ != "ccomp" and words in _CONNECTIVE_PHRASES)


def is_set_off(head: Token, marks: str = ", ; : — – -- -") -> bool:
    """Whether one of these marks stands between a phrase and what it depends on."""
    words = [word for word in head.subtree if is_word(word)] or [head]
    step = -1 if head.i > head.head.i else 1
    at = (words[0] if step < 0 else words[-1]).i + step
    while 0 <= at < len(head.doc) and not is_word(head.doc[at]):
        if head.doc[at].text in marks.split():
            return True
        at += step
    return False


def in_brackets(word: Token, head: Token) -> bool:
    """Whether `word` lies in an aside that `head` is outside of."""
    low, high = sorted((word.i, head.i))
    between = [token.text for token in word.doc[low:high]]
    opened = between.count("(") - between.count(")")
    return opened > 0 if word.i > head.i else opened < 0


def is_quoted(clause: Token) -> bool:
    """Direct speech: a quotation mark stands between the clause and the verb that reports it."""
    verb, start = clause.head, next(filter(is_word, clause.subtree), clause)
    low, high = (max(verb.i, start.i - 2), start.i) if verb < clause else (clause.i, verb.i)
    return any(token.is_quote and token.tag_ != "POS" for token in verb.doc[low:high])


def is_personal(word: Token) -> bool:
    return word.lower_ in ("i", "me", "my", "our", "us", "we", "you", "your") and word.text != "US"


def is_question(verb: Token) -> bool:
    asks = any("?" in token.text for token in verb.sent[-2:])
    reports = any(map(is_quoted, children(verb, "ccomp")))
    return verb.dep_ == "ROOT" and asks and not reports


def lexical_verb(verb: Token) -> Token:
    """The verb with the meaning: "go" in "has to go", "is going to go" and "began to go"."""
    light = verb.lemma_ in ("be", "begin", "continue", "have", "manage", "start")
    if not light and verb.lower_ not in ("going", "used"):
        return verb
    if children(verb, "dobj", "attr") or (verb.lower_ == "used" and children(verb, "auxpass")):
        return verb
    holders = (verb, *children(verb, "acomp"))
    inner = [c for holder in holders for c in children(holder, "xcomp") if is_verb(c)]
    return lexical_verb(inner[0]) if inner else verb


def is_infinitive(verb: Token) -> bool:
    return verb_group(verb)[0].tag_ == "TO"


def depth(verb: Token) -> int:
    """A conjunct is as central as its partner, and what is said as central as the saying."""
    verbs = (token for token in (verb, *verb.ancestors) if token.tag_.startswith("VB"))
    return sum(token.dep_ not in ("ROOT", "conj", "ccomp", "parataxis") for token in verbs)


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
