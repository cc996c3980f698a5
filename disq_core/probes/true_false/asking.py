"""The true/false questions, and asking them: those that make the score, or a whole matrix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from disq_core.corpus.pair import Event, Pair
from disq_core.events.finding import EVENT_LIMIT, PairEvents, find_events
from disq_core.events.spelling import detokenise
from disq_core.models.contract import Claim, Judge, Verdict
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.batches import ask_groups, collect
from disq_core.probes.controls import ControlPool, with_controls, with_sentence
from disq_core.probes.relations import RELATIONS
from disq_core.probes.true_false.passages import Extras, Surroundings, passage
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
        relation = RELATIONS[self.relation].converse
        return replace(self, source=self.target, relation=relation, target=self.source)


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


_Asked = tuple[int, Question, Claim]
"""The number of the wording, a question, and the question in that wording."""


def judge_pairs(
    pairs: Sequence[Pair],
    model: Judge,
    *,
    wordings: Sequence[ClaimWording],
    surroundings: Surroundings,
    event_limit: int = EVENT_LIMIT,
) -> list[ProbedPair]:
    """One result for each pair, with the answers to each wording in turn."""
    found = find_events(pairs, event_limit)
    asked = [
        _ask(pair, scored_questions(pair, events), wordings, surroundings.of(pair))
        for pair, events in zip(pairs, found, strict=True)
    ]
    verdicts = ask_groups(model.judge, [[claim for *_, claim in group] for group in asked])
    return [collect(*each, _answer) for each in zip(pairs, found, asked, verdicts, strict=True)]


def judge_matrix(
    pair: Pair,
    model: Judge,
    *,
    wording: ClaimWording,
    surroundings: Surroundings,
    controls: ControlPool,
    event_limit: int = EVENT_LIMIT,
) -> ProbedPair:
    """A link's controls keep its question, and replace its target's sentence in the passage."""
    (found,), extras = find_events([pair], event_limit), surroundings.of(pair)
    asked = _ask(pair, list(matrix_questions(found.events)), [wording], extras)
    (verdicts,) = ask_groups(model.judge, [[claim for *_, claim in asked]])
    probed = collect(pair, found, asked, verdicts, _answer)
    if probed.refusal:
        return probed
    passages: dict[int, dict[str, str]] = {1: {}, 2: {}}
    for side, by_sentence in passages.items():
        for sentence in controls.pick(pair, side):
            by_sentence[sentence] = passage(with_sentence(pair, side, sentence), wording, extras)
    swapped = [
        {
            sentence: word_claim(text, question, wording)
            for sentence, text in passages[question.target.side].items()
            if answer.is_link()
        }
        for answer, (_, question, _) in zip(probed.answers, asked, strict=True)
    ]
    return with_controls([probed], [swapped], model.judge)[0]


def _ask(
    pair: Pair, questions: Sequence[Question], wordings: Sequence[ClaimWording], extras: Extras
) -> list[_Asked]:
    asked: list[_Asked] = []
    for number, wording in enumerate(wordings):
        text = passage(pair, wording, extras)
        asked += [(number, question, word_claim(text, question, wording)) for question in questions]
    return asked


def _answer(asked: _Asked, verdict: Verdict) -> Answer:
    number, question, claim = asked
    return Answer(
        source=question.source.id,
        relation=question.relation,
        target=question.target.id,
        # A model that took no prompt read the statement.
        question=claim.statement if verdict.prompt is None else claim.question,
        text="yes" if verdict.strength > THRESHOLD else "no",
        start=None,
        end=None,
        strength=verdict.strength,
        logit=verdict.logit,
        expected=question.expected,
        paraphrase=number,
        mass=verdict.mass,
        **verdict.said,
    )
