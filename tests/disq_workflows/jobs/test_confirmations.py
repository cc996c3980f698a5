"""Nothing goes to an endpoint that the owner has not entered or confirmed."""

import io
import stat
from contextlib import suppress
from dataclasses import replace

import pytest

from disq_cli.main import main
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.corrections import edit_of
from disq_core.errors import DisqError
from disq_core.files.source import UnreadFile
from disq_core.folders import data_folder
from disq_core.probes.exported import read_runs
from disq_core.probes.spec import RunSpec
from disq_workflows.access import backup, local_owner
from disq_workflows.datasets import find_dataset, import_corpus
from disq_workflows.jobs.dry_run import run_cost
from disq_workflows.jobs.queue import (
    confirm_and_resume,
    export_run,
    find_job,
    resume_run,
    start_run,
)
from disq_workflows.jobs.runner import run_now
from disq_workflows.opening import open_database
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.importing import import_runs
from disq_workflows.runs.own_pairs import matrix_run, probe_typed, request_matrix
from disq_workflows.worker import Worker
from tests.conftest import on_sqlite
from tests.judges import REASON, sensed

PAIR = sensed("p", REASON)


def request(endpoint):
    return RunSpec(model="doubter", probe="true-false", endpoint=endpoint)


def work(user):
    for _ in range(6):
        with suppress(DisqError):
            Worker(user.database).work_once()


@pytest.fixture
def stranger(tmp_path):
    user = local_owner(open_database(tmp_path / "theirs.db"))
    import_corpus(user, "d", Corpus(format="jsonl", pairs=(PAIR,)))
    return user


@pytest.fixture
def imported(owner, stranger, served):
    (theirs,) = run_now(stranger, find_dataset(stranger, "d"), [request(served.url)])
    export_run(stranger, theirs, ".jsonl", out := io.StringIO())
    exported = read_runs([UnreadFile.holding("run.jsonl", out.getvalue().encode())])
    served.requests.clear()
    return import_runs(owner, "d", exported)[1][0]


def test_an_imported_endpoint_is_inert_until_it_is_confirmed(owner, imported, served):
    run_cost(owner, find_dataset(owner, "d"), request(served.url))
    request_matrix(owner, imported, 0)
    probe_typed(owner, "It rained.", "We left.", ["m"], probe="true-false", endpoint=served.url)
    first, *rest = (edit_of(PAIR, event) for event in PAIR.events)
    copy = correct_events(owner, imported, 0, [replace(first, text="the rain fell"), *rest])
    work(owner)
    resume_run(owner, copy)
    work(owner)
    assert served.requests == []
    assert f"--resume {copy.id} --endpoint {served.url}" in find_job(owner, copy.id).message

    with pytest.raises(DisqError, match="is served at"):
        confirm_and_resume(owner, copy, f"{served.url}/other")
    confirm_and_resume(owner, copy, f"{served.url}/")
    work(owner)
    assert find_job(owner, copy.id).state == "done"


@on_sqlite
def test_another_path_of_the_same_host_confirms_nothing(owner, imported, served):
    run_now(owner, find_dataset(owner, "d"), [request(f"{served.url}/mine")])
    request_matrix(owner, imported, 0)
    work(owner)
    assert matrix_run(owner, imported, 0).state == "failed"
    assert {asked.path for asked in served.requests} == {"/v1/mine/chat/completions"}


def test_a_queued_run_in_a_copy_of_a_database_waits_for_the_command(stranger, served, tmp_path):
    run = start_run(stranger, find_dataset(stranger, "d"), request(served.url))
    backup(stranger, copy := tmp_path / "copy.db")
    reader = local_owner(open_database(copy))
    work(reader)
    assert served.requests == []
    assert main(["jobs", "--db", str(copy), "--resume", str(run.id), "--endpoint", served.url]) == 0
    work(reader)
    assert find_job(reader, run.id).state == "done"


def test_another_users_confirmation_in_the_same_database_counts_for_nothing(
    stranger, served, tmp_path, monkeypatch
):
    start_run(stranger, find_dataset(stranger, "d"), request(served.url))
    monkeypatch.setenv("DISQ_HOME", str(tmp_path / "other home"))
    work(stranger)
    assert served.requests == []
    assert stat.S_IMODE((data_folder() / "endpoints.secret").stat().st_mode) == 0o600
