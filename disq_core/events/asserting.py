"""Which clauses a sentence asserts.

A main clause is an event. An inner clause is one only where its parent is, and a rule here knows
it to be asserted. Every other clause stays inside its parent, with whatever denies or doubts it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from disq_core.english import word_set
from disq_core.events.clauses import (
    SUBJECTS,
    children,
    depth,
    first_conjunct,
    in_brackets,
    is_connective,
    is_episodic,
    is_finite,
    is_full_clause,
    is_habitual,
    is_infinitive,
    is_past,
    is_personal,
    is_question,
    is_quoted,
    is_set_off,
    is_verb,
    is_word,
    opening_words,
    subject_of,
    tense,
    tensed_partner,
    verb_group,
)

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token


# Their subject vouches for what follows, so it can be told "according to" them.
_REPORTING = word_set(
    """acknowledge add admit announce argue assert claim comment conclude confirm declare
    determine emphasise emphasize estimate explain find indicate insist note observe point predict
    recall reiterate remark reply report reveal say show state stress tell testify warn write"""
)
_KNOWING = word_set("discover know learn notice realise realize regret remember")
# As in "the problem is that it leaks".
_FACTS = word_set("advantage difference fact problem reason result similarity trouble truth")
_COORDINATORS = word_set("and but so yet")
_CONCEDING = word_set("although despite even_though though whereas whilst")
_EXPLAINING = word_set("as because for since so while")
_TIMING = word_set("after as as_soon_as by just_after once shortly_after until upon when while")
# Adverbs and prepositions that place a clause, and take nothing from its truth.
_PLACING = word_set(
    """about across after ago all already along around as at before between both by currently
    despite due during earlier early eventually following from here immediately initially
    inside just last later meanwhile near now once originally outside over previously quickly
    recently shortly since slowly soon still suddenly there through throughout today together
    ultimately unlike upon within yesterday again briefly fatally finally first gradually loudly
    quietly rapidly repeatedly simply successfully twice up according"""
)
_PERIODS = word_set(
    "century day decade end evening midst minute month morning night time week year"
)
_NEGATIVE = word_set(
    "any anybody anyone barely few hardly neither never no nobody none nor not nothing only n't"
)
# Participles that have become prepositions, or that comment on the clause.
_COMMENTING = word_set(
    """accord allow assume bar base compare concern consider depend exclude follow give include
    judge pending presume provide regard say speak suppose take turn"""
)
# Their object need not exist: "sought a nurse who spoke Greek".
_INTENDING = word_set(
    """ask avoid await block call cancel consider demand deny discuss doubt dream expect fear hope
    imagine lack look need oppose order plan prefer prevent promise propose reject request require
    rule search seek seem wait want wish"""
)
_UNREAL = word_set("about against as like of than unlike without")
# "The only thing that matters" does not say that the only thing matters.
_EMPTY = word_set(
    """all difficulty each every first kind last moment more most one only place problem reason same
    sort thing time trouble type way"""
)
_ATTEMPTS = word_set("attempt bid effort order")
# In "came home to find it gone", the infinitive is an outcome.
_UNAIMED = word_set("be become discover find form have need reach require take win")
_NAMING = word_set("call dub entitle know label name term title")
# The parse of a sentence with more tokens than this is not to be trusted.
_LONGEST_DIVIDED = 150


def predicates(parse: Doc) -> list[Token]:
    """The verbs that head events, the most central first."""
    verbs = (verb for verb in parse if heads_event(verb) and not _only_gives_source(verb))
    return sorted(verbs, key=_remoteness)


def _only_gives_source(verb: Token) -> bool:
    """A bare "police said he left" adds nothing to "he left, according to police"."""
    claims = children(verb, "ccomp")
    parts = [part for part in verb.children if is_word(part) and part.dep_ not in SUBJECTS]
    bare = verb.lemma_ in ("add", "say", "state") and len(claims) == 1 and parts == claims
    return bare and [word for word in claims[0].subtree if heads_event(word)] == claims


def heads_event(verb: Token) -> bool:
    """Kept with the parse, as each clause of a long chain asks about those before it."""
    verdicts: dict[int, bool] = verb.doc.user_data.setdefault("heads_event", {})
    if verb.i not in verdicts:
        verdicts[verb.i] = _is_asserted(verb)
    return verdicts[verb.i]


def _is_asserted(verb: Token) -> bool:
    if verb.dep_ == "ROOT":
        return is_verb(verb) and any(map(is_word, verb.children))
    if not is_verb(verb) or len(verb.sent) > _LONGEST_DIVIDED:
        return False
    parent = _parent_clause(verb)
    if parent is None or in_brackets(verb, parent) or _is_elided(verb):
        return False
    if is_question(verb.sent.root) or not all(map(_names_source, attributions(verb))):
        return False
    match verb.dep_:
        case "conj":
            asserted = parent == verb.head and _is_asserted_conjunct(verb)
        case "ccomp" | "parataxis":
            asserted = parent == verb.head and (_stands_beside(verb) or _is_vouched_for(verb))
        case "acl" if is_infinitive(verb):
            phrase = verb.head.head
            attempt = phrase.lower_ == "in" and verb.head.lower_ in _ATTEMPTS
            asserted = attempt and parent == phrase.head and _is_fact(parent)
        case "advcl":
            asserted = parent == verb.head and _is_asserted_adjunct(verb, parent)
        case "pcomp":
            asserted = parent == verb.head.head and _is_asserted_adjunct(verb, parent)
        case "relcl" | "acl":
            return _is_asserted_of_noun(verb, parent)
        case _:
            return False
    return asserted and heads_event(parent)


def _parent_clause(token: Token) -> Token | None:
    """A noun in "began to sell the house" belongs to the clause of "began"."""
    return next((a for a in token.ancestors if is_verb(a) and a.dep_ != "xcomp"), None)


def is_complement(verb: Token) -> bool:
    """Whether the clause is what its head says, thinks or knows."""
    return verb.dep_ == "ccomp" and not _stands_beside(verb)


def is_reporting(verb: Token) -> bool:
    """Not so in "they found the door", whatever clause stands beside it."""
    has_object = bool(children(verb, "dobj")) and verb.lemma_ not in ("tell", "warn")
    gestures = verb.lemma_ == "point" and not children(verb, "prt")
    return verb.lemma_ in _REPORTING and not (has_object or gestures)


def reporter(verb: Token) -> Token | None:
    """The verb that reports an event, whose subject is the event's source."""
    claims = filter(is_complement, (verb, *verb.ancestors))
    return next((claim.head for claim in claims if is_reporting(claim.head)), None)


def _is_asserted_conjunct(verb: Token) -> bool:
    partner, lead, shared = verb.head, first_conjunct(verb), tensed_partner(verb)
    joiners = {c.lower_ for v in (lead, *lead.conjuncts) for c in children(v, "cc", "preconj")}
    marks = ("", "so", "that") if is_complement(lead) else ("", "so")
    if not joiners <= _COORDINATORS or opening_words(verb) not in marks:
        return False
    if not is_finite(shared) or is_excerpt(lead):
        return _is_participle(verb) and not (children(lead, *SUBJECTS) or is_excerpt(lead))
    # What qualifies one clause may govern the other, unless that one turns against it.
    subjects = children(verb, *SUBJECTS)
    qualified = any(_is_qualified(c, opening=bool(subjects)) for c in verb.conjuncts if c < verb)
    qualified |= any(map(_is_conditional, (verb, *verb.conjuncts)))
    if _is_conditional(lead) or (qualified and not ("but" in joiners and shared == verb)):
        return False
    if subjects:
        # In "I doubt it rained and he left", both may be doubted.
        inner = any(is_complement(c) and not heads_event(c) for c in partner.rights)
        apart = any(token.text in ",;" for token in verb.doc[partner.i : subjects[0].i][-8:])
        return lead.dep_ != "relcl" and (apart or not inner or "but" in joiners)
    # In "bought and sold shares", the first verb has lost its object to the second.
    bare = all(c.dep_ in ("cc", "conj", "punct") for c in partner.rights)
    if bare and any(c.dep_ not in ("advmod", "punct", "prt") for c in verb.rights):
        return False
    alike = shared.tag_ == verb.tag_ and len(verb_group(verb)) == 1
    active = children(shared, "auxpass") and children(verb, "dobj")
    return _has_referent(verb) and (shared == verb or (alike and not active))


def _stands_beside(verb: Token) -> bool:
    """The parser also calls a clause a complement when it merely stands beside another."""
    head = verb.head
    if _introduces_speech(verb):
        return _names_source(verb)
    if not is_full_clause(verb) or opening_words(verb) or is_reporting(head):
        return False
    if is_quoted(verb) or _is_conditional(verb if verb.i < head.i else head):
        return False
    if verb.i > head.i:
        return is_set_off(verb, ";")
    # In "he is dead, it is feared", the second clause is about the first.
    complete = any(part.dep_ in ("attr", "ccomp", "dobj") for part in head.rights)
    return is_set_off(verb, ";") or (complete and is_set_off(verb) and verb.lower_ != head.lower_)


def _is_vouched_for(verb: Token) -> bool:
    """In "she knew that he left" or "police said he left", and not in "no one said he left"."""
    head, source = verb.head, subject_of(verb.head)
    if verb.dep_ != "ccomp" or not is_full_clause(verb) or opening_words(verb) not in ("", "that"):
        return False
    asks = any(word.tag_[0] == "W" for word in verb.doc[verb.left_edge.i : verb.i][:2])
    if asks or source is None or not _is_fact(head) or children(head, "auxpass"):
        return False
    if head.lemma_ in _KNOWING or (head.lemma_ == "be" and source.lemma_ in _FACTS):
        return True
    nested = reporter(head) or attributions(head)
    return is_reporting(head) and not nested and _names_source(head) and "?" not in verb.sent.text


def is_needed(verb: Token) -> bool:
    """Whether the parent of an event would say something else without it, and so keeps it too."""
    parent, opening = _parent_clause(verb), opening_words(verb)
    if verb.dep_ in ("acl", "relcl"):
        return not is_set_off(verb)
    if parent is None or verb.dep_ != "advcl" or opening in _CONCEDING or not is_finite(verb):
        return is_complement(verb) or is_excerpt(verb)
    # "He never sang while she cooked" does not say that he never sang.
    explains = opening in _EXPLAINING and is_set_off(verb)
    return not (explains or _happened(parent) or (opening == "because" and _is_fact(parent)))


def is_excerpt(verb: Token) -> bool:
    """Whether the clause cannot be restated safely, and so is quoted.

    It is not known who adds in "changed by adding salt", nor where "car" goes in "the car he sold".
    """
    if verb.dep_ == "pcomp":
        return verb.head.lower_ == "by" and bool(children(verb.head.head, "auxpass"))
    opener = next(filter(is_word, verb.subtree))
    plain = opener.lower_ == "when" or (opener.dep_ in SUBJECTS and opener.tag_ in ("WDT", "WP"))
    plain |= opener.lower_ == "where" and is_past(verb) and bool(children(verb, "dobj"))
    return verb.dep_ == "relcl" and not (opener.head == verb and plain)


def _is_asserted_adjunct(verb: Token, parent: Token) -> bool:
    opening = opening_words(verb)
    if is_full_clause(verb):
        if opening in _CONCEDING:
            return True
        if _is_comment(verb) or _is_conditional(parent) or (opening == "so" and _is_modal(verb)):
            return False
        if opening in _EXPLAINING and is_set_off(verb):
            return True
        if opening == "because":
            # "The reason is" says nothing without it.
            complete = parent.lemma_ != "be" or bool(children(parent, "attr", "acomp", "prep"))
            return complete and _is_fact(parent)
        told = _happened(parent) or (opening != "until" and not _is_modal(parent))
        return opening in _TIMING and told and is_past(verb) and not _is_modal(verb)
    cleft = parent.lemma_ == "be" and any(s.lower_ == "it" for s in children(parent, *SUBJECTS))
    if cleft or not _is_fact(parent) or not _has_referent(verb):
        return False
    if children(verb, *SUBJECTS):
        phrase = verb.head if verb.dep_ == "pcomp" else verb
        absolute = opening == "with" or (not opening and verb.tag_ == "VBG")
        return absolute and _is_participle(verb) and is_set_off(phrase)
    if is_infinitive(verb):
        return _is_aim(verb, parent)
    if opening:
        known = opening in _TIMING | _CONCEDING and opening != "as"
        actual = is_episodic(parent) or _happened(parent) or opening == "despite"
        return _is_participle(verb) and known and actual
    if verb_group(verb)[0].lower_ == "having":
        return _is_participle(verb)
    return _is_participle(verb) and is_set_off(verb) and (verb.i < parent.i or verb.tag_ == "VBG")


def _is_aim(verb: Token, parent: Token) -> bool:
    """What someone acted for, as in "sold it to pay them". It is told as an aim."""
    if opening_words(verb) == "in order":
        return True
    acts = children(parent, "dobj", "prep", "prt", "auxpass") and is_episodic(parent)
    aimed = _UNAIMED.isdisjoint((verb.lemma_, parent.lemma_)) and not opening_words(verb)
    # "Only to lose it" is an outcome too.
    bare = verb.left_edge.tag_ == "TO"
    return bool(acts and aimed and bare and children(verb, "dobj", "ccomp", "prep"))


def _is_asserted_of_noun(verb: Token, parent: Token) -> bool:
    """As in "the driver, who had left," and "the bridge built in 1920"."""
    noun = verb.head
    if noun.pos_ not in ("NOUN", "PROPN") or verb.i < noun.i or not _has_referent(verb):
        return False
    # After two nouns, or "most of the men", it is not known which ones it is about.
    counted = noun.head.lower_ == "of" and noun.head.head.pos_ not in ("NOUN", "PROPN")
    if counted or any(noun.i < other.i < verb.i for other in noun.conjuncts):
        return False
    if verb.dep_ == "acl":
        fits = _is_participle(verb) and not opening_words(verb) and verb.lemma_ not in _NAMING
        fits &= not children(verb, *SUBJECTS, "ccomp") and (noun.dep_ != "conj" or is_set_off(verb))
    else:
        fits = is_full_clause(verb) and (opening_words(verb) != "when" or is_past(verb))
        fits &= not is_excerpt(verb) or not children(verb, "ccomp")
    if not fits or not all(map(heads_event, filter(is_complement, verb.ancestors))):
        return False
    # What is told of a known thing is taken for granted, whatever its clause is inside.
    known = _is_known(noun)
    if is_set_off(verb):
        return known or (heads_event(parent) and _is_fact(parent))
    empty = any(w.lemma_ in _EMPTY or w.tag_ in ("JJS", "RBS") for w in (noun, *noun.lefts))
    if empty or _is_negative(noun) or any(map(_is_conditional, verb.ancestors)):
        return False
    stated = _is_fact(verb) if verb.dep_ == "relcl" else not _is_modal(parent)
    done = _happened(verb) or (stated and tense(verb) == "present perfect")
    past = done if verb.dep_ == "relcl" else verb.tag_ == "VBN"
    return (known and past and noun.dep_ != "attr") or (stated and _exists(noun, parent))


def _exists(noun: Token, parent: Token) -> bool:
    """Whether the noun names what takes part in a fact, and not what is only sought or feared."""
    above = [word for word in noun.ancestors if parent.is_ancestor(word)]
    between = (word for word in above if word.lower_ != "of" or word.head.pos_ != "NOUN")
    unreal = any(word.lower_ in _UNREAL or is_verb(word) for word in between)
    if unreal or any(word.lemma_ in _INTENDING or _is_negative(word) for word in (parent, *above)):
        return False
    # "A student who cheats fails" is a rule, and about no student.
    general = noun.dep_ in SUBJECTS and tense(parent) == "present" and not _is_known(noun)
    return heads_event(parent) and _is_fact(parent) and tense(parent) != "none" and not general


def _is_known(noun: Token) -> bool:
    return noun.pos_ == "PROPN" or any(w.lower_ == "the" or w.dep_ == "poss" for w in noun.lefts)


def _is_modal(verb: Token) -> bool:
    return verb_group(tensed_partner(verb))[0].tag_ in ("MD", "TO", "VB")


def _is_fact(verb: Token) -> bool:
    """Whether the clause is stated flatly, with no negation, modal, condition or hedge."""
    parts = children(verb, *SUBJECTS, "dobj", "attr", "neg", "advmod")
    return not (_is_modal(verb) or _is_qualified(verb) or any(map(_is_negative, parts)))


def _happened(verb: Token) -> bool:
    return is_past(verb) and _is_fact(verb) and not is_habitual(verb)


def _is_qualified(verb: Token, *, opening: bool = False) -> bool:
    """Whether anything before the verb, or in its `opening`, is not known to leave it true."""
    end = min([*children(verb, *SUBJECTS), verb]) if opening else verb
    parts = [part for part in children(verb, "advmod", "neg", "prep", "preconj") if part < end]
    known = all(_is_placing(part) or is_connective(part) for part in parts)
    introduced = not is_reporting(verb) and any(map(is_complement, verb.lefts))
    return not known or introduced or _is_conditional(verb)


def _is_placing(part: Token) -> bool:
    """As "in 1990" and "in Rome" are, but not "in his dream", "on paper" or "with luck"."""
    if part.lower_ in ("in", "on", "with"):
        nouns = children(part, "pobj")
        return any(noun.pos_ in ("NUM", "PROPN") or noun.lemma_ in _PERIODS for noun in nouns)
    return part.lower_ in _PLACING or part.tag_ == "WRB"


def _is_conditional(verb: Token) -> bool:
    """Whether a finite clause that is not known to be asserted modifies it: "if", "had he"."""
    known = _CONCEDING | _EXPLAINING | _TIMING | {"before"}
    return any(
        is_full_clause(clause) and opening_words(clause) not in known
        for clause in children(verb, "advcl")
    )


def attributions(verb: Token) -> list[Token]:
    """An "according to him" or an inserted "he said", which may reach the whole sentence."""
    return [
        word
        for word in verb.sent
        if (word.lower_ == "according" and (word == verb.sent[0] or is_set_off(word)))
        or (word.dep_ == "parataxis" and word.lemma_ in _REPORTING and not is_connective(word))
        or _introduces_speech(word)
    ]


def _introduces_speech(verb: Token) -> bool:
    """As in `she gave a warning: "It is unsafe"`, where the parser makes the speech the root."""
    ahead = verb.dep_ == "ccomp" and verb < verb.head and is_full_clause(verb)
    return ahead and is_set_off(verb, ":") and is_quoted(verb) and not is_reporting(verb.head)


def source_of(report: Token) -> Token | None:
    if report.lower_ == "according":
        return next((word for word in report.subtree if word.dep_ == "pobj"), None)
    return subject_of(report)


def _names_source(report: Token) -> bool:
    source = source_of(report)
    if source is None or is_personal(source) or source.lower_ == "it" or source.tag_[0] == "W":
        return False
    # The parser may take each part of "e-mail" for a subject, and a whole clause for an insertion.
    if len(children(report, *SUBJECTS)) > 1 or (report.dep_ == "parataxis" and report.conjuncts):
        return False
    return report.lower_ == "according" or (_is_fact(report) and not children(report, "auxpass"))


def _has_referent(verb: Token) -> bool:
    subject = subject_of(verb)
    return subject is not None and subject.dep_ != "expl" and not _is_negative(subject)


def _is_negative(head: Token) -> bool:
    return any(word.norm_ in _NEGATIVE for word in (head, *head.lefts))


def _is_participle(verb: Token) -> bool:
    """One that a finite verb can replace. "Built in 1920" has a time, and "used for fuel" none."""
    compound = "-" in verb.doc[max(0, verb.i - 1) : verb.i + 1].text or children(verb, "neg")
    lemma = verb.lemma_.lower()
    # "Taking the keys" after its clause is a deed, but "taking this into account" is none.
    deed = lemma in ("allow", "give", "provide", "take") and verb.tag_ == "VBG" and verb > verb.head
    deed &= bool(children(verb, "dobj")) and not any(word.lower_ == "into" for word in verb.rights)
    deed |= lemma == "say" and bool(children(verb, "ccomp"))
    comments = not (deed or _COMMENTING.isdisjoint((lemma, verb.lower_)))
    # Each of several verbs needs its own object: not so in "buying and selling shares".
    alike = all(v.tag_ == "VBG" and children(v, "dobj", "prep") for v in (verb, *verb.conjuncts))
    joined = alike and all(c.lower_ == "and" for c in children(first_conjunct(verb), "cc"))
    if compound or comments or (verb.conjuncts and not joined) or not verb.n_rights:
        return False
    tag = verb_group(verb)[0].tag_
    dated = is_past(verb) or any(w.shape_ == "dddd" or w.dep_ == "agent" for w in verb.subtree)
    return (tag == "VBG" and lemma != verb.lower_) or (tag == "VBN" and dated)


def _is_comment(verb: Token) -> bool:
    """Such as "as we expected", whose object is the other clause."""
    complete = children(verb, "dobj", "attr", "acomp")
    moves = is_past(verb) and children(verb, "prep", "prt") and not children(verb, "auxpass")
    tells = verb.lemma_ in _REPORTING | _KNOWING | {"do", "put", "turn"}
    return opening_words(verb) == "as" and (tells or _is_modal(verb) or not (complete or moves))


def _is_elided(verb: Token) -> bool:
    """Such as "but he didn't", "so did she" and "as I wanted to"."""
    rest = [c for c in verb.rights if is_word(c) and c.dep_ not in ("neg", "advmod", *SUBJECTS)]
    return rest[-1].tag_ == "TO" if rest else verb.lemma_ in ("be", "do", "have")


def _remoteness(verb: Token) -> tuple[int, bool, int]:
    return depth(verb), not is_finite(first_conjunct(verb)), sum(1 for _ in verb.ancestors)
