"""The parser of the command line."""

from argparse import ArgumentParser

from disq_cli.options import data, finder, runs, server, studies
from disq_cli.options.command import DB_HELP, Parser, group
from disq_core import __version__


def build_parser() -> ArgumentParser:
    parser = Parser(
        prog="disq",
        description="Probe how models understand discourse, and have people judge the answers.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"DISQ Studio {__version__}")
    parser.add_argument("--db", help=DB_HELP)
    parser.add_argument("--json", action="store_true", help="print one JSON value")
    commands = group(parser)
    for area in (server, data, runs, studies, finder):
        area.declare(commands)
    return parser
