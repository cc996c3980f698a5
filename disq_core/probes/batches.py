"""Putting several pairs' questions to a model in one call, so that it can batch across them."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, TypeVar

from disq_core.corpus.corrections import MAX_EVENTS
from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import PairEvents, find_events
from disq_core.models.contract import Refusal
from disq_core.probes.answers import Answer, ProbedPair

PAIR_CHARACTERS = 10_000

Asked = TypeVar("Asked")
Result = TypeVar("Result")


def within_limits(
    ask: Callable[[Sequence[Pair], Any], list[ProbedPair]],
) -> Callable[[Sequence[Pair], Any], list[ProbedPair]]:
    """A probe's `ask`, which refuses a pair past the limits before it makes any question of it."""

    def limited(pairs: Sequence[Pair], model: Any) -> list[ProbedPair]:
        past = list(map(_past_limits, pairs))
        taken = [pair for pair, refusal in zip(pairs, past, strict=True) if refusal is None]
        probed = iter(ask(taken, model) if taken else ())
        return [refusal or next(probed) for refusal in past]

    return limited


def _past_limits(pair: Pair) -> ProbedPair | None:
    """The questions grow with the square of the events, and each holds both sentences."""
    events = max(sum(event.side == side for event in pair.events) for side in (1, 2))
    characters = len(pair.sentence1) + len(pair.sentence2)
    if events > MAX_EVENTS:
        reason = f"a sentence of it has {events:,} events, and the limit is {MAX_EVENTS}"
    elif characters > PAIR_CHARACTERS:
        reason = f"it has {characters:,} characters, and the limit is {PAIR_CHARACTERS:,}"
    else:
        return None
    (found,) = find_events([pair], 1)
    return refused(pair, found, reason)


def refused(pair: Pair, found: PairEvents, reason: str) -> ProbedPair:
    refusal = f"Pair {pair.id} was not probed: {reason}."
    return ProbedPair(
        pair=pair, events=found.events, answers=(), left_out=found.left_out, refusal=refusal
    )


def ask_groups(
    ask: Callable[[Sequence[Asked]], Sequence[Result]], groups: Sequence[Sequence[Asked]]
) -> list[list[Result]]:
    batch = [question for group in groups for question in group]
    results = list(ask(batch)) if batch else []
    if len(results) != len(batch):
        raise DisqError(
            f"The model gave {len(results):,} results for {len(batch):,} questions. "
            "It must give one for each, in order."
        )
    rest = iter(results)
    return [list(islice(rest, len(group))) for group in groups]


def collect(
    pair: Pair,
    found: PairEvents,
    asked: Sequence[Asked],
    results: Sequence[Result | Refusal],
    read: Callable[[Asked, Result], Answer],
) -> ProbedPair:
    """One refused question refuses its whole pair."""
    answers = []
    for question, result in zip(asked, results, strict=True):
        if isinstance(result, Refusal):
            return refused(pair, found, result.reason)
        answers.append(read(question, result))
    return ProbedPair(
        pair=pair, events=found.events, answers=tuple(answers), left_out=found.left_out
    )
