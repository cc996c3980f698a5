"""Downloads from the hub that report their progress and can be called off."""

import io
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.utils import logging, tqdm

from disq_core.errors import DisqError
from disq_core.models.contract import Progress

_REPORT_SECONDS = 0.5


class _CalledOff(Exception):
    pass


class _Transfer:
    """Shared by the thread that downloads and the one that waits."""

    def __init__(self) -> None:
        self.received = 0
        self.called_off = False
        self.error: Exception | None = None


@contextmanager
def silent_hub(transfer: _Transfer | None = None) -> Iterator[Any]:
    """Quiets the hub's log, and yields a progress bar class that counts and draws nothing."""

    class Meter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True, "file": io.StringIO()})
            self.update(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            if transfer:
                if transfer.called_off:
                    raise _CalledOff
                transfer.received += int(n or 0)

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield Meter
    finally:
        logging.set_verbosity(verbosity)


def download_files(
    name: str, commit: str, sizes: Mapping[str, int | None], on_progress: Progress | None
) -> None:
    """Puts the files into the hub's cache, in order."""
    total = None if None in sizes.values() else sum(filter(None, sizes.values()))
    transfer = _Transfer()

    def download(meter: Any) -> None:
        try:
            for file in sizes:
                hf_hub_download(name, file, revision=commit, tqdm_class=meter)
        except Exception as error:
            transfer.error = error

    with silent_hub(transfer) as meter:
        # In a thread of its own, so that reports and cancelling go on while the network stalls.
        thread = threading.Thread(target=download, args=(meter,), daemon=True)
        thread.start()
        try:
            running = True
            while running:
                thread.join(_REPORT_SECONDS)
                running = thread.is_alive()
                if on_progress:
                    on_progress(min(transfer.received, total or transfer.received), total)
        finally:
            transfer.called_off = True
    if transfer.error:
        raise DisqError(
            f"The download of {name!r} broke off ({type(transfer.error).__name__}). "
            "Check the network and the free disk space, and try again."
        ) from transfer.error
