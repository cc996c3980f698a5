import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.judges import served_judges
from tests.postgresql import postgresql_server

ROOT = Path(__file__).parent.parent

if "PYTEST_XDIST_WORKER" in os.environ:
    # Each process has one core, where more threads would only wait for each other.
    os.environ.setdefault("OMP_NUM_THREADS", "1")

# The default parser is far slower. A test whose point is the parse asks for `default_parser`.
os.environ.setdefault("DISQ_SPACY", "en_core_web_sm")

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


BOTH_DATABASES = ["sqlite", pytest.param("postgresql", marks=pytest.mark.postgresql)]
on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)
"""For a slow test that sends no SQL but what other tests send to PostgreSQL too."""

MARKERS = {
    "browser": "browser",
    "new_postgresql": "postgresql",
    "real_models": "model",
    "programs": "program",
}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks each test by its fixtures, before `-m` chooses among them."""
    for item in items:
        for fixture in MARKERS.keys() & item.fixturenames:
            item.add_marker(MARKERS[fixture])


def pytest_collection_finish():
    """Each job and training collects garbage, and need not look over torch's and spaCy's code."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DISQ_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def real_models():
    """For a test or a fixture that loads a model from the hub."""


@pytest.fixture(scope="session")
def programs():
    """For a test or a fixture that starts another program."""


@pytest.fixture
def default_parser(monkeypatch, real_models):
    monkeypatch.delenv("DISQ_SPACY")


@pytest.fixture(scope="session")
def corpora():
    """The folder of public corpora; see docs/development.md."""
    folder = Path(os.environ.get("DISQ_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public corpora are absent: set DISQ_TEST_DATA to their folder")
    return folder


@pytest.fixture(scope="session")
def new_postgresql():
    with postgresql_server(durable=False) as new_database:
        yield new_database


def migrated(location):
    open_database(location).engine.dispose()
    return location


@pytest.fixture(scope="session")
def blank_sqlite(tmp_path_factory):
    """Copying a new database is much quicker than migrating one."""
    return migrated(tmp_path_factory.mktemp("blank") / "disq.db")


@pytest.fixture(scope="session")
def blank_postgresql(new_postgresql):
    return migrated(new_postgresql())


@pytest.fixture(params=BOTH_DATABASES)
def location(request, tmp_path, blank_sqlite):
    """A new database of each kind."""
    if request.param == "sqlite":
        return str(shutil.copy(blank_sqlite, tmp_path / "disq.db"))
    return request.getfixturevalue("new_postgresql")(request.getfixturevalue("blank_postgresql"))


@pytest.fixture
def owner(location):
    database = open_database(location)
    yield local_owner(database)
    database.engine.dispose()


@pytest.fixture
def served():
    with served_judges() as server:
        yield server
