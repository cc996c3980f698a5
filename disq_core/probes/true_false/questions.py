"""The questions of the true/false probe, and how they are put to a model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from disq_core.corpus.pair import Event, Pair
from disq_core.events.finding import PairEvents
from disq_core.events.spelling import detokenise
from disq_core.models.contract import Claim
from disq_core.probes.relations import RELATIONS
from disq_core.probes.true_false.senses import SENSE_TESTS
from disq_core.probes.true_false.wording import ClaimWording, fill

QUESTIONS = 12
"""For each salient event pair: one targeted, then five counterfactual, each with its converse."""


@dataclass(frozen=True, kw_only=True)
class Question:
    """Whether `target` is the `relation` of `source`. `expected` is None where no one knows.

    A `turned` one is worded from its other end: "a happens before b" for `(a, after, b)`.
    """

    source: Event
    relation: str
    target: Event
    expected: bool | None = None
    turned: bool = False

    def converse(self) -> "Question":
        return Question(
            source=self.target,
            relation=RELATIONS[self.relation].converse,
            target=self.source,
            expected=self.expected,
            turned=self.turned,
        )


def scored_questions(pair: Pair, found: PairEvents) -> list[Question]:
    """None for a pair whose sense the probe leaves out."""
    test = SENSE_TESTS.get(pair.sense or "")
    if test is None:
        return []
    events, questions = {event.id: event for event in found.events}, []
    for first, second in pair.salient or [found.main]:
        for relation in (test.targeted, *test.counterfactual):
            question = Question(
                source=events[first],
                relation=RELATIONS[relation].converse if test.turned else relation,
                target=events[second],
                expected=relation == test.targeted,
                turned=test.turned,
            )
            questions += [question, question.converse()]
    return questions


def matrix_questions(events: Sequence[Event]) -> Iterator[Question]:
    """Every event pair, relation and direction."""
    sides = ([event for event in events if event.side == side] for side in (1, 2))
    for first, second in product(*sides):
        for relation in RELATIONS:
            question = Question(source=first, relation=relation, target=second)
            yield from (question, question.converse())


def word_claim(text: str, question: Question, wording: ClaimWording) -> Claim:
    """`text` is the passage."""
    worded = question.converse() if question.turned else question
    a, b = worded.source, worded.target
    by_side = {event.side: detokenise(event.text).rstrip(" ,;:") for event in (a, b)}
    slots = {
        "a": by_side[a.side],
        "b": by_side[b.side],
        "a_side": a.side,
        "b_side": b.side,
        "relation": wording.relations[worded.relation]["phrase"],
    }
    return Claim(
        passage=text,
        statement=fill(wording.template("statement", worded.relation), **slots),
        preamble=fill(wording.preamble, passage=text, event1=by_side[1], event2=by_side[2]),
        question=fill(wording.template("question", worded.relation), **slots),
    )
