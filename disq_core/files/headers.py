"""Finding columns by their headers, however those are spelt."""

import re
from collections.abc import Mapping, Sequence


def header_key(header: str) -> str:
    return re.sub(r"[\W_]+", "", header).casefold()


def recognise(headers: Sequence[str], fields: Mapping[str, Sequence[str]]) -> dict[str, str]:
    by_key = {header_key(header): header for header in reversed(headers)}
    found = {field: [by_key[k] for k in keys if k in by_key] for field, keys in fields.items()}
    return {field: matches[0] for field, matches in found.items() if matches}
