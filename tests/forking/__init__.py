"""`disq` in a process of its own, which is spared the seconds that its imports would take."""

import multiprocessing
import os
import sys
from pathlib import Path

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["tests.forking.preloaded"])


def _run(words, log, environment):
    from disq_cli.main import main

    os.setsid()
    os.environ.clear()
    os.environ.update(environment)
    with Path(log).open("a") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    sys.exit(main(words))


class Forked:
    """As much of a `Popen` as the tests use. All its output goes to the file `log`."""

    def __init__(self, words, log=os.devnull, env=os.environ):
        self._process = _forks.Process(target=_run, args=(list(map(str, words)), log, dict(env)))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, seconds=None):
        self._process.join(seconds)
        assert self.poll() is not None, "The process did not end."
        return self.poll()

    def send_signal(self, number):
        os.kill(self.pid, number)
