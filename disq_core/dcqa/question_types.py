"""A question's type, by a user's classifier or by the first built-in rule that fits its parse.

The ten types are Cao and Wang's (2021). The rules follow their definitions, and were fitted to no
labelled questions.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from disq_core import english
from disq_core.english import word_set

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

PUBLISHED = {
    "verification": (4.0, 7.9, 15.5),
    "disjunctive": (0.1, 1.0, 1.3),
    "concept": (31.3, 32.5, 23.3),
    "extent": (7.7, 5.7, 4.9),
    "example": (13.7, 6.9, 15.0),
    "comparison": (0.6, 0.5, 0.8),
    "cause": (14.1, 31.8, 13.8),
    "consequence": (4.2, 0.6, 1.5),
    "procedural": (14.3, 10.8, 14.7),
    "judgmental": (9.9, 2.4, 9.2),
}
"""Table 2 of Ko et al. (2022), in percent, for each of `PUBLISHED_CORPORA`."""
PUBLISHED_CORPORA = ("INQUISITIVE", "DCQA", "TED-Q")
TYPES = tuple(PUBLISHED)

_known: dict[str | None, dict[str, str]] = defaultdict(dict)


def question_types(questions: Sequence[str], classifier: str | None = None) -> list[str]:
    """`classifier` is a Hugging Face id or a folder. A process classifies each question once."""
    known = _known[classifier]
    new = [text for text in dict.fromkeys(questions) if text not in known]
    if new and classifier:
        from disq_core.models.families.classifiers import TextClassifier

        known.update(zip(new, TextClassifier(classifier, TYPES).classify(new), strict=True))
    elif new:
        parses = english.pipeline().pipe(new, disable=["ner"], batch_size=256)
        known.update(zip(new, map(type_by_rules, parses), strict=True))
    return [known[text] for text in questions]


def classified_by(classifier: str | None) -> str:
    by = f"the classifier {classifier}" if classifier else "rules over spaCy's parse"
    return f"Question types are automatic, from {by}."


_WH = {"what", "which", "who", "whom", "whose", "where", "when", "why", "how"}
# A clause with one of these roles is not what the question asks.
_EMBEDDED = {"relcl", "advcl", "ccomp", "acl", "pcomp"}


_AUXILIARIES = word_set("be do have can could will would shall should may might must")
_CAUSE_NOUNS = word_set(
    "reason cause purpose motive motivation explanation rationale goal aim point justification"
)
_CAUSE_VERBS = word_set(
    "cause lead prompt motivate spark trigger provoke drive make inspire explain account"
)
_EFFECT_NOUNS = word_set(
    "result consequence effect impact outcome implication aftermath repercussion fallout "
    "ramification"
)
_EFFECT_VERBS = word_set("affect impact influence")
_EXAMPLE_NOUNS = word_set("example instance kind type sort")
_EXTENT_NOUNS = word_set(
    "extent percentage percent proportion amount number size rate cost price degree"
)
_METHOD_NOUNS = word_set("step method way process procedure strategy measure plan")
_COMPARING = word_set(
    "compare comparison differ difference different similar similarity contrast versus"
)
_OPINION_NOUNS = word_set("opinion view stance attitude feeling thought")
_OPINION_VERBS = word_set("think feel believe")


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
