"""Zip files, unpacked in memory or as streams."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.source import SourceFile, UnreadFile, is_clutter

_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_OFFICE_MEMBERS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


def unpack(files: Iterable[SourceFile]) -> list[SourceFile]:
    """The files, with each zip replaced by its members. Office documents stay whole."""
    unpacker = _Unpacker()
    return [member for file in files for member in unpacker.members(file, depth=1)]


def unread_members(file: UnreadFile) -> list[UnreadFile]:
    """A zip's files, of any size, to be read as streams. Any other file stands for itself."""
    with file.open() as stream:
        if not stream.read(4).startswith(_SIGNATURES):
            return [file]
        with _opened(file.name, stream) as archive:
            entries = _entries(file.name, archive)

    @contextmanager
    def opened(entry: zipfile.ZipInfo) -> Iterator[IO[bytes]]:
        with (
            file.open() as whole,
            _opened(file.name, whole) as archive,
            archive.open(entry) as member,
        ):
            yield member

    return [
        UnreadFile(f"{file.name}/{name}", entry.file_size, partial(opened, entry))
        for name, entry in entries
    ]


def members_named(file: SourceFile, *names: str) -> list[bytes]:
    """In any folder of the zip."""
    with _opened(file.name, io.BytesIO(file.data)) as archive:
        _check_totals(file, len(archive.infolist()), _size(archive))
        paths = {PurePosixPath(name).name: name for name in archive.namelist()}
        if lacking := [name for name in names if name not in paths]:
            raise DisqError(
                f"{file.name} holds no {lacking[0]}. Download the report as a zip again."
            )
        return [archive.read(paths[name]) for name in names]


def is_workbook(file: SourceFile) -> bool:
    if not file.data.startswith(_SIGNATURES):
        return False
    with _opened(file.name, io.BytesIO(file.data)) as archive:
        _check_totals(file, len(archive.infolist()), _size(archive))
        return "xl/workbook.xml" in archive.namelist()


class _Unpacker:
    """Counts across all the zips of an import, as small ones can hold each other."""

    def __init__(self) -> None:
        self._count = 0
        self._size = 0
        self._budget = limits.Budget()

    def members(self, file: SourceFile, depth: int) -> Iterator[SourceFile]:
        limits.check_file_size(file.name, len(file.data))
        members = self._extract(file, depth) if file.data.startswith(_SIGNATURES) else None
        if members is None:
            self._budget.spend(file.name, file.data)
            yield file
            return
        for member in members:
            yield from self.members(member, depth + 1)

    def _extract(self, file: SourceFile, depth: int) -> list[SourceFile] | None:
        with _opened(file.name, io.BytesIO(file.data)) as archive:
            if _OFFICE_MEMBERS.intersection(archive.namelist()):
                return None
            if depth > limits.ZIP_DEPTH:
                raise DisqError(
                    f"{file.name}: zips are nested over {limits.ZIP_DEPTH} deep. Unpack it first."
                )
            self._count += len(archive.infolist())
            self._size += _size(archive)
            _check_totals(file, self._count, self._size)
            members = []
            for name, entry in _entries(file.name, archive):
                with archive.open(entry) as member:
                    data = member.read(entry.file_size)
                members.append(SourceFile(f"{file.name}/{name}", data, file.encoding))
            return members


def _entries(name: str, archive: zipfile.ZipFile) -> list[tuple[str, zipfile.ZipInfo]]:
    """The user's files in it, by name."""
    entries = []
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        path = entry.filename.replace("\\", "/")
        if path.endswith("/") or is_clutter(PurePosixPath(path)):
            continue
        if entry.flag_bits & 1:
            raise DisqError(f"{name}: the zip has a password. Unpack it first.")
        entries.append((path, entry))
    if not entries:
        raise DisqError(f"{name}: the zip holds no files.")
    return entries


@contextmanager
def _opened(name: str, stream: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(stream) as archive:
            yield archive
    except _DAMAGE as error:
        raise DisqError(f"{name}: the zip or workbook is damaged. Save it again.") from error


def _size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _check_totals(file: SourceFile, count: int, size: int) -> None:
    if count > limits.FILES or size > limits.UNPACKED_BYTES:
        raise DisqError(
            f"{file.name}: unpacked, it is over the limit of {limits.FILES:,} files or "
            f"{limits.UNPACKED_BYTES // limits.MEGABYTE} MB. Import it in parts."
        )
