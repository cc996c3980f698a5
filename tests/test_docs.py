import argparse
import re
from importlib.util import find_spec

from disq_cli.main import build_parser
from tests.conftest import ROOT

COMMANDS = (ROOT / "docs/commands.md").read_text()


def leaves(parser):
    if parser.declare:
        parser.declare(parser.add_argument)
    groups = [a for a in parser._actions if isinstance(a, argparse._SubParsersAction)]
    if not groups:
        yield parser
    for group in groups:
        for child in group.choices.values():
            yield from leaves(child)


def test_every_command_and_option_is_documented():
    for parser in leaves(build_parser()):
        assert f"`{parser.prog}" in COMMANDS
        for option in (name for action in parser._actions for name in action.option_strings):
            assert option == "-h" or re.search(rf"{option}(?![\w-])", COMMANDS), option


def test_every_setting_is_documented():
    sources = (
        p
        for top in ("db", "disq_cli", "disq_core", "disq_workflows", "pages")
        for p in (ROOT / top).rglob("*.py")
    )
    names = {name for path in sources for name in re.findall(r'"(DISQ_\w+)"', path.read_text())}
    assert names == set(re.findall(r"^\| `(DISQ_\w+)`", COMMANDS, re.MULTILINE))


def test_links_between_the_docs_lead_somewhere():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_files_that_the_docs_name_exist():
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for name in re.findall(r"`(\w+/[\w/]+\.(?:py|js))`", page.read_text()):
            assert (ROOT / name).exists() or (ROOT / "disq_core" / name).exists(), name
        for name in re.findall(r"python -m (benchmarks\.[a-z_]+)", page.read_text()):
            assert find_spec(name), name
