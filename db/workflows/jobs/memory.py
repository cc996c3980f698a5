"""A run's model, which is asked nothing that a run of the same model has been asked before."""

import hashlib
import json
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.pool import AsyncResult, ThreadPool
from queue import SimpleQueue
from typing import Any

from sqlalchemy import Connection

from db.store import runs
from db.store.database import Database
from db.store.outputs import replies
from db.store.runs import Run
from disq_core.errors import DisqError
from disq_core.models.contract import Generation, Picked, Refusal, Reply, Verdict
from disq_core.models.served.endpoints import concurrency

READING = 1
"""Raised with any change to our prompts, or to how a reply is read, so that none is reused."""
FRESH = "fresh"
_SAVE_SECONDS = 1
_RESULTS = {kind.__name__: kind for kind in (Generation, Picked, Refusal, Reply, Verdict)}


def model_key(name: str, settings: Mapping[str, Any], provenance: Mapping[str, Any]) -> str:
    """A served model is known by its endpoint and its name, and any other by its files."""
    asked = [settings.get("endpoint"), settings.get("request"), provenance.get("thinking_tokens")]
    asked.append(settings.get("chat_template"))
    own = [provenance.get(key) for key in ("family", "revision", "files", "dtype")]
    return json.dumps([READING, asked, name if asked[0] else own], sort_keys=True)


def first_lender(connection: Connection, name: str, key: str) -> int:
    """The id of the model's last fresh run: what came before may be another model's word."""
    fresh = (run for run in runs.find(connection, model=name) if run.settings.get(FRESH))
    return next((r.id for r in fresh if model_key(name, r.settings, r.provenance or {}) == key), 0)


def input_text(method: str, asked: Any, options: Mapping[str, Any]) -> bytes:
    given = asked if isinstance(asked, str) else vars(asked)
    return json.dumps([method, options, given]).encode()


def reply_key(model: str, text: bytes) -> bytes:
    return hashlib.sha256(model.encode() + text).digest()[:16]


def _packed(result: Any, text: bytes) -> bytes:
    """Against the input, which is most of a reply's prompt."""
    packer = zlib.compressobj(1, memLevel=4, zdict=text)
    return (
        packer.compress(json.dumps([type(result).__name__, vars(result)]).encode()) + packer.flush()
    )


def _unpacked(value: bytes, text: bytes) -> Any:
    kind, fields = json.loads(zlib.decompressobj(zdict=text).decompress(value))
    return _RESULTS[kind](**fields)


class Memory:
    """Replies are stored as they come, so a step that fails or is cancelled loses none.

    Several steps may be under way. They take turns at all but the model's own work, as the parser
    is not made for threads.
    """

    def __init__(
        self, database: Database, run: Run, model: Any, identity: Mapping[str, Any]
    ) -> None:
        self.model, self._database, self._run = model, database, run
        self._key = model_key(run.model, run.settings, identity)
        self._turn, self._over = threading.Lock(), threading.Event()
        self._requests = ThreadPool(concurrency()) if run.endpoint else None
        self._sent: dict[bytes, AsyncResult[Any]] = {}
        self._unsaved: SimpleQueue[tuple[bytes, bytes]] = SimpleQueue()
        self._saving, self._saved_at = threading.Lock(), time.monotonic()
        with database.read() as connection:
            fresh = run.settings.get(FRESH)
            self._since = run.id if fresh else first_lender(connection, run.model, self._key)

    @contextmanager
    def step(self) -> Iterator["Recalling"]:
        with self._turn:
            yield Recalling(self)

    def close(self) -> None:
        """What has not reached the model yet never does."""
        self._over.set()

    def release(self) -> None:
        if self._requests:
            self._requests.close()
            with suppress(DisqError):
                self._save()

    def apart(self, work: Callable[[], Any]) -> Any:
        """Lets another step have its turn meanwhile."""
        self._turn.release()
        try:
            if self._over.is_set():
                raise DisqError("The run has stopped.")
            return work()
        finally:
            self._turn.acquire()

    def ask(self, method: str, inputs: Sequence[Any], **options: Any) -> tuple[list[Any], int]:
        """The results, and how many of them are another run's."""
        texts = [input_text(method, one, options) for one in inputs]
        keys = [reply_key(self._key, text) for text in texts]
        text_of, found, lent = dict(zip(keys, texts, strict=True)), {}, set()
        with self._database.read() as connection:
            known = replies.find(connection, text_of, self._since, self._run.id)
        for key, stored in known.items():
            result, theirs = _unpacked(stored.value, text_of[key]), stored.run_id != self._run.id
            # What a server refused once, it may take now.
            if not (theirs and isinstance(result, Refusal) and not result.replied):
                found[key] = result
                if theirs:
                    lent.add(key)
                    self._unsaved.put((key, stored.value))
        new = {key: one for key, one in zip(keys, inputs, strict=True) if key not in found}
        call = partial(self._call, partial(getattr(self.model, method), **options), text_of)
        try:
            if new and self._requests:
                found |= self._by_requests(self._requests, call, new)
            elif new:
                found |= self.apart(partial(call, new))
        finally:
            self._save()
        return [found[key] for key in keys], sum(key in lent for key in keys)

    def _call(
        self, ask: Callable[..., Any], texts: Mapping[bytes, bytes], new: Mapping[bytes, Any]
    ) -> dict[bytes, Any]:
        found = dict(zip(new, ask(list(new.values())), strict=True))
        for key, result in found.items():
            self._unsaved.put((key, _packed(result, texts[key])))
        return found

    def _by_requests(
        self, requests: ThreadPool, call: Callable[..., Any], new: Mapping[bytes, Any]
    ) -> dict[bytes, Any]:
        """All steps share one queue, so that a server never runs dry, or gets a question twice."""
        errors: list[DisqError] = []

        def request(key: bytes) -> Any:
            if self._over.is_set() or errors:
                raise errors[0] if errors else DisqError("The run has stopped.")
            try:
                return call({key: new[key]})[key]
            except DisqError as error:
                errors.append(error)
                raise

        def wait() -> dict[bytes, Any]:
            for result in sent.values():
                while not result.ready():
                    result.wait(_SAVE_SECONDS)
                    if time.monotonic() - self._saved_at > _SAVE_SECONDS:
                        self._save()
            return {key: result.get() for key, result in sent.items()}

        sent = {key: self._sent.get(key) or requests.apply_async(request, (key,)) for key in new}
        self._sent |= sent
        try:
            return dict(self.apart(wait))
        finally:
            for key in sent:
                self._sent.pop(key, None)

    def _save(self) -> None:
        with self._saving:
            values = dict(self._unsaved.get() for _ in range(self._unsaved.qsize()))
            served = getattr(self.model, "writer", self.model)
            used, self._saved_at = served.take_usage() if self._requests else {}, time.monotonic()
            if values or used:
                with self._database.write() as connection:
                    replies.add(connection, self._run.id, values, used)


class Recalling:
    """The model, for one step. `reused` counts its first call: the later ones are controls."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._counts = memory, list[int]()

    @property
    def reused(self) -> int:
        return sum(self._counts[:1])

    def __getattr__(self, name: str) -> Any:
        own = getattr(self._memory.model, name)
        if not callable(own):
            return own
        # A masked model's states are too large to keep, and it rates all relations at once.
        if name == "fill":
            return lambda *given: self._memory.apart(partial(own, *given))
        return partial(self._ask, name)

    def _ask(self, method: str, inputs: Sequence[Any], **options: Any) -> list[Any]:
        results, reused = self._memory.ask(method, inputs, **options)
        self._counts.append(reused)
        return results
