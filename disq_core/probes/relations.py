"""The relations of both probes, with their wording. `(a, r, b)` reads "b is the r of a"."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from disq_core.events.phrasing import FORMS, Form


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`senses` are the PDTB-3 senses whose gold relation, from sentence 1 to 2, is this one.

    In `questions`, {event} stands for "they left" and {inverted} for "did they leave"; a form
    that is left out is asked as the one before it. A relation without questions is the true/false
    probe's alone. Each of `phrases` completes "b is … a": the first is that probe's wording, and
    the others are its paraphrases.
    """

    name: str
    meaning: str
    converse: str
    phrases: tuple[str, str, str]
    incompatible: frozenset[str] = frozenset()
    senses: tuple[str, ...] = ()
    questions: Mapping[Form, str] = field(default_factory=dict, hash=False)

    def question(self, form: Form) -> str:
        return next(
            self.questions[f] for f in FORMS[FORMS.index(form) :: -1] if f in self.questions
        )


ALL_RELATIONS = {
    relation.name: relation
    for relation in (
        Relation(
            name="reason",
            meaning="why it is so",
            converse="result",
            phrases=("the reason for", "the cause of", "the explanation for"),
            incompatible=frozenset({"result"}),
            senses=("Contingency.Cause.Reason",),
            questions={
                "past": "Why {inverted}?",
                "quoted": "What is the reason for “{event}”?",
            },
        ),
        Relation(
            name="result",
            meaning="what it leads to",
            converse="reason",
            phrases=("the result of", "a consequence of", "caused by"),
            incompatible=frozenset({"reason"}),
            senses=("Contingency.Cause.Result",),
            questions={
                "past": "What changed because {event}?",
                "present": "What changes because {event}?",
                "quoted": "What changes because of “{event}”?",
            },
        ),
        Relation(
            name="before",
            meaning="what happened before it",
            converse="after",
            phrases=("something that happens before", "earlier than", "prior to"),
            incompatible=frozenset({"after", "during"}),
            senses=("Temporal.Asynchronous.Succession",),
            questions={
                "past": "What happened first, before {event}?",
                "present": "What happens first, before {event}?",
                "modal": "What happens before “{event}”?",
            },
        ),
        Relation(
            name="after",
            meaning="what happened after it",
            converse="before",
            phrases=("something that happens after", "later than", "subsequent to"),
            incompatible=frozenset({"before", "during"}),
            senses=("Temporal.Asynchronous.Precedence",),
            questions={
                "past": "What happened later, after {event}?",
                "present": "What happens later, after {event}?",
                "modal": "What happens after “{event}”?",
            },
        ),
        Relation(
            name="during",
            meaning="what happened at the same time",
            converse="during",
            phrases=(
                "something that happens at the same time as",
                "simultaneous with",
                "going on during",
            ),
            incompatible=frozenset({"before", "after"}),
            senses=("Temporal.Synchronous",),
            questions={
                "past": "What happened while {event}?",
                "present": "What happens while {event}?",
                "modal": "What happens at the same time as “{event}”?",
            },
        ),
        Relation(
            name="contrast",
            meaning="what differs from it",
            converse="contrast",
            phrases=("in contrast with", "set against", "pointedly different from"),
            incompatible=frozenset({"similar"}),
            senses=("Comparison.Contrast",),
            questions={
                "past": "What contrasts with the fact that {event}?",
                "quoted": "What contrasts with “{event}”?",
            },
        ),
        Relation(
            name="similar",
            meaning="what is like it",
            converse="similar",
            phrases=("similar to", "much the same as", "equivalent to"),
            incompatible=frozenset({"contrast"}),
            senses=("Comparison.Similarity", "Expansion.Equivalence"),
            questions={
                "past": "What is similar to the fact that {event}?",
                "quoted": "What is similar to “{event}”?",
            },
        ),
        Relation(
            name="example",
            meaning="an example of it",
            converse="general",
            phrases=("an example of", "an instance of", "an illustration of"),
            incompatible=frozenset({"general"}),
            senses=("Expansion.Instantiation.Arg2-as-instance",),
            questions={
                "past": "What is one example showing that {event}?",
                "quoted": "What is one example of “{event}”?",
            },
        ),
        Relation(
            name="general",
            meaning="what it is an example of",
            converse="example",
            phrases=("exemplified by", "a generalisation of", "illustrated by"),
            incompatible=frozenset({"example"}),
            senses=("Expansion.Instantiation.Arg1-as-instance",),
            questions={
                "past": "What general rule is illustrated when {event}?",
                "modal": "What general rule is illustrated by “{event}”?",
            },
        ),
        Relation(
            name="denial",
            meaning="what goes against the expectation that it raises",
            converse="denied",
            phrases=("a denial of what one expects from", "unexpected given", "true in spite of"),
        ),
        Relation(
            name="denied",
            meaning="what raises an expectation that it goes against",
            converse="denial",
            phrases=(
                "the source of an expectation that is denied by",
                "a reason not to expect",
                "a fact that fails to prevent",
            ),
        ),
        Relation(
            name="detail",
            meaning="what says it in more detail",
            converse="summary",
            phrases=(
                "a more detailed account of",
                "an elaboration of",
                "a more specific version of",
            ),
        ),
        Relation(
            name="summary",
            meaning="what it gives the details of",
            converse="detail",
            phrases=("described in more detail by", "elaborated by", "a less specific version of"),
        ),
        Relation(
            name="alternative",
            meaning="what takes its place",
            converse="replaced",
            phrases=("an alternative to", "a substitute for", "chosen instead of"),
        ),
        Relation(
            name="replaced",
            meaning="what it takes the place of",
            converse="alternative",
            phrases=("replaced by the alternative", "substituted by", "set aside in favour of"),
        ),
        Relation(
            name="same-situation",
            meaning="what belongs to the same situation",
            converse="same-situation",
            phrases=(
                "part of the same situation as",
                "about the same circumstances as",
                "a contribution to the same topic as",
            ),
        ),
    )
}
RELATIONS = {name: relation for name, relation in ALL_RELATIONS.items() if relation.questions}
"""Those that the open probe asks."""


def gold_relation(sense: str | None) -> str | None:
    """The relation from sentence 1 to sentence 2 that a sense stands for, if it has one."""
    return next((r.name for r in RELATIONS.values() if sense in r.senses), None)
