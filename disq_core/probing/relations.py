"""The relations of the open probe. `(a, r, b)` reads "b is the r of a"."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`senses` are the PDTB-3 senses whose gold relation, from sentence 1 to 2, is this one."""

    name: str
    meaning: str
    converse: str
    incompatible: frozenset[str]
    senses: tuple[str, ...] = ()


def _r(name: str, meaning: str, converse: str, incompatible: str, *senses: str) -> Relation:
    return Relation(
        name=name,
        meaning=meaning,
        converse=converse,
        incompatible=frozenset(incompatible.split()),
        senses=senses,
    )


RELATIONS = {
    relation.name: relation
    for relation in (
        _r("reason", "why it is so", "result", "result", "Contingency.Cause.Reason"),
        _r("result", "what it leads to", "reason", "reason", "Contingency.Cause.Result"),
        _r(
            "before",
            "what happened before it",
            "after",
            "after during",
            "Temporal.Asynchronous.Succession",
        ),
        _r(
            "after",
            "what happened after it",
            "before",
            "before during",
            "Temporal.Asynchronous.Precedence",
        ),
        _r(
            "during",
            "what happened at the same time",
            "during",
            "before after",
            "Temporal.Synchronous",
        ),
        _r("contrast", "what differs from it", "contrast", "similar", "Comparison.Contrast"),
        _r(
            "similar",
            "what is like it",
            "similar",
            "contrast",
            "Comparison.Similarity",
            "Expansion.Equivalence",
        ),
        _r(
            "example",
            "an example of it",
            "general",
            "general",
            "Expansion.Instantiation.Arg2-as-instance",
        ),
        _r(
            "general",
            "what it is an example of",
            "example",
            "example",
            "Expansion.Instantiation.Arg1-as-instance",
        ),
    )
}


def gold_relation(sense: str | None) -> str | None:
    """The relation from sentence 1 to sentence 2 that a sense stands for, if it has one."""
    return next((r.name for r in RELATIONS.values() if sense in r.senses), None)
