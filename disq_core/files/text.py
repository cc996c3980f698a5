"""From bytes to text: the one decoder that every reader goes through."""

import io
import json
import re
from collections.abc import Iterator
from functools import partial

from disq_core.errors import DisqError
from disq_core.files import limits
from disq_core.files.source import SourceFile, UnreadFile

_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"PK\x03\x04": "a document but not an Excel workbook. Save it as .xlsx, CSV or plain text",
    b"%PDF": "a PDF. Save its text as plain text",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PAR1": "a Parquet file. Save it as CSV or JSON Lines",
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FENCE = re.compile(r"(\s*)```\w* *(?=[\r\n])")
# Python on Windows doubles the carriage return when a CSV is opened in text mode.
LINE_END = re.compile(r"\r{0,2}\n|\r")


def decode(file: SourceFile) -> str:
    """The text as written, line ends included, less byte-order and end-of-file marks.

    It is Unicode unless the user names another encoding. The bytes of a few rows cannot tell
    Windows-1252 from Windows-1250, and a wrong guess would store other letters.
    """
    for signature, advice in _NOT_TEXT.items():
        if file.data.startswith(signature):
            raise DisqError(f"{file.name}: this is {advice}.")
    encoding = _encoding(file.data, file.encoding)
    try:
        text = file.data.decode(encoding)
    except UnicodeDecodeError as error:
        line = len(split_lines(error.object[: error.start].decode(encoding, "replace")))
        raise DisqError(
            f"{file.name}, line {line}: this is not text in {encoding.upper().removesuffix('-SIG')}"
            ". Save the file as UTF-8 (in Excel, as CSV UTF-8). For an import or for agreement, "
            "you can also name its encoding with --encoding or in the app, such as windows-1252 "
            "(Western Europe) or windows-1250 (Central Europe)."
        ) from None
    except (LookupError, ValueError):
        raise DisqError(f"{encoding!r} is no encoding. One is windows-1252, for example.") from None
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")
    if control := _CONTROL.search(text):
        line = len(split_lines(text[: control.start()]))
        raise DisqError(
            f"{file.name}, line {line}: this is not text (it has the control character "
            f"U+{ord(control[0]):04X}). Save it as UTF-8 text or as .xlsx."
        )
    # Files that were joined end to end each bring a mark.
    return _unfenced(text.replace("\n\ufeff", "\n"))


def stream_lines(file: UnreadFile) -> Iterator[tuple[int, str]]:
    """The lines of a Unicode file that are not blank, with their numbers.

    A byte that is no text comes as a lone surrogate, so that the reader can name its line.
    """
    with file.open() as stream:
        encoding = _encoding(stream.read(4), None)
        stream.seek(0)
        text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
        try:
            for number, line in enumerate(iter(partial(text.readline, limits.FILE_BYTES), ""), 1):
                if line.strip():
                    yield number, line
        except UnicodeError:
            raise DisqError(f"{file.name}: this is not text. Save it as UTF-8.") from None


def _encoding(data: bytes, named: str | None) -> str:
    """A file that shows itself to be Unicode, even among others that are named, is read so."""
    shown = json.detect_encoding(data)
    if not named or shown != "utf-8":
        return shown
    shows_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    return shown if shows_utf8 else named


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, leaves form feeds and Unicode separators inside their line."""
    return LINE_END.split(text)


def _unfenced(text: str) -> str:
    """Data pasted from a chat or a README comes between two lines of ```."""
    fence = _FENCE.match(text)
    if fence and text.rstrip().endswith("\n```"):
        return fence[1] + text.rstrip()[fence.end() : -len("```")]
    return text
