"""A program written against a release gets from every later one what it got then."""

import contextlib

import pytest

from disq_cli.main import build_parser
from tests.releases.interface import outputs, recorded
from tests.releases.snapshot import assert_kept
from tests.test_docs import leaves

RECORDED = recorded()


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("interface")):
        return outputs()


def test_every_call_gives_what_was_recorded(given):
    assert given.keys() == RECORDED.keys()
    for call, value in RECORDED.items():
        assert_kept(value, given[call], call)


def test_every_command_that_prints_json_is_recorded():
    commands = {parser.prog.removeprefix("disq ") for parser in leaves(build_parser())}
    missing = {name for name in commands if not any(c.startswith(name) for c in RECORDED)}
    assert missing == {"serve", "worker"}
