"""What a user asks for, checked once. Its options become a command's flags and a page's fields."""

from collections.abc import Iterable
from types import UnionType
from typing import Any, Self, cast, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from disq_core.errors import DisqError


class Spec(BaseModel):
    """A frozen request. A value that does not fit raises `DisqError`, and names its option."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            if name not in type(self).model_fields:
                raise DisqError(f"There is no option {name!r}.") from None
            field = type(self).model_fields[name]
            label, rule = field.title or name, _rule(field, fault["type"], fault["msg"])
            raise DisqError(f"“{label}” {rule}, not {fault['input']!r:.60}.") from None

    def changed(self, **values: Any) -> Self:
        """A copy with other values, which are checked too."""
        return type(self)(**dict(self) | values)

    def values_of(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def is_set(self, name: str) -> bool:
        """Whether an option has another value than its default."""
        return bool(getattr(self, name) != type(self).model_fields[name].get_default())


def _rule(field: FieldInfo, fault: str, message: str) -> str:
    """What a value must be. One that is out of range is told both ends."""
    if not fault.startswith(("greater_than", "less_than")):
        return message.removeprefix("Input ").replace("should", "must")
    limits = _limits(field)
    if {"ge", "le"} <= limits.keys():
        return f"must be {limits['ge']:,} to {limits['le']:,}"
    words = {"ge": "{:,} or more", "gt": "above {:,}", "le": "at most {:,}", "lt": "under {:,}"}
    return "must be " + " and ".join(words[name].format(limit) for name, limit in limits.items())


def _limits(field: FieldInfo) -> dict[str, Any]:
    return {
        name: getattr(limit, name)
        for name in ("ge", "gt", "le", "lt")
        for limit in field.metadata
        if hasattr(limit, name)
    }


class Record(BaseModel):
    """What is found out on the way, and stored as JSON. It keeps keys that it does not declare."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)

    def __bool__(self) -> bool:
        """Whether anything has been set."""
        return bool(self.model_fields_set)

    def record(self) -> dict[str, Any]:
        """As it is stored and exported: what has been set, and no defaults."""
        return self.model_dump(mode="json", exclude_unset=True)

    def changed(self, **values: Any) -> Self:
        return type(self)(**self.record() | values)


def option(
    default: Any,
    label: str,
    meaning: str,
    *,
    flag: str | None = None,
    metavar: str | None = None,
    choices: dict[str, str] | None = None,
    unset: str | None = None,
    **limits: Any,
) -> Any:
    """A field that the command and the page both offer.

    `label` names it on the page, and `meaning` explains it in both. Its `flag` is its name unless
    another is given. The flag of a switch that is on by default turns it off, so its help is "do
    not" and the label. `choices` have the page's words for each value, `unset` those for no value,
    and `limits` are pydantic's, such as `ge`.
    """
    extra: dict[str, Any] = {"flag": flag, "metavar": metavar, "choices": choices, "unset": unset}
    return Field(default, title=label, description=meaning, json_schema_extra=extra, **limits)


def options_of(spec: type[Spec]) -> dict[str, FieldInfo]:
    """The fields that were made with `option`."""
    return {name: field for name, field in spec.model_fields.items() if field.title}


def extras_of(field: FieldInfo) -> dict[str, Any]:
    """Its `flag`, `metavar`, `choices` and `unset`."""
    return cast(dict[str, Any], field.json_schema_extra)


def value_type(field: FieldInfo) -> type:
    """Such as int or list, whatever its members are and whether or not it may be None."""
    kind = field.annotation
    if isinstance(kind, UnionType):
        kind = get_args(kind)[0]
    return cast(type, get_origin(kind) or kind)


def flag_of(spec: type[Spec], name: str) -> str:
    """Without its dashes."""
    return str(extras_of(spec.model_fields[name])["flag"] or name.replace("_", "-"))


def describe_options(spec: Spec, names: Iterable[str]) -> list[str]:
    """Those of these options that are set, each as its flag and its value."""
    described = []
    for name in filter(spec.is_set, names):
        flag, value = flag_of(type(spec), name).replace("-", " "), getattr(spec, name)
        text = " ".join(value) if isinstance(value, list) else value
        described.append(flag if isinstance(value, bool) else f"{flag} {text}")
    return described
