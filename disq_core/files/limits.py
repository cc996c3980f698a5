"""What an import refuses. Each limit is well above the largest public corpus that we read."""

from disq_core.errors import DisqError

MEGABYTE = 1_000_000

FILE_BYTES = 200 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
LINES = 1_000_000
CELLS = 10_000_000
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


class Budget:
    """What the files of one import hold together. A row or a cell takes far more than its bytes."""

    def __init__(self) -> None:
        self._left = {"bytes": UNPACKED_BYTES, "lines": LINES, "cells": CELLS}

    def spend(self, name: str, data: bytes) -> None:
        check_file_size(name, len(data))
        self._left["bytes"] -= len(data)
        self._left["lines"] -= max(map(data.count, (b"\n", b"\r", b"{")))
        self._left["cells"] -= max(map(data.count, (b",", b";", b"\t", b"|", b"[")))
        if min(self._left.values()) < 0:
            raise DisqError(
                f"{name}: an import holds at most {UNPACKED_BYTES // MEGABYTE} MB, {LINES:,} lines "
                f"or records, and {CELLS:,} cells. Import it in parts."
            )


def check_text(name: str, text: str) -> None:
    if not text:
        raise DisqError(f"{name} is empty")
    if len(text) > SENTENCE_CHARACTERS:
        raise DisqError(
            f"{name} has {len(text):,} characters, over the limit of {SENTENCE_CHARACTERS:,}"
        )
