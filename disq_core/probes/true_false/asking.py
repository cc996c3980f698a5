"""Asking the true/false questions: those that make the score, or a pair's whole matrix."""

from collections.abc import Sequence
from dataclasses import replace

from disq_core.corpus.pair import Pair
from disq_core.events.finding import EVENT_LIMIT, find_events
from disq_core.models.contract import Claim, Judge, Verdict
from disq_core.probes.answers import THRESHOLD, Answer, ProbedPair
from disq_core.probes.batches import ask_groups, collect
from disq_core.probes.controls import ControlPool, with_controls
from disq_core.probes.true_false.passages import Extras, Surroundings, passage
from disq_core.probes.true_false.questions import (
    Question,
    matrix_questions,
    scored_questions,
    word_claim,
)
from disq_core.probes.true_false.wording import ClaimWording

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
    passages = {
        1: {
            s: passage(replace(pair, sentence1=s), wording, extras) for s in controls.pick(pair, 1)
        },
        2: {
            s: passage(replace(pair, sentence2=s), wording, extras) for s in controls.pick(pair, 2)
        },
    }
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
    return [
        (number, question, word_claim(text, question, wording))
        for number, wording in enumerate(wordings)
        for text in [passage(pair, wording, extras)]
        for question in questions
    ]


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
