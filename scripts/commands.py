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
# Up to this many of an earlier command's options are described again, and more get a link.
MOST_REPEATED = 3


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
    value = str(action.metavar or action.dest.upper())
    if action.choices:
        value = "{" + ",".join(action.choices) + "}"
    forms: dict[object, str] = {0: "", "?": f"[{value}]", "+": f"{value}...", "*": f"[{value}...]"}
    return " ".join([*action.option_strings, forms.get(action.nargs, value)]).strip()


def meaning(action: Action) -> str:
    """Its help, with the default filled in as argparse does."""
    return re.sub(r"\s+", " ", (action.help or "") % vars(action)).replace("|", r"\|")


def section(parser: ArgumentParser, described: dict[tuple[str, str], str]) -> str:
    """`described` has the first command to take each option, for later commands to link to."""
    actions = [action for action in parser._actions if action.dest not in SHARED]
    required = [action for action in actions if action.required or not action.option_strings]
    usage = " ".join([parser.prog, *map(spelling, required)])
    lines = [f"## {parser.prog}", "", f"`{usage}`: {parser.description}."]
    by_first: dict[str, list[Action]] = {parser.prog: []}
    for action in actions:
        first = described.setdefault((spelling(action), meaning(action)), parser.prog)
        by_first.setdefault(first, []).append(action)
    references = {
        first: shared
        for first, shared in by_first.items()
        if first != parser.prog and len(shared) > MOST_REPEATED
    }
    referred = [action for shared in references.values() for action in shared]
    rows = [
        f"| `{spelling(action)}` | {meaning(action)} |"
        for action in actions
        if action not in referred
    ]
    for first, shared in references.items():
        names = ", ".join(f"`{spelling(action)}`" for action in shared)
        rows.append(f"| {names} | as for [`{first}`](#{first.replace(' ', '-')}) |")
    if rows:
        lines += ["", "| Argument | Meaning |", "|---|---|", *rows]
    return "\n".join(lines) + "\n"


def reference() -> str:
    described: dict[tuple[str, str], str] = {}
    sections = [section(parser, described) for parser in commands(build_parser())]
    return "\n".join([INTRODUCTION, *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
