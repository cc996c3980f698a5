"""Writes docs/reference/commands.md from the command's parser: `python -m scripts.commands`."""

import re
from argparse import Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from pathlib import Path

from disq_cli.main import build_parser
from disq_cli.options.command import Parser

PAGE = Path(__file__).parent.parent / "docs/reference/commands.md"
INTRODUCTION = """\
# Commands

This page has what `disq COMMAND --help` prints. `python -m scripts.commands` writes it, so do not
edit it by hand. Every command also takes `--db`, which names the database, and `--json`.
[Scripting](scripting.md) describes the JSON, the exit statuses and the settings.
"""
SHARED = ("help", "db", "json")


def commands(parser: ArgumentParser) -> Iterator[ArgumentParser]:
    if isinstance(parser, Parser) and parser.declare:
        parser.declare(parser.add_argument)
    groups = [action for action in parser._actions if isinstance(action, _SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for child in group.choices.values():
            yield from commands(child)


def spelling(action: Action) -> str:
    """As it is typed, such as `--run RUN...`."""
    value = ",".join(action.choices or ()) or str(action.metavar or action.dest.upper())
    forms: dict[object, str] = {0: "", "?": f"[{value}]", "+": f"{value}...", "*": f"[{value}...]"}
    return " ".join([*action.option_strings, forms.get(action.nargs, value)]).strip()


def meaning(action: Action) -> str:
    """Its help, with the default filled in as argparse does."""
    return re.sub(r"\s+", " ", (action.help or "") % vars(action)).replace("|", r"\|")


def section(parser: ArgumentParser, described: dict[tuple[str, str], str]) -> str:
    """`described` has the first command to take each option, which later commands refer to."""
    actions = [action for action in parser._actions if action.dest not in SHARED]
    required = [action for action in actions if action.required or not action.option_strings]
    usage = " ".join([parser.prog, *map(spelling, required)])
    lines = [f"## {parser.prog}", "", f"`{usage}`: {parser.description}."]
    rows = []
    repeated: dict[str, list[str]] = {}
    for action in actions:
        if action in required and not action.help:
            continue
        first = described.setdefault((spelling(action), meaning(action)), parser.prog)
        if first == parser.prog:
            rows.append(f"| `{spelling(action)}` | {meaning(action)} |")
        else:
            repeated.setdefault(first, []).append(f"`{spelling(action)}`")
    for first, names in repeated.items():
        rows.append(f"| {', '.join(names)} | as for [`{first}`](#{first.replace(' ', '-')}) |")
    if rows:
        lines += ["", "| Argument | Meaning |", "|---|---|", *rows]
    return "\n".join(lines) + "\n"


def reference() -> str:
    described: dict[tuple[str, str], str] = {}
    sections = [section(parser, described) for parser in commands(build_parser())]
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
