"""Putting several pairs' questions to a model in one call, so that it can batch across them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import TypeVar

from disq_core.corpus.pair import Pair
from disq_core.errors import DisqError
from disq_core.events.finding import PairEvents
from disq_core.models.contract import Refusal
from disq_core.probes.answers import Answer, ProbedPair

Asked = TypeVar("Asked")
Result = TypeVar("Result")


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
    probed = ProbedPair(pair=pair, events=found.events, answers=(), left_out=found.left_out)
    answers = []
    for question, result in zip(asked, results, strict=True):
        if isinstance(result, Refusal):
            return replace(probed, refusal=f"Pair {pair.id} was not probed: {result.reason}.")
        answers.append(read(question, result))
    return replace(probed, answers=tuple(answers))
