"""From bytes to text: the one decoder that every reader goes through."""

import codecs
import re
from typing import NamedTuple

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile

WINDOWS = "Windows-1252"
# Python on Windows doubles the carriage return when a CSV is opened in text mode.
LINE_END = r"\r{0,2}\n|\r"

# UTF-32 comes first, as its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_NOT_TEXT = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as .xlsx or CSV",
    b"PK\x03\x04": "a document but not an Excel workbook. Save it as .xlsx, CSV or plain text",
    b"%PDF": "a PDF. Save its text as plain text",
    b"{\\rtf": "rich text. Save it as plain text",
    b"\x1f\x8b": "compressed with gzip. Unpack it first",
    b"PAR1": "a Parquet file. Save it as CSV or JSON Lines",
}
# Windows-1252 is Latin-1 but for these, and leaves five of them undefined.
_WINDOWS_LETTERS = {
    byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(0x80, 0xA0)
}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_FENCE = re.compile(r"(\s*)```\w* *(?=[\r\n])")
_LINE_END = re.compile(LINE_END)


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(file: SourceFile) -> Decoded:
    """The text as written, line ends included, less byte-order and end-of-file marks."""
    for signature, advice in _NOT_TEXT.items():
        if file.data.startswith(signature):
            raise DisqError(f"{file.name}: this is {advice}.")
    declared = _declared_encoding(file.data)
    encoding = declared or "UTF-8"
    try:
        text = file.data.decode(encoding)
    except UnicodeDecodeError as error:
        if declared or _is_mostly_utf8(file.data):
            line = len(split_lines(file.data[: error.start].decode(encoding, "replace")))
            raise DisqError(
                f"{file.name}, line {line}: the file is {encoding}, but this line is not. "
                "Mend the line and save the file as UTF-8."
            ) from None
        text, encoding = file.data.decode("latin-1").translate(_WINDOWS_LETTERS), WINDOWS
    text = text.lstrip("\ufeff").rstrip("\x1a\x00")
    if control := _CONTROL.search(text):
        line = len(split_lines(text[: control.start()]))
        raise DisqError(
            f"{file.name}, line {line}: this is not text (it has the control character "
            f"U+{ord(control[0]):04X}). Save it as UTF-8 text or as .xlsx."
        )
    # Files that were joined end to end each bring a mark.
    return Decoded(_unfenced(text.replace("\n\ufeff", "\n")), encoding)


def split_lines(text: str) -> list[str]:
    """Unlike `str.splitlines`, leaves form feeds and Unicode separators inside their line."""
    return _LINE_END.split(text)


def _unfenced(text: str) -> str:
    """Data pasted from a chat or a README comes between two lines of ```."""
    fence = _FENCE.match(text)
    if fence and text.rstrip().endswith("\n```"):
        return fence[1] + text.rstrip()[fence.end() : -len("```")]
    return text


def _declared_encoding(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # With no mark, UTF-16 shows in the zero half of each Latin letter.
    even, odd = data[0:400:2], data[1:400:2]
    if odd.count(0) > len(odd) / 2 > even.count(0):
        return "UTF-16-LE"
    if even.count(0) > len(even) / 2 > odd.count(0):
        return "UTF-16-BE"
    return None


def _is_mostly_utf8(data: bytes) -> bool:
    """Windows-1252 text forms a valid UTF-8 sequence only by rare accident."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return sound * 4 >= broken and b"\0" not in data
