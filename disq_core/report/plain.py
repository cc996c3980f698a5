"""Records as plain JSON values."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from disq_core.spec import Record, Spec
from disq_core.statistics.estimate import Estimate


def plain(value: Any) -> Any:
    # A large study has millions of these, and the checks below are slow.
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, Estimate):
        return value.as_json()
    if isinstance(value, Record):
        return value.record()
    if isinstance(value, Spec):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    return value
