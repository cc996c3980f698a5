"""From bytes to text: the one decoder that every reader goes through."""

import re
from typing import NamedTuple

import chardet

from disq_core.errors import DisqError
from disq_core.files.source import SourceFile

WINDOWS = "Windows-1252"

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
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


class Decoded(NamedTuple):
    text: str
    encoding: str


def decode(file: SourceFile) -> Decoded:
    """The text as written, line ends included, less byte-order and end-of-file marks."""
    for signature, advice in _NOT_TEXT.items():
        if file.data.startswith(signature):
            raise DisqError(f"{file.name}: this is {advice}.")
    found = chardet.detect(file.data, max_bytes=len(file.data) or 1, include_encodings=_ENCODINGS)
    # Read as Windows-1252, UTF-8 with a stray byte would have every other accent garbled.
    garbles = found["encoding"] == WINDOWS and _is_mostly_utf8(file.data)
    encoding = "UTF-8" if garbles else found["encoding"] or "UTF-8"
    try:
        # Windows-1252 leaves five bytes undefined.
        text = file.data.decode(encoding, "replace" if encoding == WINDOWS else "strict")
    except UnicodeDecodeError as error:
        line = len(split_lines(error.object[: error.start].decode(encoding, "replace")))
        known = f"the file is {encoding.upper().removesuffix('-SIG')}, but this line is not"
        cause = known if found["encoding"] else "this is not text in UTF-8, UTF-16 or Windows-1252"
        raise DisqError(
            f"{file.name}, line {line}: {cause}. Mend the line and save the file as UTF-8."
        ) from None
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
    return LINE_END.split(text)


def _unfenced(text: str) -> str:
    """Data pasted from a chat or a README comes between two lines of ```."""
    fence = _FENCE.match(text)
    if fence and text.rstrip().endswith("\n```"):
        return fence[1] + text.rstrip()[fence.end() : -len("```")]
    return text


def _is_mostly_utf8(data: bytes) -> bool:
    """Windows-1252 text forms a valid UTF-8 sequence only by rare accident."""
    text = data.decode(errors="replace")
    broken = text.count("\ufffd")
    sound = len(text) - len(text.encode("ascii", "ignore")) - broken
    return sound * 4 >= broken
