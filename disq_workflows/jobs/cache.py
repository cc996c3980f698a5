"""The cache of models' replies, keyed by the model and the exact input."""

import hashlib
import json
import threading
import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from multiprocessing.pool import ThreadPool
from queue import SimpleQueue
from typing import Any, TypeVar

from sqlalchemy import Connection

from db import runs
from db.database import Database
from db.outputs import replies
from db.runs import Run
from disq_core.models import stopping
from disq_core.models.contract import Picked, Rating, Refusal, Reply, StructuredReply, Verdict
from disq_core.models.served.endpoints import concurrency
from disq_core.models.spec import ModelSpec, Provenance

Result = TypeVar("Result")

CACHE_VERSION = 2
"""Raised with any change to our prompts, or to how a reply is read, so that none is reused."""
_SAVE_SECONDS = 1
_WAIT_SECONDS = 0.2
_RESULTS = {
    kind.__name__: kind for kind in (Picked, Rating, Refusal, Reply, StructuredReply, Verdict)
}


def model_key(spec: ModelSpec, provenance: Provenance) -> str:
    """A local model is known by its files, and a served one by what its server says it is."""
    asked = [spec.endpoint and spec.model, spec.endpoint, spec.request, spec.chat_template]
    names = ("family", "revision", "files", "dtype", "thinking_tokens", "graded", "readout")
    identity = [getattr(provenance, name) for name in names]
    return json.dumps([CACHE_VERSION, asked, identity], sort_keys=True)


def valid_since(connection: Connection, name: str, key: str) -> int:
    """The id of the model's last fresh run, which ends the use of all earlier replies."""
    for run in runs.find(connection, model=name):
        if run.spec.fresh and model_key(run.spec, run.provenance) == key:
            return run.id
    return 0


def input_text(method: str, asked: Any, options: Mapping[str, Any]) -> bytes:
    return json.dumps([method, options, vars(asked)]).encode()


def reply_key(model: str, text: bytes) -> bytes:
    return hashlib.sha256(model.encode() + text).digest()[:16]


def _packed(result: Any, text: bytes) -> bytes:
    """Compressed against the input, which is most of a reply's prompt."""
    packer = zlib.compressobj(1, memLevel=4, zdict=text)
    record = json.dumps([type(result).__name__, vars(result)]).encode()
    return packer.compress(record) + packer.flush()


def _unpacked(value: bytes, text: bytes) -> Any:
    kind, fields = json.loads(zlib.decompressobj(zdict=text).decompress(value))
    return _RESULTS[kind](**fields)


class CachedModel:
    """A run's model, which is not asked what it has answered, or is answering for another job.

    Replies are stored as they come, so a step that fails or is cancelled loses none.
    """

    def __init__(self, database: Database, run: Run, model: Any, identity: Provenance) -> None:
        self._database, self._run_id, self._model = database, run.id, model
        self._key = model_key(run.spec, identity)
        self._requests = ThreadPool(concurrency()) if run.endpoint else None
        self._unsaved: SimpleQueue[tuple[bytes, bytes]] = SimpleQueue()
        self._saving, self._saved_at = threading.Lock(), time.monotonic()
        self._turn, self._step = threading.Lock(), threading.local()
        with database.write() as connection:
            fresh = run.spec.fresh
            self._since = run.id if fresh else valid_since(connection, run.model, self._key)
            # A worker that was killed has left its claims.
            replies.release(connection, run.id)

    def step(self, work: Callable[[Any], Result]) -> tuple[Result, float]:
        """What `work` returns with this model, and the share of its replies that other runs gave.

        Steps in several threads take turns at all but the model's work, as the parser is not made
        for threads. Only a step's first call is counted: its later ones are controls.
        """
        with self._turn:
            self._step.reused = []
            return work(self), sum(self._step.reused[:1])

    def close(self) -> None:
        if self._requests:
            self._requests.close()

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._model, name)
        if not callable(member):
            return member
        return partial(self._out_of_turn, partial(self._ask, name))

    def _out_of_turn(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        self._turn.release()
        try:
            stopping.check()
            return method(*arguments, **options)
        finally:
            self._turn.acquire()

    def _ask(self, method: str, inputs: Sequence[Any], **options: Any) -> list[Any]:
        texts = [input_text(method, asked, options) for asked in inputs]
        keys = [reply_key(self._key, text) for text in texts]
        text_of, input_of = (dict(zip(keys, values, strict=True)) for values in (texts, inputs))
        results: dict[bytes, Any] = {}
        reused: set[bytes] = set()

        def call(batch: Sequence[bytes]) -> None:
            answers = getattr(self._model, method)([input_of[key] for key in batch], **options)
            for key, result in zip(batch, answers, strict=True):
                results[key] = result
                # What was refused without a reply may be taken another time.
                if not isinstance(result, Refusal) or result.reply is not None:
                    self._unsaved.put((key, _packed(result, text_of[key])))

        while missing := [key for key in text_of if key not in results]:
            with self._database.write() as connection:
                stored, claimed = replies.claim(connection, self._run_id, missing, self._since)
            for key, reply in stored.items():
                results[key] = _unpacked(reply.value, text_of[key])
                if reply.run_id != self._run_id:
                    reused.add(key)
            if claimed:
                self._call_model(call, claimed)
            elif len(stored) < len(missing):
                stopping.pause(_WAIT_SECONDS)
        self._step.reused.append(sum(key in reused for key in keys) / max(1, len(keys)))
        return [results[key] for key in keys]

    def _call_model(self, call: Callable[[Sequence[bytes]], None], claimed: list[bytes]) -> None:
        """All steps share one queue of requests, so that a server never runs dry."""
        try:
            if self._requests:
                singles = [[key] for key in claimed]
                stopping.run_each(self._requests, call, singles, self._save_if_due)
            else:
                call(claimed)
        finally:
            self._save(release=claimed)

    def _save_if_due(self) -> None:
        if time.monotonic() - self._saved_at > _SAVE_SECONDS:
            self._save()

    def _save(self, release: Sequence[bytes] = ()) -> None:
        with self._saving:
            values = dict(self._unsaved.get() for _ in range(self._unsaved.qsize()))
            used = self._model.writer.take_usage() if self._requests else {}
            self._saved_at = time.monotonic()
            if values or used or release:
                with self._database.write() as connection:
                    replies.add(connection, self._run_id, values, used)
                    replies.release(connection, self._run_id, release)
