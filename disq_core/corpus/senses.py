"""The PDTB-3 sense hierarchy (Webber et al. 2019), its senses' names, and people's votes."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.headers import header_key, recognise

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


_HEADERS = {"votes": ("votes",), "shares": ("majoritysoftlabel",), "voters": ("observations",)}
# In a cell: JSON, a dict as pandas writes it, or DiscoGeM's "reason:0.4; result:0.6".
_ENTRY = re.compile(r"""(?:^|[{;,])\s*["']?([^{:;,"']{1,80})["']?\s*:\s*["']?([^;,}"']*)""")
_MOST_VOTES = 1_000_000


def read_votes(meta: Mapping[str, Any]) -> dict[str, int]:
    """How many people chose each sense. A column that names no PDTB-3 sense is the user's own."""
    cells = {field: meta[header] for field, header in recognise(list(meta), _HEADERS).items()}
    stated, voters = cells.get("votes"), None
    if not stated and {"shares", "voters"} <= cells.keys():
        stated, voters = cells["shares"], cells["voters"]
    entries = _ENTRY.findall(stated) if isinstance(stated, str) else []
    entries += stated.items() if isinstance(stated, Mapping) else []
    named = [(full_sense(str(label)) or "", amount) for label, amount in entries]
    if SENSES.isdisjoint(sense for sense, _ in named):
        return {}
    votes: Counter[str] = Counter()
    for sense, amount in named:
        count = _number(amount, f"the votes for {sense}")
        if voters is not None:
            count = round(count * _number(voters, "observations"))
        if count != int(count):
            raise DisqError(f"the votes for {sense} must count people, and {count} is not whole")
        votes[sense] += int(count)
    return dict(+votes)


def _number(value: Any, what: str) -> float:
    text = display(value).strip()
    if text in ("", "null", "None"):
        return 0
    if not re.fullmatch(r"\d+(\.\d*)?", text) or float(text) > _MOST_VOTES:
        raise DisqError(f"{what} must be a number from 0 to {_MOST_VOTES:,}, not {text[:40]!r}")
    return float(text)


def people_votes(pair: Pair) -> dict[str, int]:
    """An import refuses faulty votes, so any that are stored are a column of the user's own."""
    try:
        return read_votes(pair.meta)
    except DisqError:
        return {}


def votes_or_gold(pair: Pair) -> dict[str, int]:
    """Where nobody voted, a PDTB-3 sense is one vote."""
    return people_votes(pair) or ({pair.sense: 1} if pair.sense in SENSES else {})
