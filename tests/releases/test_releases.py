"""A database of every released format opens whole, and people go on working in it."""

import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, delete, insert, select, text

from db.upgrade import MIGRATIONS
from disq_workflows.access import local_owner, sign_in
from disq_workflows.datasets import dataset_pairs, find_dataset
from disq_workflows.opening import open_database
from disq_workflows.runs.listing import find_run
from disq_workflows.studies import rating
from tests.conftest import BOTH_DATABASES
from tests.filled import odd
from tests.made_up import run_summary
from tests.releases.snapshot import FOLDER, assert_kept, restore, snapshot

FORMATS = sorted(path.name[:4] for path in FOLDER.glob("[0-9]*.sql"))


def copy_to_postgresql(name, path, url):
    """Into the tables as that format made them."""
    source, old = create_engine(f"sqlite:///{path}"), MetaData()
    target = create_engine(url.replace("postgresql://", "postgresql+psycopg://"))
    with source.connect() as reading, target.begin() as writing:
        config = Config(attributes={"connection": writing})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, name)
        old.reflect(reading)
        for table in old.sorted_tables:
            writing.execute(delete(table))
            writing.execute(insert(table), reading.execute(select(table)).mappings().all())
            if "id" in table.c:
                sequence = f"pg_get_serial_sequence('{table.name}', 'id')"
                writing.execute(text(f"SELECT setval({sequence}, max(id)) FROM {table.name}"))
    target.dispose()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("kind", BOTH_DATABASES)
def test_a_released_database_opens_whole(name, kind, tmp_path, request):
    restore(name, location := tmp_path / "disq.db")
    if kind == "postgresql":
        location = request.getfixturevalue("new_postgresql")()
        copy_to_postgresql(name, tmp_path / "disq.db", location)
    recorded = json.loads((FOLDER / f"{name}.json").read_text(encoding="utf-8"))
    database = open_database(location)
    assert_kept(recorded["contents"], snapshot(local_owner(database)))
    rater = sign_in(database, recorded["link"].rpartition("/")[2])
    screen = rating.current_screen(rater, 1)
    assert (screen.draft, screen.message) == ({"note": odd("draft")}, odd("message"))
    assert rating.respond(rater, 1, screen.ticket, {"label": "Correct"}).done == screen.done + 1
    database.engine.dispose()


@pytest.mark.parametrize("name", FORMATS)
def test_a_recorded_format_has_a_row_in_every_table(name, tmp_path):
    restore(name, tmp_path / "disq.db")
    with closing(sqlite3.connect(tmp_path / "disq.db")) as file:
        names = file.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        assert [n for (n,) in names if not file.execute(f"SELECT 1 FROM {n}").fetchone()] == []


def test_typed_pairs_of_the_first_format_are_gathered_in_their_newest_version(tmp_path):
    restore("0001", tmp_path / "disq.db")
    typed = "INSERT INTO datasets VALUES (?, 'Typed pairs', ?, ?, 'typed', ?, '[]', 0, 1)"
    pair = "INSERT INTO pairs VALUES (?, ?, ?, ?, 'It ended.', NULL, NULL, '{}', '[]', '[]')"
    with closing(sqlite3.connect(tmp_path / "disq.db")) as file, file:
        file.execute("UPDATE datasets SET name = 'other' WHERE name = 'Typed pairs'")
        file.executemany(typed, [(91, 1, "typed", 2), (92, 2, "pairs", 1)])
        rows = [(91, 0, "t1", "First."), (91, 1, "t2", "Later."), (92, 0, "t1", "Corrected.")]
        file.executemany(pair, rows)
    owner = local_owner(open_database(tmp_path / "disq.db"))
    newest = find_dataset(owner, "Typed pairs")
    assert (newest.version, newest.kind) == (3, "typed")
    assert [pair.sentence1 for pair in dataset_pairs(owner, newest)] == ["Corrected.", "Later."]


def test_a_stored_run_is_no_longer_scored_on_pairs_that_its_read_out_saw(tmp_path, corpora):
    restore("0003", tmp_path / "disq.db")
    seen = json.loads((corpora / "gum/pairs.jsonl").read_text().splitlines()[0])
    warned = json.dumps(["The read-out of m was fitted on 1 pair of this dataset, so…"])
    with closing(sqlite3.connect(tmp_path / "disq.db")) as file, file:
        texts = seen["sentence1"], seen["sentence2"]
        file.execute("UPDATE pairs SET sentence1 = ?, sentence2 = ? WHERE position = 0", texts)
        change = "UPDATE runs SET provenance = json_set(provenance, '$.warnings', json(?))"
        file.execute(f"{change} WHERE id = 1", [warned])
    owner = local_owner(open_database(tmp_path / "disq.db"))
    run = find_run(owner, 1)
    _, figures, details = run_summary(owner, run)
    assert (run.warnings, figures["agreement"].n, details["reading"]["held_back"]) == ([], 3, 1)
