"""The relations of the open probe, with their wording. `(a, r, b)` reads "b is the r of a"."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

Form = Literal["past", "present", "modal", "quoted"]
"""A statement by its verb ("left", "leaves", "may leave"), or any other text, to be quoted."""

FORMS: tuple[Form, ...] = get_args(Form)


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`senses` are the PDTB-3 senses whose gold relation, from sentence 1 to 2, is this one.

    In `questions`, {event} stands for "they left" and {inverted} for "did they leave".
    """

    name: str
    meaning: str
    converse: str
    incompatible: frozenset[str]
    senses: tuple[str, ...]
    questions: Mapping[Form, str] = field(hash=False)


RELATIONS = {
    relation.name: relation
    for relation in (
        Relation(
            name="reason",
            meaning="why it is so",
            converse="result",
            incompatible=frozenset({"result"}),
            senses=("Contingency.Cause.Reason",),
            questions={
                "past": "Why {inverted}?",
                "present": "Why {inverted}?",
                "modal": "Why {inverted}?",
                "quoted": "What is the reason for “{event}”?",
            },
        ),
        Relation(
            name="result",
            meaning="what it leads to",
            converse="reason",
            incompatible=frozenset({"reason"}),
            senses=("Contingency.Cause.Result",),
            questions={
                "past": "What changed because {event}?",
                "present": "What changes because {event}?",
                "modal": "What changes because {event}?",
                "quoted": "What changes because of “{event}”?",
            },
        ),
        Relation(
            name="before",
            meaning="what happened before it",
            converse="after",
            incompatible=frozenset({"after", "during"}),
            senses=("Temporal.Asynchronous.Succession",),
            questions={
                "past": "What happened first, before {event}?",
                "present": "What happens first, before {event}?",
                "modal": "What happens before “{event}”?",
                "quoted": "What happens before “{event}”?",
            },
        ),
        Relation(
            name="after",
            meaning="what happened after it",
            converse="before",
            incompatible=frozenset({"before", "during"}),
            senses=("Temporal.Asynchronous.Precedence",),
            questions={
                "past": "What happened later, after {event}?",
                "present": "What happens later, after {event}?",
                "modal": "What happens after “{event}”?",
                "quoted": "What happens after “{event}”?",
            },
        ),
        Relation(
            name="during",
            meaning="what happened at the same time",
            converse="during",
            incompatible=frozenset({"before", "after"}),
            senses=("Temporal.Synchronous",),
            questions={
                "past": "What happened while {event}?",
                "present": "What happens while {event}?",
                "modal": "What happens at the same time as “{event}”?",
                "quoted": "What happens at the same time as “{event}”?",
            },
        ),
        Relation(
            name="contrast",
            meaning="what differs from it",
            converse="contrast",
            incompatible=frozenset({"similar"}),
            senses=("Comparison.Contrast",),
            questions={
                "past": "What contrasts with the fact that {event}?",
                "present": "What contrasts with the fact that {event}?",
                "modal": "What contrasts with the fact that {event}?",
                "quoted": "What contrasts with “{event}”?",
            },
        ),
        Relation(
            name="similar",
            meaning="what is like it",
            converse="similar",
            incompatible=frozenset({"contrast"}),
            senses=("Comparison.Similarity", "Expansion.Equivalence"),
            questions={
                "past": "What is similar to the fact that {event}?",
                "present": "What is similar to the fact that {event}?",
                "modal": "What is similar to the fact that {event}?",
                "quoted": "What is similar to “{event}”?",
            },
        ),
        Relation(
            name="example",
            meaning="an example of it",
            converse="general",
            incompatible=frozenset({"general"}),
            senses=("Expansion.Instantiation.Arg2-as-instance",),
            questions={
                "past": "What is one example showing that {event}?",
                "present": "What is one example showing that {event}?",
                "modal": "What is one example showing that {event}?",
                "quoted": "What is one example of “{event}”?",
            },
        ),
        Relation(
            name="general",
            meaning="what it is an example of",
            converse="example",
            incompatible=frozenset({"example"}),
            senses=("Expansion.Instantiation.Arg1-as-instance",),
            questions={
                "past": "What general rule is illustrated when {event}?",
                "present": "What general rule is illustrated when {event}?",
                "modal": "What general rule is illustrated by “{event}”?",
                "quoted": "What general rule is illustrated by “{event}”?",
            },
        ),
    )
}


def gold_relation(sense: str | None) -> str | None:
    """The relation from sentence 1 to sentence 2 that a sense stands for, if it has one."""
    return next((r.name for r in RELATIONS.values() if sense in r.senses), None)
