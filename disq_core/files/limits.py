"""What an import refuses. Each limit is well above the largest public corpus that we read."""

from disq_core.errors import DisqError

MEGABYTE = 1_000_000

FILE_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 500 * MEGABYTE
FILES = 20_000
ZIP_DEPTH = 3
JSON_DEPTH = 50
SENTENCE_CHARACTERS = 10_000
PARAGRAPH_CHARACTERS = 100_000
COLUMNS = 1_000


def check_file_size(name: str, size: int) -> None:
    if size > FILE_BYTES:
        raise DisqError(
            f"{name}: the file is over the limit of {FILE_BYTES // MEGABYTE} MB. "
            "Split it into smaller files."
        )


def check_text(name: str, text: str) -> None:
    if not text:
        raise DisqError(f"{name} is empty")
    if len(text) > SENTENCE_CHARACTERS:
        raise DisqError(
            f"{name} has {len(text):,} characters, over the limit of {SENTENCE_CHARACTERS:,}"
        )
