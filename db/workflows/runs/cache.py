"""Keeping what was worked out from runs. A page runs anew at every click; results only grow."""

import threading
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection

from db.store import runs as run_store
from db.store.runs import Run

T = TypeVar("T")


class RunCache:
    """Holds the `size` values that were used last, each until one of its runs has grown."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, threading.Lock()
        self._kept: dict[Hashable, tuple[list[int], Any]] = {}

    def recall(
        self, connection: Connection, runs: Sequence[Run], what: Hashable, find: Callable[[], T]
    ) -> T:
        key = (what, *((run.id, run.created_at) for run in runs))
        done = [now.done for run in runs for now in run_store.find(connection, id=run.id)]
        with self._lock:
            kept = self._kept.pop(key, None)
        found: T = kept[1] if kept and kept[0] == done else find()
        with self._lock:
            self._kept[key] = (done, found)
            while len(self._kept) > self._size:
                del self._kept[next(iter(self._kept))]
        return found
