"""The process that does model work. A server starts it as `python -m`, with its own pid."""

import gc
import logging
import os
import secrets
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil

from db import jobs, runs
from db.database import Database
from db.runs import QUEUED, Run
from disq_core.errors import DisqError
from disq_workflows.jobs.registry import JOBS
from disq_workflows.jobs.runner import Lease, load_model_of, work_on
from disq_workflows.opening import open_database

POLL_SECONDS = 0.1

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, database: Database) -> None:
        self._database, self._name = database, secrets.token_hex(8)
        self._models: dict[tuple[str, ...], Any] = {}

    def work_forever(self) -> None:
        """Until SIGTERM or Ctrl-C, either of which puts the job in hand back in the queue."""
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        while True:
            try:
                if self.work_once():
                    continue
            except DisqError as error:
                log.error("%s", error)
                time.sleep(1)
            except Exception:
                log.exception("A job failed")
                time.sleep(1)
            time.sleep(POLL_SECONDS)

    def work_once(self) -> bool:
        """Works on the next job until it ends or steps back; False if none was waiting."""
        with self._database.read() as connection:
            if not jobs.any_waiting(connection):
                return False
        with self._database.write() as connection:
            run_id = jobs.claim(connection, self._name)
            if run_id is None:
                return False
            (run,) = runs.find(connection, id=run_id)
        with Lease(self._database, run_id, self._name).held(if_stopped=QUEUED) as lease:
            work_on(lease, run, self._model(run, lease), polite=not run.urgent)
        return True

    def _model(self, run: Run, lease: Lease) -> Any:
        def downloading(done: int, total: int | None) -> None:
            of = f" of {total / 1e6:,.0f}" if total else ""
            message = f"Downloading the model: {done / 1e6:,.0f}{of} MB"
            lease.tell(message=message, fraction=min(1.0, done / total) if total else None)

        job = JOBS[run.job]
        load = partial(load_model_of, self._database, run.job, run.spec_as(job.spec_class), run.id)
        if run.endpoint:
            # Each job asks the server anew which model it has.
            lease.tell(message="Asking the server")
            return load()
        key = (run.model, run.probe, repr(run.spec.loading()))
        revision = run.provenance.revision or None
        model = self._models.pop(key, None)
        # A folder's weights may have been replaced since, so a new run reads them again.
        stale = model and (
            revision != job.identity(model).revision if revision else Path(run.model).is_absolute()
        )
        if model is None or stale:
            model = None
            # What is loaded under the same name is shared, if it is the same.
            shared = [known for known in self._models if known[0] == run.model]
            overtaken = list(self._models)[-1:] if run.urgent else []
            self._keep(shared[-1:] or overtaken)
            lease.tell(message="Loading the model")
            loading = partial(load, revision=revision, on_progress=downloading)
            if self._models:
                # It may fit only alone.
                with suppress(DisqError):
                    model = loading(spill=False)
            if model is None:
                self._keep([])
                model = loading()
        self._models[key] = model
        return model

    def _keep(self, keys: list[tuple[str, ...]]) -> None:
        """A model that stayed would push the next one off the GPU.

        One stays for a long run, while another takes the pairs that go ahead of it.
        """
        self._models = {key: self._models[key] for key in keys}
        gc.collect()


def _stop_with(parent: psutil.Process) -> None:
    """However the server ends. On Windows, waiting on a pipe from it would block every import."""
    with suppress(psutil.Error):
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            time.sleep(POLL_SECONDS)
    signal.raise_signal(signal.SIGTERM)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        # Raters' pages come first on a small machine.
        os.nice(10)
    server = psutil.Process(int(sys.argv[1]))
    threading.Thread(target=_stop_with, args=(server,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        Worker(open_database()).work_forever()
