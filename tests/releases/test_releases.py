"""A database of every released format opens whole, and people go on working in it."""

import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, delete, insert, select, text

from db.store.upgrade import MIGRATIONS
from db.workflows.access import local_owner, sign_in
from db.workflows.opening import open_database
from db.workflows.studies import rating
from tests.filled import odd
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
def test_a_released_database_opens_whole(name, location, tmp_path):
    restore(name, tmp_path / "disq.db")
    if "://" in location:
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
