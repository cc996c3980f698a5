"""Zip files, unpacked in memory."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.source import SourceFile, is_clutter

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


def members_named(file: SourceFile, *names: str) -> list[bytes]:
    """In any folder of the zip."""
    with _opened(file) as archive:
        _check_totals(file, len(archive.infolist()), _size(archive))
        found = {PurePosixPath(name).name: name for name in archive.namelist()}
        if lacking := [name for name in names if name not in found]:
            raise DisqError(
                f"{file.name} holds no {lacking[0]}. Download the report as a zip again."
            )
        return [archive.read(found[name]) for name in names]


def is_workbook(file: SourceFile) -> bool:
    if not file.data.startswith(_SIGNATURES):
        return False
    with _opened(file) as archive:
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
        with _opened(file) as archive:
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
            for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
                name = entry.filename.replace("\\", "/")
                if name.endswith("/") or is_clutter(PurePosixPath(name)):
                    continue
                if entry.flag_bits & 1:
                    raise DisqError(f"{file.name}: the zip has a password. Unpack it first.")
                with archive.open(entry) as member:
                    members.append(SourceFile(f"{file.name}/{name}", member.read(entry.file_size)))
        if not members:
            raise DisqError(f"{file.name}: the zip holds no files.")
        return members


@contextmanager
def _opened(file: SourceFile) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            yield archive
    except _DAMAGE as error:
        raise DisqError(
            f"{file.name}: the zip or workbook is damaged ({error}). Save it again."
        ) from error


def _size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in archive.infolist())


def _check_totals(file: SourceFile, count: int, size: int) -> None:
    if count > limits.FILES or size > limits.UNPACKED_BYTES:
        raise DisqError(
            f"{file.name}: unpacked, it is over the limit of {limits.FILES:,} files or "
            f"{limits.UNPACKED_BYTES // limits.MEGABYTE} MB. Import it in parts."
        )
