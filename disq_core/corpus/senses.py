"""The PDTB-3 sense hierarchy (Webber et al. 2019), and the names that its senses go by."""

from collections import defaultdict

from disq_core.files.headers import header_key

# Each sense beside the one that it becomes when its arguments change places.
_CONVERSES = (
    ("Temporal.Asynchronous", "Precedence", "Succession"),
    ("Contingency.Cause", "Reason", "Result"),
    ("Contingency.Cause+Belief", "Reason+Belief", "Result+Belief"),
    ("Contingency.Cause+SpeechAct", "Reason+SpeechAct", "Result+SpeechAct"),
    ("Contingency.Condition", "Arg1-as-cond", "Arg2-as-cond"),
    ("Contingency.Negative-condition", "Arg1-as-negCond", "Arg2-as-negCond"),
    ("Contingency.Purpose", "Arg1-as-goal", "Arg2-as-goal"),
    ("Comparison.Concession", "Arg1-as-denier", "Arg2-as-denier"),
    ("Comparison.Concession+SpeechAct", "Arg1-as-denier+SpeechAct", "Arg2-as-denier+SpeechAct"),
    ("Expansion.Exception", "Arg1-as-excpt", "Arg2-as-excpt"),
    ("Expansion.Instantiation", "Arg1-as-instance", "Arg2-as-instance"),
    ("Expansion.Level-of-detail", "Arg1-as-detail", "Arg2-as-detail"),
    ("Expansion.Manner", "Arg1-as-manner", "Arg2-as-manner"),
    ("Expansion.Substitution", "Arg1-as-subst", "Arg2-as-subst"),
)
_TURNED = {
    f"{parent}.{sense}": f"{parent}.{other}"
    for parent, first, second in _CONVERSES
    for sense, other in ((first, second), (second, first))
} | {"Contingency.Cause.NegResult": "Contingency.Cause"}  # It has no converse.

_SYMMETRIC = (
    "Temporal.Synchronous",
    "Contingency.Condition+SpeechAct",
    "Contingency.Negative-condition+SpeechAct",
    "Comparison.Contrast",
    "Comparison.Similarity",
    "Expansion.Conjunction",
    "Expansion.Disjunction",
    "Expansion.Equivalence",
)
UNSENSED = ("EntRel", "NoRel", "Hypophora")
"""Types of relation that PDTB gives no sense. They are stored in the sense's place."""

COARSE = frozenset(
    {"Temporal", "Contingency", "Comparison", "Expansion"} | {row[0] for row in _CONVERSES}
)
"""Senses of level 1 or 2 that do not say which way the relation runs."""

SENSES = frozenset({*_TURNED, *_SYMMETRIC, *UNSENSED, *COARSE})

# PDTB-2's names, and spellings found in converted corpora.
_OTHER_NAMES = {
    "Temporal.Synchrony": "Temporal.Synchronous",
    "Contingency.Pragmatic cause": "Contingency.Cause+Belief",
    "Contingency.Pragmatic cause.Justification": "Contingency.Cause+Belief.Reason+Belief",
    "Contingency.Pragmatic condition": "Contingency.Condition+SpeechAct",
    "Contingency.Negative-cause.NegResult": "Contingency.Cause.NegResult",
    "Comparison.Contrast.Juxtaposition": "Comparison.Contrast",
    "Comparison.Contrast.Opposition": "Comparison.Contrast",
    "Comparison.Concession.Expectation": "Comparison.Concession.Arg1-as-denier",
    "Comparison.Concession.Contra-expectation": "Comparison.Concession.Arg2-as-denier",
    "Comparison.Pragmatic concession": "Comparison.Concession+SpeechAct",
    "Expansion.Restatement": "Expansion.Level-of-detail",
    "Expansion.Restatement.Specification": "Expansion.Level-of-detail.Arg2-as-detail",
    "Expansion.Restatement.Generalization": "Expansion.Level-of-detail.Arg1-as-detail",
    "Expansion.Restatement.Equivalence": "Expansion.Equivalence",
    "Expansion.Alternative.Conjunctive": "Expansion.Disjunction",
    "Expansion.Alternative.Disjunctive": "Expansion.Disjunction",
    "Expansion.Alternative.Chosen alternative": "Expansion.Substitution.Arg2-as-subst",
    "Expansion.Exception.Arg1-as-except": "Expansion.Exception.Arg1-as-excpt",
    "Expansion.Exception.Arg2-as-except": "Expansion.Exception.Arg2-as-excpt",
    "Expansion.List": "Expansion.Conjunction",
} | {
    f"Contingency.Condition.{kind}": "Contingency.Condition.Arg2-as-cond"
    for kind in (
        "Hypothetical",
        "General",
        "Factual present",
        "Factual past",
        "Unreal present",
        "Unreal past",
    )
}
# On their own these are more likely a user's labels than PDTB-2's.
_EVERYDAY_WORDS = {"general", "list", "expectation", "hypothetical"}


def full_sense(label: str) -> str | None:
    """The full PDTB-3 name for a label in any case or short form; any other label as it is."""
    return _BY_KEY.get(header_key(label), label.strip() or None)


def turned(sense: str | None) -> str | None:
    """The sense that says the same once Arg1 and Arg2 have changed places."""
    return _TURNED.get(sense, sense) if sense else None


def _unambiguous_names() -> dict[str, str]:
    meanings = defaultdict(set)
    for name, sense in ({sense: sense for sense in SENSES} | _OTHER_NAMES).items():
        levels = name.split(".")
        plain = [level.partition("+")[0] for level in levels[:-1]] + levels[-1:]
        for form in (levels, levels[1:], levels[-1:], levels[:1] + levels[-1:], plain, plain[1:]):
            meanings[header_key("".join(form))].add(sense)
    return {
        key: next(iter(senses))
        for key, senses in meanings.items()
        if key and len(senses) == 1 and key not in _EVERYDAY_WORDS
    }


_BY_KEY = _unambiguous_names()
