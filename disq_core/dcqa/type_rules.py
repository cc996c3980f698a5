"""A question's type by rules over its parse. The first rule that fits decides.

The ten types are Cao and Wang's (2021). The rules follow their definitions, and were fitted to no
labelled questions.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_WH = {"what", "which", "who", "whom", "whose", "where", "when", "why", "how"}
# A clause with one of these roles is not what the question asks.
_EMBEDDED = {"relcl", "advcl", "ccomp", "acl", "pcomp"}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_AUXILIARIES = _words("be do have can could will would shall should may might must")
_CAUSE_NOUNS = _words(
    "reason cause purpose motive motivation explanation rationale goal aim point justification"
)
_CAUSE_VERBS = _words(
    "cause lead prompt motivate spark trigger provoke drive make inspire explain account"
)
_EFFECT_NOUNS = _words(
    "result consequence effect impact outcome implication aftermath repercussion fallout "
    "ramification"
)
_EFFECT_VERBS = _words("affect impact influence")
_EXAMPLE_NOUNS = _words("example instance kind type sort")
_EXTENT_NOUNS = _words(
    "extent percentage percent proportion amount number size rate cost price degree"
)
_METHOD_NOUNS = _words("step method way process procedure strategy measure plan")
_COMPARING = _words(
    "compare comparison differ difference different similar similarity contrast versus"
)
_OPINION_NOUNS = _words("opinion view stance attitude feeling thought")
_OPINION_VERBS = _words("think feel believe")


class _Question:
    """The question word, the noun that is asked for, and the verb that governs them."""

    def __init__(self, doc: "Doc") -> None:
        sentences = list(doc.sents)
        asking = next((s for s in sentences if "?" in s.text), sentences[-1])
        # The parser sometimes cuts a question in two; a true sentence ends in punctuation.
        start = next((t.i + 1 for t in reversed(doc[: asking.start]) if t.text in ".!"), 0)
        self.tokens = [t for t in doc[start : asking.end] if not (t.is_punct or t.is_space)]
        self.text = " ".join(token.lower_ for token in self.tokens)
        self.lemmas = {token.lemma_.lower() for token in self.tokens}
        self.opener = self._opener(doc)
        self.wh = (
            self.opener.lower_ if self.opener is not None and self.opener.lower_ in _WH else ""
        )
        after = [t for t in self.tokens if self.opener is not None and t.i > self.opener.i]
        self.next = after[0] if after else None
        verb = next(
            (t for t in after if t.pos_ == "VERB" and t.dep_ not in ("amod", "relcl", "acl")), None
        )
        self.verb = verb.lemma_.lower() if verb is not None else ""
        self.wh_is_subject = verb is not None and all(
            t.pos_ in ("AUX", "ADV") for t in after if t.i < verb.i
        )
        phrase: list[Token] = []
        for token in after:
            if (token.pos_ in ("ADP", "SCONJ") and phrase) or (
                token.pos_ == "VERB" and token.dep_ != "amod"
            ):
                break
            if token.pos_ == "AUX" and (phrase or token.lemma_ != "be"):
                break
            if token.pos_ != "AUX":
                phrase.append(token)
        self.asked = {t.lemma_.lower() for t in phrase} if self.wh in ("what", "which") else set()

    def _opener(self, doc: "Doc") -> "Token | None":
        """The first question word or auxiliary that starts a clause, else one inside it."""
        starts = [t for t in self.tokens if t.i == self.tokens[0].i or doc[t.i - 1].text in ",;:"]
        starts += [t for t in self.tokens[1:2] if self.tokens[0].pos_ in ("ADP", "ADV", "CCONJ")]
        opening = [t for t in starts if t.lower_ in _WH or t.lemma_.lower() in _AUXILIARIES]
        # "When it closed, who paid?" asks who.
        main = [t for t in opening if not (t.lower_ == "when" and t.head.dep_ in _EMBEDDED)]
        inside = [t for t in self.tokens if t.lower_ in _WH and t.head.dep_ not in _EMBEDDED]
        return next(iter(sorted(main, key=lambda t: t.i) or opening or inside), None)

    def has(self, pattern: str) -> bool:
        return re.search(rf"\b(?:{pattern})\b", self.text) is not None


RULES: tuple[tuple[str, Callable[[_Question], object]], ...] = (
    # Asks what you think, or what should be.
    (
        "judgmental",
        lambda q: (
            q.has("do you (?:think|feel|believe)|your (?:opinion|view)")
            or (q.has("should") and q.wh != "why")
        ),
    ),
    # Offers a choice with “or”.
    ("disjunctive", lambda q: not q.wh and q.has("or") and not q.has("or not")),
    # Has no question word.
    ("verification", lambda q: not q.wh),
    # Why, how come, what caused, what reason.
    (
        "cause",
        lambda q: (
            q.wh == "why"
            or q.has("how come")
            or q.asked & _CAUSE_NOUNS
            or (q.wh == "what" and q.wh_is_subject and q.verb in _CAUSE_VERBS)
        ),
    ),
    # Asks how things compare or differ.
    ("comparison", lambda q: q.asked & _COMPARING or (q.wh == "how" and q.lemmas & _COMPARING)),
    # What result, what happens if, how it affects.
    (
        "consequence",
        lambda q: (
            q.asked & _EFFECT_NOUNS
            or q.has("happen(?:s|ed)? (?:if|as a result|because)|(?:will|would|could) happen")
            or (q.wh == "how" and q.verb in _EFFECT_VERBS)
        ),
    ),
    # How much, how long, what percentage.
    (
        "extent",
        lambda q: (
            q.asked & _EXTENT_NOUNS
            or (
                q.wh == "how"
                and q.next is not None
                and q.next.pos_ in ("ADJ", "ADV")
                and q.next.lower_ not in ("else", "exactly")
            )
        ),
    ),
    # Asks for someone's opinion.
    (
        "judgmental",
        lambda q: (
            q.asked & _OPINION_NOUNS or (q.wh in ("what", "how") and q.verb in _OPINION_VERBS)
        ),
    ),
    # What kind, what are some, what else, which ones.
    (
        "example",
        lambda q: (
            q.asked & (_EXAMPLE_NOUNS | {"some", "other", "another"})
            or q.has("(?:what|who|where) else")
            or (q.wh in ("what", "which") and q.next is not None and q.next.tag_ == "NNS")
        ),
    ),
    # How, what steps, what is done about it.
    (
        "procedural",
        lambda q: (
            q.wh == "how"
            or q.asked & _METHOD_NOUNS
            or q.has("(?:be|being) done|do(?:ing)? (?:about|to)")
        ),
    ),
    # Any other what, who, where or when.
    ("concept", lambda q: True),
)


def type_by_rules(doc: "Doc") -> str:
    question = _Question(doc)
    return next(name for name, fits in RULES if fits(question))
