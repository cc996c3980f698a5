"""Downloads from the hub that report their progress and can be called off."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from multiprocessing.pool import ThreadPool
from typing import Any

from huggingface_hub import hf_hub_download
from huggingface_hub.utils import logging, tqdm

from disq_core.errors import DisqError
from disq_core.models.contract import Progress

_REPORT_SECONDS = 0.5


@contextmanager
def silent_hub(on_bytes: Callable[[int], None] = lambda _: None) -> Iterator[Any]:
    """Quiets the hub's log, and yields a progress bar class that draws nothing."""

    class Meter(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": True, "file": io.StringIO()})
            self.update(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            on_bytes(int(n or 0))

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
    received, wanted = 0, True

    def count(size: int) -> None:
        nonlocal received
        if not wanted:
            raise DisqError("The download was called off.")
        received += size

    # The hub's client cannot be cancelled while the network stalls, so it gets a thread.
    with silent_hub(count) as meter, ThreadPool(1) as pool:
        fetch = partial(hf_hub_download, name, revision=commit, tqdm_class=meter)
        files, ended = pool.apply_async(lambda: list(map(fetch, sizes))), False
        try:
            while not ended:
                files.wait(_REPORT_SECONDS)
                ended = files.ready()
                if on_progress:
                    on_progress(min(received, total or received), total)
        finally:
            wanted = False
    try:
        files.get()
    except Exception as error:
        raise DisqError(
            f"The download of {name!r} broke off ({type(error).__name__}). "
            "Check the network and the free disk space, and try again."
        ) from error
