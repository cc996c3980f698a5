"""The real app in a process of its own, and a real Chromium to open it with."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from disq_workflows.opening import open_database
from disq_workflows.worker import Worker
from tests.forking import Forked

WHOLE_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# The address bar's hidden pages would double the cost of each window. This list takes the place of
# Playwright's own, so it also has those that call out or that upset a driven browser.
UNWANTED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,AimEnabled,LensOverlay,"
    "MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch,HttpsUpgrades,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,"
    "HttpsFirstBalancedModeAutoEnable,AvoidCorsURLLoaderRestartOnRedirect,"
    "ThirdPartyStoragePartitioning"
)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def launch_chromium(playwright):
    """The system's, or `DISQ_CHROMIUM`, else the one that Playwright downloads."""
    # The headless shell takes a fifth less time than the whole browser.
    names = (os.environ.get("DISQ_CHROMIUM", ""), "chromium-headless-shell", *WHOLE_BROWSERS)
    found = next(filter(None, map(shutil.which, names)), None)
    # With no GPU, Chromium would emulate one, at more cost than drawing without.
    args = [*QUIET, "--disable-gpu", f"--disable-features={UNWANTED}"]
    return playwright.chromium.launch(executable_path=found, args=args)


class Server:
    def __init__(
        self, database, *options, command=(sys.executable, "-m", "disq_cli"), base="", **popen
    ):
        self.database, self.port = database, free_port()
        self.url = f"http://127.0.0.1:{self.port}{base}"
        self._command = command
        self._words = ["serve", "--db", str(database), "--port", str(self.port), *options]
        if base:
            self._words += ["--base-path", base]
        self._popen, self.process = popen, None
        self._log = Path(tempfile.mkstemp(suffix=".log")[1])

    @property
    def log(self):
        return self._log.read_text()

    def _launch(self):
        words = [*self._command, *self._words]
        with self._log.open("a") as log:
            return subprocess.Popen(
                words, stdout=log, stderr=log, start_new_session=True, **self._popen
            )

    def start(self):
        self.process = self._launch()
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(OSError):
                build_opener(ProxyHandler({})).open(f"{self.url}/_stcore/health", timeout=5).close()
                self.owner_link = re.findall(r"http://\S+/enter/\S+", self.log)[-1]
                return self
            time.sleep(0.05)
        raise RuntimeError(f"The server did not start:\n{self.log}")

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        self.process.wait(60)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        log = self.log
        self._log.unlink()
        assert "Traceback" not in log, log


class QuickServer(Server):
    """It has no worker, and starts with most of its imports done."""

    def _launch(self):
        return Forked([*self._words, "--no-worker"], self._log, **self._popen)


@contextmanager
def worker_beside(server):
    """A thread of this process, which has torch and the parser loaded already."""
    worker, over = Worker(open_database(server.database)), threading.Event()

    def work():
        while not over.wait(0.1):
            worker.work_once()

    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(work)
        try:
            yield
        finally:
            over.set()
            working.result()
