"""Calling off a model's work from another thread.

The work calls `check` wherever it may stop: before each layer of a network, and while it waits.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import TypeVar

Input = TypeVar("Input")
Result = TypeVar("Result")

GRACE_SECONDS = 1.5
"""How long stopped work waits for the replies that are on their way, which are paid for."""
_POLL_SECONDS = 0.1
_signals: ContextVar[tuple[Event, ...]] = ContextVar("signals", default=())


class StoppedError(Exception):
    """The work was called off. That is no fault of its own."""


@contextmanager
def stopped_by(signal: Event) -> Iterator[None]:
    before = _signals.set((*_signals.get(), signal))
    try:
        yield
    finally:
        _signals.reset(before)


def check() -> None:
    if any(signal.is_set() for signal in _signals.get()):
        raise StoppedError


def pause(seconds: float) -> None:
    deadline = time.monotonic() + seconds
    check()
    while (left := deadline - time.monotonic()) > 0:
        time.sleep(min(left, _POLL_SECONDS))
        check()


def run_each(
    pool: ThreadPool,
    work: Callable[[Input], Result],
    inputs: Sequence[Input],
    meanwhile: Callable[[], None] = lambda: None,
) -> list[Result]:
    """For work that may hang, as a request does. The first error, or a stop, calls off the rest."""
    over, errors = Event(), list[Exception]()

    def run(argument: Input) -> Result:
        try:
            with stopped_by(over):
                check()
                return work(argument)
        except Exception as error:
            errors.append(error)
            over.set()
            raise

    tasks = [pool.apply_async(copy_context().run, (run, argument)) for argument in inputs]
    try:
        for task in tasks:
            while not (task.ready() or errors):
                task.wait(_POLL_SECONDS)
                check()
                meanwhile()
    finally:
        over.set()
        deadline = time.monotonic() + GRACE_SECONDS
        for task in tasks:
            task.wait(max(0, deadline - time.monotonic()))
    if errors:
        raise errors[0]
    return [task.get() for task in tasks]
