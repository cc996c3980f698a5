"""What every command has."""

from argparse import SUPPRESS, ArgumentParser
from typing import Any

DB_HELP = "a SQLite file or a PostgreSQL URL (default: DISQ_DB, else your data folder)"


def group(parser: ArgumentParser) -> Any:
    return parser.add_subparsers(required=True, metavar="COMMAND", title="commands")


def command(parent: Any, name: str, handler: str, summary: str, *positionals: str) -> Any:
    """Returns the command's `add_argument`."""
    parser = parent.add_parser(name, help=summary, description=summary, allow_abbrev=False)
    parser.set_defaults(handler=handler)
    for positional in positionals:
        parser.add_argument(positional, metavar=positional.upper())
    parser.add_argument("--db", default=SUPPRESS, help=DB_HELP)
    parser.add_argument(
        "--json", action="store_true", default=SUPPRESS, help="print one JSON value"
    )
    return parser.add_argument
