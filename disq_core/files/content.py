"""A file's text and JSON, each worked out once however many formats look at it."""

from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from disq_core.files.archives import is_workbook
from disq_core.files.json_values import JsonRecord, json_records, looks_like_json
from disq_core.files.source import SourceFile
from disq_core.files.text import decode, split_lines


class Content:
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.name = file.name
        self.stem = PurePosixPath(file.name.replace("\\", "/")).stem

    @cached_property
    def is_workbook(self) -> bool:
        return is_workbook(self.file)

    @cached_property
    def text(self) -> str:
        return decode(self.file)

    @property
    def is_empty(self) -> bool:
        return not self.is_workbook and not self.text.strip()

    @cached_property
    def lines(self) -> list[tuple[int, str]]:
        """The lines that are not blank, with their numbers."""
        return [(n, line) for n, line in enumerate(split_lines(self.text), 1) if line.strip()]

    @property
    def is_json(self) -> bool:
        return not self.is_workbook and looks_like_json(self.text)

    @cached_property
    def records(self) -> list[JsonRecord]:
        return json_records(self.name, self.text)

    @property
    def first_object(self) -> dict[str, Any]:
        """What tells one JSON format from another; empty if the file has no JSON object."""
        records = self.records if self.is_json else []
        return next((r.value for r in records if isinstance(r.value, dict)), {})

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"
