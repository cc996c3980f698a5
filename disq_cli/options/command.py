"""What every command has, and how one takes the options of a spec."""

import sys
from argparse import SUPPRESS, ArgumentParser, HelpFormatter, Namespace
from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path
from shutil import get_terminal_size
from textwrap import fill
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from disq_core.spec import Spec

WIDTH = 100
DB_HELP = "use this SQLite file or PostgreSQL URL (default: DISQ_DB, else your data folder)"
JSON_HELP = "print the whole result as one JSON value, for a script"
DATASET_HELP = "the dataset's name"
SEED_HELP = "the seed of all that is drawn at random (default: 0)"
DEVICE_HELP = "run on cuda, mps or cpu (default: the first of these that exists)"
FULL_HELP = "print every row and table, and how the figures were made"
_TYPES: dict[str, type] = {"FILE": Path, "DIR": Path, "N": int, "SEED": int, "PORT": int}
_TYPES |= dict.fromkeys(("E", "THRESHOLD", "COSINE"), float)


def wrapped(text: str) -> str:
    """To `WIDTH`, but a link stays whole, so that it can be copied."""
    return "\n".join(
        fill(line, WIDTH, break_on_hyphens=False, break_long_words="://" not in line)
        for line in text.splitlines()
    )


def error_text(message: str) -> str:
    """Wrapped only for a terminal, so that a script finds the whole message on one line."""
    return wrapped(f"disq: {message}") if sys.stderr.isatty() else f"disq: {message}"


class Parser(ArgumentParser):
    """`declare` adds options that take long to import, once this command is the one in use."""

    declare: Callable[[Any], None] | None = None

    def _get_formatter(self) -> HelpFormatter:
        return HelpFormatter(self.prog, width=min(WIDTH, get_terminal_size().columns - 2))

    def parse_known_args(self, *args: Any, **options: Any) -> Any:
        declare, self.declare = self.declare, None
        if declare:
            declare(self.add_argument)
        return super().parse_known_args(*args, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, error_text(f"{message}. See `{self.prog} --help`.") + "\n")


def group(parser: ArgumentParser) -> Any:
    return parser.add_subparsers(required=True, metavar="COMMAND", title="commands")


def command(
    parent: Any,
    module: str,
    name: str,
    summary: str,
    /,
    *,
    function: str | None = None,
    full: bool = False,
    later: Callable[[Any], None] | None = None,
    **positionals: str,
) -> Any:
    """Its work is in a `module` of `disq_cli.commands`: a `function`, by default of its own name.

    Returns its `_add`, which `later` gets too. Each of the `positionals` has its help.
    """
    parser = parent.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=(module, function or name.replace("-", "_")))
    if later:
        parser.declare = lambda add_argument: later(partial(_add, add_argument))
    for positional, meaning in positionals.items():
        parser.add_argument(positional, metavar=positional.upper(), help=meaning)
    parser.add_argument("--db", default=SUPPRESS, help=DB_HELP)
    parser.add_argument("--json", action="store_true", default=SUPPRESS, help=JSON_HELP)
    if full:
        parser.add_argument("--full", action="store_true", help=FULL_HELP)
    return partial(_add, parser.add_argument)


def _add(add_argument: Any, usage: str, meaning: str, **how: Any) -> None:
    """`usage` is as it is typed: a switch such as "--yes", "--to FILE", or "--run RUN..."."""
    name, _, value = usage.partition(" ")
    if value.endswith("..."):
        how |= {"nargs": "+", "action": "extend", "default": []}
    if value := value.removesuffix("..."):
        how = {"metavar": value, "type": _TYPES.get(value)} | how
    add_argument(name, help=meaning, **how or {"action": "store_true"})


def declare_spec(
    add: Any, spec: type["Spec"], *, without: Collection[str] = (), owners: Iterable[Any] = ()
) -> None:
    """A flag for each of its options. One that is not given is left to the spec's default.

    `owners` are probes or kinds. The help names those among whose `options` it is.
    """
    from disq_core.spec import extras_of, flag_of, options_of, value_type

    for name, field in options_of(spec).items():
        if name in without:
            continue
        extras, kind, meaning = extras_of(field), value_type(field), field.description
        how: dict[str, Any] = {"metavar": extras["metavar"] or name.upper()}
        if kind is bool:
            how = {"action": "store_const", "const": not field.default}
            if field.default:
                meaning = f"do not {str(field.title).lower()}"
        elif kind is list:
            how |= {"nargs": "+", "action": "extend"}
            if extras["choices"]:
                meaning = f"{meaning}: {', '.join(extras['choices'])}"
        elif extras["choices"]:
            how = {"choices": list(extras["choices"])}
        elif kind in (int, float):
            how["type"] = kind
        if kind in (int, float, str) and field.default not in (None, ""):
            meaning = f"{meaning} (default: {field.default})"
        if names := [owner.name for owner in owners if name in owner.options]:
            meaning = f"{meaning} (only for {' and '.join(names)})"
        add(f"--{flag_of(spec, name)}", meaning, dest=name, **how)


def spec_values(args: Namespace, spec: type["Spec"]) -> dict[str, Any]:
    """Those of its options that were given."""
    from disq_core.spec import options_of

    parsed = {name: getattr(args, name, None) for name in options_of(spec)}
    return {name: value for name, value in parsed.items() if value is not None}
