import json

import pytest

from disq_cli.main import main


@pytest.fixture
def disq(tmp_path, monkeypatch, capsys):
    """Runs a command with --json, and returns its value. With `fails`, returns its message."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISQ_DB", str(tmp_path / "disq.db"))

    def run(*args, fails=False):
        status = main([*map(str, args), "--json"])
        out, err = capsys.readouterr()
        assert status == (2 if fails else 0), err
        assert not (fails and out)
        return err if fails else json.loads(out)

    return run
