"""A run's model, which is asked nothing that a run of the same model has been asked before."""

import hashlib
import json
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

from db.store.database import Database
from db.store.outputs import replies
from db.store.runs import Run
from disq_core.errors import DisqError
from disq_core.models.contract import Generation, Refusal, Reply, Verdict
from disq_core.models.served.endpoints import concurrency

READING = 1
"""Raised with any change to our prompts, or to how a reply is read, so that none is reused."""
FRESH = "fresh"
_RESULTS = {kind.__name__: kind for kind in (Generation, Refusal, Reply, Verdict)}


def model_key(name: str, settings: Mapping[str, Any], provenance: Mapping[str, Any]) -> str:
    """A served model is known by its endpoint and its name, and any other by its files."""
    asked = [settings.get(key) for key in ("endpoint", "request", "thinking_tokens")]
    own = [provenance.get(key) for key in ("family", "revision", "files", "dtype")]
    return json.dumps([READING, asked, name if asked[0] else own], sort_keys=True)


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
        own = {"run_id": self._run.id} if self._run.settings.get(FRESH) else {}
        with self._database.read() as connection:
            known = replies.find(connection, set(keys), **own)
        text_of = dict(zip(keys, texts, strict=True))
        found = {key: _unpacked(stored.value, text_of[key]) for key, stored in known.items()}
        new = {key: one for key, one in zip(keys, inputs, strict=True) if key not in known}
        try:
            if new:
                call = partial(getattr(self.model, method), **options)
                self.apart(partial(self._call, call, new, found))
        finally:
            values = {
                k: known[k].value if k in known else _packed(found[k], text_of[k]) for k in found
            }
            served = getattr(self.model, "writer", self.model)
            used = served.take_usage() if self._requests else {}
            with self._database.write() as connection:
                replies.add(connection, self._run.id, values, used)
        reused = sum(key in known and known[key].run_id != self._run.id for key in keys)
        return [found[key] for key in keys], reused

    def _call(
        self, call: Callable[..., Any], new: Mapping[bytes, Any], found: dict[bytes, Any]
    ) -> None:
        """A server's requests wait in one queue for all steps, so that it never runs dry."""
        if self._requests is None:
            found.update(zip(new, call(list(new.values())), strict=True))
            return
        errors: list[Exception] = []

        def request(key: bytes) -> None:
            try:
                if self._over.is_set():
                    raise DisqError("The run has stopped.")
                if not errors:
                    [found[key]] = call([new[key]])
            except DisqError as error:
                errors.append(error)

        self._requests.map(request, new, chunksize=1)
        if errors:
            raise errors[0]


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
