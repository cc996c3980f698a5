"""Files and folders on disk, as the readers take them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from disq_core.errors import DisqError
from disq_core.files import limits


@dataclass(frozen=True)
class SourceFile:
    """A file from disk or from an upload. `name` is for messages and ids, never for the format."""

    name: str
    data: bytes


def load_files(paths: Iterable[Path]) -> tuple[SourceFile, ...]:
    """Each file once, in the order given; a folder's files are sorted by name."""
    files: dict[Path, SourceFile] = {}
    for given in paths:
        try:
            for path in _files_at(given):
                limits.check_file_size(str(path), path.stat().st_size)
                # A name that is not valid Unicode could be neither stored nor printed.
                name = path.as_posix().encode(errors="replace").decode()
                files.setdefault(path.resolve(), SourceFile(name, path.read_bytes()))
        except FileNotFoundError:
            raise DisqError(f"{given}: there is no such file or folder.") from None
        except OSError as error:
            raise DisqError(
                f"{error.filename or given}: it cannot be read ({error.strerror})."
            ) from error
    return tuple(files.values())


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
    found = []
    for file in _walk(path):
        found.append(file)
        if len(found) > limits.FILES:
            raise DisqError(f"{path}: the folder holds over {limits.FILES:,} files.")
    if not found:
        raise DisqError(f"{path}: the folder holds no files.")
    return found


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if is_clutter(PurePath(path.name)):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path)
