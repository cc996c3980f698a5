"""Keeping what was worked out from runs. A page runs anew at every click; results only grow."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection

from db.store import runs as run_store
from db.store.runs import Run

T = TypeVar("T")


class RunCache:
    """Holds the `size` values that were used last, each until one of its runs has grown."""

    def __init__(self, size: int) -> None:
        self._slot: Callable[[Hashable], dict[tuple[int, ...], Any]] = lru_cache(size)(lambda _: {})

    def recall(
        self, connection: Connection, runs: Sequence[Run], what: Hashable, find: Callable[[], T]
    ) -> T:
        slot = self._slot((what, *((run.id, run.created_at) for run in runs)))
        done = tuple(now.done for run in runs for now in run_store.find(connection, id=run.id))
        found: T | None = slot.get(done)
        if found is None:
            slot.clear()
            found = slot[done] = find()
        return found
