import json
import shutil
from functools import cache

import pytest

from disq_cli.main import build_parser, main

built_once = cache(build_parser)


@pytest.fixture
def disq(tmp_path, monkeypatch, capsys, blank_sqlite):
    """Runs a command with --json, and returns its value. With `fails`, returns its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("disq_cli.main.build_parser", built_once)
    if not (tmp_path / "disq.db").exists():
        shutil.copy(blank_sqlite, tmp_path / "disq.db")
    monkeypatch.setenv("DISQ_DB", str(tmp_path / "disq.db"))

    def run(*args, fails=False):
        status = main([*map(str, args), "--json"])
        out, err = capsys.readouterr()
        assert status == (2 if fails else 0), err
        assert not (fails and out)
        return err if fails else json.loads(out)

    return run
