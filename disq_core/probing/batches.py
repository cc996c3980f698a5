"""Putting several pairs' questions to a model in one call, so that it can batch across them."""

from collections.abc import Callable, Sequence
from itertools import islice
from typing import TypeVar

from disq_core.errors import DisqError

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
