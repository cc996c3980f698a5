"""The options that probes and kinds of study declare."""

from argparse import Namespace
from collections.abc import Mapping, Sequence
from typing import Any

from disq_core.options import Option

_PREFIX = "plugged_"


def declare_options(add: Any, owners: Mapping[str, Sequence[Option]]) -> None:
    """`owners` has each probe's or kind's. Those that share an option share its flag."""
    for option in {option.name: option for own in owners.values() for option in own}.values():
        how: dict[str, Any] = {"metavar": option.metavar, "choices": option.choices or None}
        if isinstance(option.default, bool):
            how = {"action": "store_const", "const": not option.default}
        elif isinstance(option.default, tuple):
            how["nargs"] = "+"
        elif option.default is not None:
            how["type"] = type(option.default)
        if not option.choices:
            how["metavar"] = option.metavar or option.name.upper()
        names = ", ".join(name for name, own in owners.items() if option in own)
        add(flag_of(option), dest=_PREFIX + option.name, help=f"{names}: {option.help}", **how)


def flag_of(option: Option) -> str:
    return f"--{option.flag or option.name.replace('_', '-')}"


def given_options(args: Namespace) -> dict[str, Any]:
    given = ((name, value) for name, value in vars(args).items() if value is not None)
    return {name.removeprefix(_PREFIX): value for name, value in given if name.startswith(_PREFIX)}
