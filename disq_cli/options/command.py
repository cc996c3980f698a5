"""What every command has."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Callable
from typing import Any, NoReturn

DB_HELP = "a SQLite file or a PostgreSQL URL (default: DISQ_DB, else your data folder)"


class Parser(ArgumentParser):
    """`declare` adds options that take long to import, once this command is the one in use."""

    declare: Callable[[Any], None] | None = None

    def complete(self) -> None:
        declare, self.declare = self.declare, None
        if declare:
            declare(self.add_argument)

    def parse_known_args(self, *args: Any, **options: Any) -> Any:
        self.complete()
        return super().parse_known_args(*args, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"disq: {message}. See `{self.prog} --help`.\n")


def group(parser: ArgumentParser) -> Any:
    return parser.add_subparsers(required=True, metavar="COMMAND", title="commands")


def command(
    parent: Any,
    name: str,
    handler: str,
    summary: str,
    *positionals: str,
    later: Callable[[Any], None] | None = None,
) -> Any:
    """Returns the command's `add_argument`."""
    parser = parent.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=handler)
    parser.declare = later
    for positional in positionals:
        parser.add_argument(positional, metavar=positional.upper())
    parser.add_argument("--db", default=SUPPRESS, help=DB_HELP)
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON value"
    )
    return parser.add_argument
