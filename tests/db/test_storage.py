import shutil
import sqlite3
import threading

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import func, select, text

from db import datasets as dataset_store
from db import upgrade
from db.schema import metadata, pairs
from disq_core.corpus.corpus import Corpus
from disq_core.errors import DisqError
from disq_workflows import datasets
from disq_workflows.access import backup, local_owner, sign_in
from disq_workflows.opening import open_database
from disq_workflows.studies.raters import study_progress
from disq_workflows.studies.reports import response_records
from tests.made_up import EVENTS, Rater, label_study, pair


def test_the_migrations_make_the_tables_that_the_code_uses(owner):
    with owner.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "disq_format"})
        assert compare_metadata(context, metadata) == []


def test_a_newer_database_is_refused(owner, location):
    with owner.write() as connection:
        connection.execute(text("UPDATE disq_format SET version_num = '9999'"))
    with pytest.raises(DisqError, match="newer DISQ Studio"):
        open_database(location)


def test_an_upgrade_backs_the_file_up_first(tmp_path, monkeypatch):
    label_study(local_owner(open_database(tmp_path / "a.db")), 1)
    later = shutil.copytree(upgrade.MIGRATIONS, tmp_path / "migrations")
    last = max(path.name[:4] for path in (later / "versions").glob("*.py"))
    (later / "versions" / "9000_next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{last}'\n"
        "def upgrade():\n    op.execute(\"UPDATE studies SET name = 'upgraded'\")\n"
    )
    monkeypatch.setattr(upgrade, "MIGRATIONS", later)
    open_database(tmp_path / "a.db")
    (copy,) = tmp_path.glob("*.backup")
    names = [
        sqlite3.connect(p).execute("SELECT name FROM studies").fetchone()
        for p in (copy, tmp_path / "a.db")
    ]
    assert names == [("study",), ("upgraded",)]


def test_other_files_are_refused_and_left_as_they_are(tmp_path):
    (tmp_path / "notes.txt").write_text("Not a database, but long enough to have a header. " * 5)
    sqlite3.connect(tmp_path / "other.db").execute("CREATE TABLE things (x)")
    for name, cause in {"notes.txt": "not a database", "other.db": "another program's"}.items():
        with pytest.raises(DisqError, match=cause):
            open_database(tmp_path / name)
    assert (tmp_path / "notes.txt").read_text().startswith("Not a database")


def test_a_dataset_comes_back_whole(owner):
    stored = (
        pair(
            "007",
            sense="EntRel",
            doc="d",
            meta={"x": [1, "é"]},
            events=EVENTS,
            salient=(("A1", "B1"),),
        ),
        pair("b"),
    )
    dataset = datasets.import_corpus(owner, "mine", Corpus(format="csv", pairs=stored))
    with owner.read() as connection:
        assert tuple(dataset_store.read_pairs(connection, dataset.id)) == stored
    with pytest.raises(DisqError, match="exists"):
        datasets.import_corpus(owner, "mine", Corpus(format="csv", pairs=stored))
    with pytest.raises(DisqError, match="Did you mean 'mine'"):
        datasets.find_dataset(owner, "mien")


def test_an_import_that_fails_half_way_leaves_nothing(owner, monkeypatch):
    monkeypatch.setattr(datasets, "CHUNK", 1)
    unstorable = pair("b", meta={"x": object()})
    with pytest.raises(Exception, match="not JSON serializable"):
        datasets.import_corpus(owner, "half", Corpus(format="csv", pairs=(pair("a"), unstorable)))
    with owner.read() as connection:
        assert connection.scalar(select(func.count()).select_from(pairs)) == 0
    assert datasets.list_datasets(owner) == []


def test_a_backup_taken_while_people_label_is_whole(owner, tmp_path):
    study = label_study(owner, 60)
    crowd = [Rater(owner, study, name) for name in "ab"]
    crowd[0].label("CCC")
    threads = [threading.Thread(target=rater.finish) for rater in crowd]
    for thread in threads:
        thread.start()
    backup(owner, tmp_path / "copy.db")
    for thread in threads:
        thread.join()
    copy = local_owner(open_database(tmp_path / "copy.db"))
    saved = response_records(copy, study)
    assert 3 <= len(saved) == study_progress(copy, study).filled
    assert all(record in response_records(owner, study) for record in saved[:5])
    for rater in crowd:
        rater.user = sign_in(copy.database, rater.path.rpartition("/")[2])
        rater.finish()
    assert study_progress(copy, study).filled == study_progress(owner, study).filled == 120
    with pytest.raises(DisqError, match="never replaces"):
        backup(owner, tmp_path / "copy.db")
