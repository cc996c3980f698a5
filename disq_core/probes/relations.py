"""The relations of both probes, with their wording. `(a, r, b)` reads "b is the r of a"."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from disq_core.errors import DisqError
from disq_core.events.phrasing import FORMS, Form


@dataclass(frozen=True, kw_only=True)
class Relation:
    """`senses` are the PDTB-3 senses whose gold relation, from sentence 1 to 2, is this one.

    In `questions`, {event} stands for "they left" and {inverted} for "did they leave"; a form
    that is left out is asked as the one before it. Each of `phrases` completes "b is … a": the
    first is the true/false probe's wording, and the others are its paraphrases. `connectives` are
    the words that a masked model may put in "a. ___, b". `meaning` is for people alone.
    """

    name: str
    meaning: str
    converse: str
    phrases: tuple[str, str, str]
    rules_out: tuple[str, ...] = ()
    senses: tuple[str, ...]
    questions: Mapping[Form, str] = field(hash=False)
    connectives: str

    @cached_property
    def incompatible(self) -> set[str]:
        """Those that it `rules_out`, and its converse unless it is its own."""
        return {*self.rules_out, self.converse} - {self.name}

    def question(self, form: Form) -> str:
        return next(
            self.questions[f] for f in FORMS[FORMS.index(form) :: -1] if f in self.questions
        )


RELATIONS = {
    relation.name: relation
    for relation in (
        Relation(
            name="reason",
            meaning="is the reason for",
            converse="result",
            phrases=("the reason for", "the cause of", "the explanation for"),
            senses=("Contingency.Cause.Reason",),
            questions={
                "past": "Why {inverted}?",
                "quoted": "What is the reason for “{event}”?",
            },
            connectives="Because Since",
        ),
        Relation(
            name="result",
            meaning="is a result of",
            converse="reason",
            phrases=("the result of", "a consequence of", "caused by"),
            senses=("Contingency.Cause.Result",),
            questions={
                "past": "What happened because {event}?",
                "present": "What happens because {event}?",
                "quoted": "What is the result of “{event}”?",
            },
            connectives="So Therefore Thus Consequently Hence Accordingly",
        ),
        Relation(
            name="before",
            meaning="happens before",
            converse="after",
            phrases=("something that happens before", "earlier than", "prior to"),
            rules_out=("during",),
            senses=("Temporal.Asynchronous.Succession",),
            questions={
                "past": "What happened before {event}?",
                "present": "What happens before {event}?",
                "modal": "What happens before “{event}”?",
            },
            connectives="Previously Earlier Before Initially Originally",
        ),
        Relation(
            name="after",
            meaning="happens after",
            converse="before",
            phrases=("something that happens after", "later than", "subsequent to"),
            rules_out=("during",),
            senses=("Temporal.Asynchronous.Precedence",),
            questions={
                "past": "What happened after {event}?",
                "present": "What happens after {event}?",
                "modal": "What happens after “{event}”?",
            },
            connectives="Then Later Afterwards Next Eventually Soon",
        ),
        Relation(
            name="during",
            meaning="happens at the same time as",
            converse="during",
            phrases=(
                "something that happens at the same time as",
                "simultaneous with",
                "going on during",
            ),
            rules_out=(
                "before",
                "after",
            ),
            senses=("Temporal.Synchronous",),
            questions={
                "past": "What was going on when {event}?",
                "present": "What is going on while {event}?",
                "modal": "What happens at the same time as “{event}”?",
            },
            connectives="Meanwhile",
        ),
        Relation(
            name="contrast",
            meaning="contrasts with",
            converse="contrast",
            phrases=("in contrast with", "set against", "pointedly different from"),
            rules_out=("similar",),
            senses=("Comparison.Contrast",),
            questions={
                "past": "What contrasts with the fact that {event}?",
                "quoted": "What contrasts with “{event}”?",
            },
            connectives="Conversely Whereas",
        ),
        Relation(
            name="similar",
            meaning="is similar to",
            converse="similar",
            phrases=("similar to", "much the same as", "equivalent to"),
            rules_out=("contrast",),
            senses=("Comparison.Similarity", "Expansion.Equivalence"),
            questions={
                "past": "What is similar to the fact that {event}?",
                "quoted": "What is similar to “{event}”?",
            },
            connectives="Similarly Likewise Essentially",
        ),
        Relation(
            name="example",
            meaning="is an example of",
            converse="general",
            phrases=("an example of", "an instance of", "an illustration of"),
            senses=("Expansion.Instantiation.Arg2-as-instance",),
            questions={
                "past": "What is an example of how {event}?",
                "quoted": "What is an example of “{event}”?",
            },
            connectives="Example Notably",
        ),
        Relation(
            name="general",
            meaning="is the general case of",
            converse="example",
            phrases=("exemplified by", "a generalisation of", "illustrated by"),
            senses=("Expansion.Instantiation.Arg1-as-instance",),
            questions={
                "past": "What is it an example of when {event}?",
                "modal": "What is “{event}” an example of?",
            },
            connectives="Generally Typically",
        ),
        Relation(
            name="denial",
            meaning="is surprising, given",
            converse="denied",
            phrases=("a denial of what one expects from", "unexpected given", "true in spite of"),
            senses=("Comparison.Concession.Arg2-as-denier",),
            questions={
                "past": "What happened even though {event}?",
                "present": "What is true even though {event}?",
                "quoted": "What is true in spite of “{event}”?",
            },
            connectives="However Nevertheless Nonetheless Still Yet But",
        ),
        Relation(
            name="denied",
            meaning="is a reason not to expect",
            converse="denial",
            phrases=(
                "the source of an expectation that is denied by",
                "a reason not to expect",
                "a fact that fails to prevent",
            ),
            senses=("Comparison.Concession.Arg1-as-denier",),
            questions={
                "past": "What makes it surprising that {event}?",
                "quoted": "What makes “{event}” surprising?",
            },
            connectives="Although Granted Though",
        ),
        Relation(
            name="detail",
            meaning="gives details of",
            converse="summary",
            phrases=(
                "a more detailed account of",
                "an elaboration of",
                "a more specific version of",
            ),
            senses=("Expansion.Level-of-detail.Arg2-as-detail",),
            questions={
                "past": "How exactly {inverted}?",
                "quoted": "What are the details of “{event}”?",
            },
            connectives="Specifically Indeed Particularly Actually",
        ),
        Relation(
            name="summary",
            meaning="sums up",
            converse="detail",
            phrases=("described in more detail by", "elaborated by", "a less specific version of"),
            senses=("Expansion.Level-of-detail.Arg1-as-detail",),
            questions={
                "past": "What is the main point of saying that {event}?",
                "quoted": "What is the main point of “{event}”?",
            },
            connectives="Basically Overall Ultimately",
        ),
        Relation(
            name="alternative",
            meaning="holds instead of",
            converse="replaced",
            phrases=("an alternative to", "a substitute for", "chosen instead of"),
            senses=("Expansion.Substitution.Arg2-as-subst",),
            questions={
                "past": "Given that {event}, what happened instead?",
                "present": "Given that {event}, what is true instead?",
                "quoted": "What is an alternative to “{event}”?",
            },
            connectives="Instead Rather",
        ),
        Relation(
            name="replaced",
            meaning="is set aside in favour of",
            converse="alternative",
            phrases=("replaced by the alternative", "substituted by", "set aside in favour of"),
            senses=("Expansion.Substitution.Arg1-as-subst",),
            questions={
                "past": "Instead of what {inverted}?",
                "quoted": "What is “{event}” an alternative to?",
            },
            connectives="Otherwise",
        ),
        Relation(
            name="same-situation",
            meaning="says more on the topic of",
            converse="same-situation",
            phrases=(
                "part of the same situation as",
                "about the same circumstances as",
                "a contribution to the same topic as",
            ),
            senses=("Expansion.Conjunction",),
            questions={
                "past": "What else happened, besides the fact that {event}?",
                "present": "What else is true, besides the fact that {event}?",
                "quoted": "What else goes with “{event}”?",
            },
            connectives="Also And Moreover Furthermore Additionally Besides",
        ),
    )
}
PLACES = {name: place for place, name in enumerate(RELATIONS)}
"""In a model's ratings and in stored tallies."""
NONE = "none"
"""In a reading, the two sentences are unrelated. In a cell, no relation links its two events."""
LINKING = tuple(name for name in RELATIONS if name != "same-situation")
"""Any two clauses satisfy the open question of same-situation, so its answer is no link."""
_USUAL_SENSES = {
    sense.rpartition(".")[0]: relation.name
    for relation in RELATIONS.values()
    for sense in relation.senses
    if ".Arg2-as-" in sense
}


def explained(name: str, first: str = "sentence 1", second: str = "sentence 2") -> str:
    """What a relation says of the two, or nothing for a name that is no relation's."""
    return f"{second} {RELATIONS[name].meaning} {first}" if name in RELATIONS else ""


def gold_relation(sense: str | None) -> str | None:
    """The relation from sentence 1 to sentence 2 that a sense stands for, if it has one."""
    return next((r.name for r in RELATIONS.values() if sense in r.senses), None)


def voted_relation(sense: str) -> str | None:
    """As `gold_relation`; +Belief and +SpeechAct aside, and level 2 in its usual direction."""
    plain = sense.replace("+Belief", "").replace("+SpeechAct", "")
    return gold_relation(plain) or _USUAL_SENSES.get(plain)


def is_undirected(sense: str) -> bool:
    """Whether it could mean several relations, as Contingency.Cause does."""
    wider = sense.partition("+")[0] + "."
    within = (claimed for relation in RELATIONS.values() for claimed in relation.senses)
    return not voted_relation(sense) and any(name.startswith(wider) for name in within)


def chosen_relations(names: str | Iterable[str]) -> list[str]:
    """In the table's order, from "all" or from names, with or without commas between them."""
    given = ",".join([names] if isinstance(names, str) else names).replace(",", " ").lower().split()
    if unknown := [name for name in given if name not in (*RELATIONS, "all")]:
        raise DisqError(f"{unknown[0]!r} is not a relation. Use all, or {', '.join(RELATIONS)}.")
    return [name for name in RELATIONS if name in given or "all" in given]
