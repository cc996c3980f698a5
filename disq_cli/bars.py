"""Progress on stderr."""

import sys
from typing import Any

from tqdm import tqdm

from disq_workflows.jobs.registry import JOBS
from disq_workflows.records import Run


class Bars:
    """One bar at a time: for a download, then for the work."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._title = ""

    def show(
        self, title: str, done: int, total: int | None, note: str = "", **options: Any
    ) -> None:
        if self._bar is None or self._title != title:
            self.close()
            self._title, pace = title, 0.2 if sys.stderr.isatty() else 10
            self._bar = tqdm(desc=title, initial=done, total=total, mininterval=pace, **options)
        self._bar.total = total
        self._bar.set_postfix_str(note, refresh=False)
        self._bar.update(done - self._bar.n)

    def download(self, done: int, total: int | None) -> None:
        self.show("Downloading", done, total, unit="B", unit_scale=True)

    def run(self, run: Run) -> None:
        self.show(f"Run {run.id}", run.done, run.size, unit=JOBS[run.job].unit)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
