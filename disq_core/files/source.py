"""Files and folders on disk, as the readers take them."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath
from typing import IO

from disq_core.errors import DisqError
from disq_core.files import limits


@dataclass(frozen=True)
class SourceFile:
    """A file from disk or from an upload. `name` is for messages and ids, never for the format.

    `encoding` is the one that the user has named.
    """

    name: str
    data: bytes
    encoding: str | None = None


@dataclass(frozen=True)
class UnreadFile:
    """A file that may be too large to hold, and can be opened again and again."""

    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]

    @classmethod
    def holding(cls, name: str, data: bytes) -> "UnreadFile":
        return cls(name, len(data), partial(io.BytesIO, data))

    def read(self, encoding: str | None = None) -> SourceFile:
        limits.check_file_size(self.name, self.size)
        with self.open() as stream:
            return SourceFile(self.name, stream.read(), encoding)


def load_files(paths: Iterable[Path], encoding: str | None = None) -> tuple[SourceFile, ...]:
    return tuple(file.read(encoding) for file in find_files(paths))


def find_files(paths: Iterable[Path]) -> list[UnreadFile]:
    """Each file once, in the order given; a folder's files are sorted by name."""
    files: dict[Path, UnreadFile] = {}
    for named in paths:
        with _reading(named):
            for path in _files_at(named):
                files.setdefault(path.resolve(), _unread(path))
    return list(files.values())


def _unread(path: Path) -> UnreadFile:
    @contextmanager
    def opened() -> Iterator[IO[bytes]]:
        with _reading(path), path.open("rb") as stream:
            yield stream

    # A name that is not valid Unicode could be neither stored nor printed.
    name = path.as_posix().encode(errors="replace").decode()
    if path.is_file():
        return UnreadFile(name, path.stat().st_size, opened)
    # A pipe can be read only once.
    with opened() as stream:
        return UnreadFile.holding(name, stream.read())


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise DisqError(f"{path}: there is no such file or folder.") from None
    except OSError as error:
        name = error.filename or path
        raise DisqError(f"{name}: it cannot be read ({error.strerror}).") from error


def is_clutter(path: PurePath) -> bool:
    """Whether an operating system or an editor left this in a folder, rather than the user."""
    return any(
        (part.startswith((".", "~$")) and part != "..")
        or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in path.parts
    )


def _files_at(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = []
    for file in _walk(path):
        files.append(file)
        if len(files) > limits.FILES:
            raise DisqError(f"{path}: the folder holds over {limits.FILES:,} files.")
    if not files:
        raise DisqError(f"{path}: the folder holds no files.")
    return files


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_clutter(PurePath(path.name)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path)
