"""The text that a model reads before a claim: the pair, and if wanted what surrounds it."""

import re
from dataclasses import dataclass

from disq_core.corpus.pair import Pair
from disq_core.events.spelling import detokenise
from disq_core.files.headers import header_key
from disq_core.probes.contract import AllPairs
from disq_core.probes.spec import RunSpec
from disq_core.probes.true_false.wording import ClaimWording, fill

_CLOSED = re.compile(r"[.?!…:;,。？！][\"'”’)\] ]*$")


@dataclass(frozen=True, kw_only=True)
class Extras:
    """What a run adds to a pair's passage."""

    connective: str = ""
    before: str = ""
    after: str = ""


def passage(pair: Pair, wording: ClaimWording, extras: Extras) -> str:
    text = fill(
        wording.passage, sentence1=_sentence(pair.sentence1), sentence2=_sentence(pair.sentence2)
    )
    if extras.before or extras.after:
        text = fill(wording.context, passage=text, before=extras.before, after=extras.after).strip()
    if extras.connective:
        text = fill(wording.connective, passage=text, connective=extras.connective)
    return text


def _sentence(text: str) -> str:
    """PDTB's arguments come tokenised and without their full stop, and would run together."""
    text = detokenise(text)
    return text if _CLOSED.search(text) else f"{text}."


class Surroundings:
    """Each pair's connective, and up to `context` sentences on each side of it.

    Those come from the pair's own columns, else from the pairs that share a sentence with it.
    """

    def __init__(self, spec: RunSpec, pairs: AllPairs) -> None:
        self._connective, self._context = spec.connective, spec.context
        self._previous: dict[tuple[str | None, str], str | None] = {}
        self._next: dict[tuple[str | None, str], str | None] = {}
        for pair in pairs() if spec.context else ():
            for steps, here, there in (
                (self._previous, pair.sentence2, pair.sentence1),
                (self._next, pair.sentence1, pair.sentence2),
            ):
                # A sentence with two different neighbours on one side has no known one.
                same = steps.get((pair.doc, here), there) == there
                steps[pair.doc, here] = there if same else None

    def of(self, pair: Pair) -> Extras:
        connective = column(pair, "conn", "connective", "conn1") if self._connective else ""
        if not self._context:
            return Extras(connective=connective)
        before = reversed(self._walk(self._previous, pair, pair.sentence1))
        after = self._walk(self._next, pair, pair.sentence2)
        return Extras(
            connective=connective,
            before=column(pair, "contextbefore", "context") or " ".join(before),
            after=column(pair, "contextafter") or " ".join(after),
        )

    def _walk(
        self, steps: dict[tuple[str | None, str], str | None], pair: Pair, start: str
    ) -> list[str]:
        found = [start]
        while len(found) <= self._context and (step := steps.get((pair.doc, found[-1]))):
            if step in (pair.sentence1, pair.sentence2, *found):
                break
            found.append(step)
        return [_sentence(sentence) for sentence in found[1:]]


def column(pair: Pair, *names: str) -> str:
    """The text in the first of these columns of the pair's file that has any."""
    cells = {header_key(key): cell for key, cell in pair.meta.items() if isinstance(cell, str)}
    return next((text for name in names if (text := cells.get(name, "").strip())), "")
