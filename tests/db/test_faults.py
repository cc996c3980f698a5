"""Full disks, locks, damage and kills: each is said in words, and what was stored stays whole."""

import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from db import database as database_module
from db import deletion
from db.schema import pairs, results
from disq_core.corpus.corpus import Corpus
from disq_core.errors import DisqError
from disq_workflows import datasets
from disq_workflows.access import local_owner
from disq_workflows.jobs import queue
from disq_workflows.opening import open_database
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.studies.reports import response_records, study_report
from tests.forking import Forked
from tests.made_up import Rater, answer, label_study, pair, probed, store_runs, study_of

pytestmark = pytest.mark.usefixtures("programs")


def many_pairs(path, count):
    rows = (f"{n},Sentence {n} of a long file.,And the one after it.\n" for n in range(count))
    path.write_text("id,s1,s2\n" + "".join(rows))
    return path


def command(location, *args, **popen):
    words = [sys.executable, "-m", "disq_cli", "--db", location, *args]
    return subprocess.Popen(list(map(str, words)), stderr=subprocess.PIPE, text=True, **popen)


def rows_in(owner, table):
    with owner.read() as connection:
        return connection.scalar(select(func.count()).select_from(table))


@pytest.fixture
def labelled(tmp_path):
    """An owner on SQLite, a study with two labels, and its rater."""
    owner = local_owner(open_database(tmp_path / "disq.db"))
    study = label_study(owner, 5)
    rater = Rater(owner, study, "rater")
    rater.label("CI")
    yield owner, study, rater
    owner.database.engine.dispose()


def test_a_full_database_fails_an_import_in_words(labelled):
    owner, study, _ = labelled
    before = response_records(owner, study)
    with owner.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 200")
    corpus = Corpus(format="csv", pairs=tuple(map(pair, range(20_000))))
    with pytest.raises(DisqError, match=r"disk is full\. Free some disk space"):
        datasets.import_corpus(owner, "large", corpus)
    assert (datasets.list_datasets(owner), rows_in(owner, pairs)) == ([], 0)
    assert response_records(owner, study) == before


def test_files_that_cannot_grow_spoil_neither_the_database_nor_an_earlier_export(
    labelled, tmp_path
):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    def refusal(*args):
        process = command(owner.database.location, *args, preexec_fn=no_room)
        message = process.communicate()[1]
        assert process.returncode == 2 and "Traceback" not in message, message
        return message

    owner, study, _ = labelled
    owner.database.engine.dispose()
    source = many_pairs(tmp_path / "many.csv", 10_000)
    assert "disk space" in refusal("import", source, "--name", "many")
    assert datasets.list_datasets(owner) == []
    datasets.import_corpus(owner, "many", Corpus(format="csv", pairs=tuple(map(pair, range(9999)))))
    owner.database.engine.dispose()
    (earlier := tmp_path / "out.jsonl").write_text("earlier")
    assert "could not be written" in refusal("export", "dataset", "many", "--to", earlier)
    assert "could not be" in refusal("backup", tmp_path / "copy.db")
    assert earlier.read_text() == "earlier" and not list(tmp_path.glob("*copy*"))
    assert len(response_records(owner, study)) == 2


def test_a_locked_database_says_so_and_the_label_can_be_sent_again(labelled, monkeypatch):
    owner, study, rater = labelled
    screen = rater.screen()
    monkeypatch.setattr(database_module, "BUSY_SECONDS", 0.1)
    rater.user = replace(rater.user, database=open_database(owner.database.path))
    with closing(sqlite3.connect(owner.database.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(DisqError, match=r"database is locked\. Try again"):
            rater.send("N", screen)
    rater.send("N", screen)
    assert len(response_records(owner, study)) == 3


@pytest.mark.parametrize("keep", [100, 4096, 40_000])
def test_a_damaged_database_is_named_and_not_written_to(labelled, keep, tmp_path):
    owner, _, _ = labelled
    owner.database.engine.dispose()
    path = owner.database.path
    damaged = path.read_bytes()[:keep].ljust(path.stat().st_size, b"\x07")
    path.write_bytes(damaged)
    assert Forked(["--db", path, "study", "report", "study"], tmp_path / "log").wait() == 2
    assert "Restore it from a backup" in (tmp_path / "log").read_text()
    assert path.read_bytes() == damaged


def test_a_killed_import_shows_nothing_and_is_cleared_later(owner, location, tmp_path, monkeypatch):
    process = Forked(
        ["--db", location, "import", many_pairs(tmp_path / "a.csv", 20_000), "--name", "a"]
    )
    while process.poll() is None and not rows_in(owner, pairs):
        time.sleep(0.01)
    process.send_signal(signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    assert datasets.list_datasets(owner) == []
    monkeypatch.setattr(deletion, "ABANDONED_SECONDS", 0)
    assert datasets.import_corpus(owner, "a", Corpus(format="csv", pairs=(pair(),))).size == 1
    assert rows_in(owner, pairs) == 1


def test_people_label_in_the_middle_of_an_import_and_of_a_deletion(owner, location, tmp_path):
    rater, size = Rater(owner, label_study(owner, 10), "rater"), 30_000

    def label_midway(going):
        while going() and not 0 < rows_in(owner, pairs) < size:
            time.sleep(0.01)
        rater.send("C")
        return 0 < rows_in(owner, pairs) < size

    process = Forked(
        ["--db", location, "import", many_pairs(tmp_path / "a.csv", size), "--name", "a"]
    )
    assert label_midway(lambda: process.poll() is None)
    assert process.wait() == 0
    thread = threading.Thread(
        target=delete_dataset, args=(owner, datasets.find_dataset(owner, "a"))
    )
    thread.start()
    assert label_midway(thread.is_alive)
    thread.join()
    assert rows_in(owner, pairs) == 0


def test_deleting_a_run_or_a_dataset_leaves_its_study_whole(owner):
    answered = [probed(answer("A1", "reason", "B1"), name=n, sentence1=f"Rain {n}.") for n in "xyz"]
    first, second = store_runs(owner, {"one": answered, "two": answered})
    study = study_of(owner, {"runs": (first.id, second.id)})
    rater = Rater(owner, study, "rater")
    rater.label("CI")
    before = response_records(owner, study), study_report(owner, study).methods
    queue.delete_run(owner, first)
    assert (list_runs(owner), rows_in(owner, results)) == ([second], 3)
    delete_dataset(owner, datasets.find_dataset(owner, "made up"))
    assert (list_runs(owner), rows_in(owner, results)) == ([], 0)
    assert (response_records(owner, study), study_report(owner, study).methods) == before
    assert rater.label("N").stage == "finished"


def test_only_the_owner_is_told_where_the_database_is(labelled, caplog):
    owner, _, rater = labelled
    for user in (owner, rater.user):
        with pytest.raises(DisqError) as raised, user.read(raters_too=True) as connection:
            connection.exec_driver_sql("SELECT * FROM gone")
        assert (owner.database.location in str(raised.value)) == user.is_owner
    assert owner.database.location in caplog.text
