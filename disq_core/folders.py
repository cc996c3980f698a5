"""Where DISQ Studio keeps its files, and how it writes one whole."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path, user_data_path

from disq_core.errors import DisqError

PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


def data_folder() -> Path:
    """Holds the default database."""
    return _folder("DISQ_HOME", user_data_path("disq-studio"))


def cache_folder() -> Path:
    """Holds what can be fetched again, such as spaCy's pipeline."""
    return _folder("DISQ_CACHE", user_cache_path("disq-studio"))


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


@contextmanager
def atomic_write(target: Path, *, private: bool = False) -> Iterator[Path]:
    """A path to write to, which becomes `target` only once it is complete and on disk.

    It has the permissions of the file that it replaces. A `private` one is its owner's alone.
    """
    partial = target.parent / f".{target.name}.{os.getpid()}.partial"
    try:
        partial.unlink(missing_ok=True)
        partial.touch(PRIVATE_FILE if private else 0o666)
        if target.is_file() and not private:
            shutil.copymode(target, partial)
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise DisqError(f"{target} could not be written: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_file(target: Path, content: bytes) -> None:
    with atomic_write(target) as partial:
        partial.write_bytes(content)
