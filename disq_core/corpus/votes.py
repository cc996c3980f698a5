"""How many people chose each sense for a pair. The votes are kept in the pair's `meta`."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from disq_core.corpus.pair import Pair
from disq_core.corpus.senses import SENSES, full_sense
from disq_core.errors import DisqError
from disq_core.files.cells import display
from disq_core.files.headers import recognise

_HEADERS = {"votes": ("votes",), "shares": ("majoritysoftlabel",), "voters": ("observations",)}
# In a cell: JSON, a dict as pandas writes it, or DiscoGeM's "reason:0.4; result:0.6".
_ENTRY = re.compile(r"""(?:^|[{;,])\s*["']?([^{:;,"']{1,80})["']?\s*:\s*["']?([^;,}"']*)""")
_MOST_VOTES = 1_000_000


def read_votes(meta: Mapping[str, Any]) -> dict[str, int]:
    """Empty where there are none. A column that names no PDTB-3 sense is the user's own."""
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
