"""A setting that a probe or a kind of study declares once, for the command and for the page."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Option:
    """The type of `default` makes it a switch, a number, text, or one or several of `choices`.

    `help` and `flag` (by default the name) are the command's; `label` and `hint` are the page's.
    A switch's flag turns its default round. `low` and `high` bound the page's field.
    With `open_ended`, the command takes words that are not among `choices`, for its owner to check.
    """

    name: str
    default: Any
    help: str
    label: str
    hint: str | None = None
    flag: str = ""
    metavar: str | None = None
    placeholder: str | None = None
    choices: Mapping[str, str] = field(default_factory=dict)
    open_ended: bool = False
    low: float | None = None
    high: float | None = None


def with_defaults(options: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    return {option.name: given.get(option.name, option.default) for option in options}
