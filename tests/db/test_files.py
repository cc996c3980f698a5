"""Who may read the database's files, and what a kill leaves of them."""

import os
import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from disq_core.errors import DisqError
from disq_core.folders import atomic_write
from disq_workflows.access import backup, local_owner
from disq_workflows.opening import open_database
from tests.releases.snapshot import restore

KILLED_WHILE_COPYING = """
import os, signal, sqlite3, sys
from db.database import Database
from db.upgrade import create_or_upgrade

def copy_file(database, target):
    kill = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
    sqlite3.connect(database.path).backup(sqlite3.connect(target), pages=1, progress=kill)

Database.copy_file = copy_file
create_or_upgrade(Database(sys.argv[1]))
"""


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("DISQ_DB", raising=False)
    monkeypatch.setenv("DISQ_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_a_new_database_and_its_folder_are_private(home):
    owner = local_owner(open_database())
    names = ("disq.db", "disq.db-wal", "disq.db-shm")
    assert {path.name: mode(path) for path in home.iterdir()} == dict.fromkeys(names, 0o600)
    assert mode(home) == 0o700 and owner.is_owner


def test_a_backup_is_private(owner, tmp_path):
    backup(owner, tmp_path / "copy.db")
    assert mode(tmp_path / "copy.db") == 0o600


@pytest.mark.parametrize("has_other_files", [False, True])
def test_an_upgrade_makes_an_earlier_releases_files_private(home, has_other_files):
    home.mkdir()
    restore("0003", home / "disq.db")
    restore("0002", home / "disq.db.format-0002.1.backup")
    if has_other_files:
        (home / "paper.tex").touch()
    owner = local_owner(open_database())
    assert [mode(path) for path in home.glob("disq.db*")] == [0o600] * 5 and owner.is_owner
    assert mode(home) == (0o755 if has_other_files else 0o700)


@pytest.mark.usefixtures("programs")
def test_a_killed_upgrade_leaves_no_cut_backup(tmp_path):
    restore("0003", path := tmp_path / "disq.db")
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_COPYING, path], check=False)
    assert killed.returncode == -signal.SIGKILL and not list(tmp_path.glob("*.backup"))
    open_database(path).engine.dispose()
    (copy,) = set(tmp_path.iterdir()) - {path}
    with closing(sqlite3.connect(copy)) as file:
        assert file.execute("SELECT * FROM disq_format").fetchall() == [("0003",)]
        assert file.execute("SELECT count(*) FROM studies").fetchone() == (5,)


def test_an_empty_backup_does_not_open_as_a_new_database(tmp_path):
    (cut := tmp_path / "disq.db.format-0002.1.backup").touch()
    with pytest.raises(DisqError, match="was cut short"):
        open_database(cut)


def test_a_file_that_is_written_again_keeps_its_permissions(tmp_path):
    (target := tmp_path / "payments.csv").touch(0o600)
    with atomic_write(target) as partial:
        partial.write_text("names")
    assert (target.read_text(), mode(target)) == ("names", 0o600)
