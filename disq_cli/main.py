"""The entry point. It imports a command only when that is run, so `--help` answers at once."""

import io
import os
import signal
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from importlib import import_module

from disq_cli.options import data, finder, runs, server, studies, texts
from disq_cli.options.command import DB_HELP, JSON_HELP, Parser, error_text, group
from disq_core import __version__
from disq_core.errors import DisqError


def main(argv: Sequence[str] | None = None) -> int:
    # On Windows, output to a file or a pipe is in a code page, which has no α and no arrows.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    args = build_parser().parse_args(argv)
    module, function = args.handler
    handler = signal.getsignal(signal.SIGTERM)
    # Schedulers stop a command with SIGTERM, which must keep its work too. The app sees to its own.
    if function != "serve":
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        output = getattr(import_module(f"disq_cli.commands.{module}"), function)(args)
        if output is not None:
            output.show(as_json=args.json)
    except DisqError as error:
        print(error_text(str(error)), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has had enough; Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0


def build_parser() -> ArgumentParser:
    parser = Parser(
        prog="disq",
        description="Probe how models understand discourse, and have people judge the answers.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"DISQ Studio {__version__}")
    parser.add_argument("--db", help=DB_HELP)
    parser.add_argument("--json", action="store_true", help=JSON_HELP)
    commands = group(parser)
    for area in (server, data, runs, texts, studies, finder):
        area.declare(commands)
    return parser
