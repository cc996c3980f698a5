"""Keeping one worker process alive for as long as a server runs."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from db.database import Database

_STOP_SECONDS = 10


@contextmanager
def supervised_worker(database: Database) -> Iterator[None]:
    over = threading.Event()
    thread = threading.Thread(target=_keep_alive, args=(database, over), daemon=True)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def _keep_alive(database: Database, over: threading.Event) -> None:
    # -P keeps the current folder, which may have a `db` of its own, out of the import path.
    command = [sys.executable, "-P", "-m", "disq_workflows.worker", str(os.getpid())]
    path = os.pathsep.join(
        filter(None, [os.environ.get("PYTHONPATH"), str(Path(__file__).parents[1])])
    )
    environment = os.environ | {"DISQ_DB": database.location, "PYTHONPATH": path}
    while not over.is_set():
        worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment)
        while worker.poll() is None and not over.wait(0.2):
            pass
        try:
            worker.terminate()
            worker.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            worker.kill()
            worker.wait()
        over.wait(1)
