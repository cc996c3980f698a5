"""The queue and the worker, with a real model."""

import functools
import subprocess
import sys
import time

import pytest
from sqlalchemy import update

from db import jobs
from db.schema import jobs as job_table
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.corrections import EventEdit
from disq_core.errors import DisqError
from disq_core.models.loading import QA_MODEL, load_model
from disq_core.probes.open import probe as open_probe
from disq_core.probes.spec import RunSpec
from disq_workflows.datasets import import_corpus, list_datasets
from disq_workflows.jobs import probing, steps
from disq_workflows.jobs.queue import cancel_run, resume_run, start_run
from disq_workflows.jobs.runner import run_now
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.listing import find_run, run_warnings, unlike_notes
from disq_workflows.runs.own_pairs import probe_typed
from disq_workflows.worker import Worker
from tests.conftest import on_sqlite
from tests.made_up import pair

pytestmark = pytest.mark.usefixtures("real_models")

SPEC = RunSpec(model=QA_MODEL, relations=["reason", "result"])
loaded = functools.cache(load_model)


@pytest.fixture
def dataset(owner, monkeypatch):
    monkeypatch.setattr(probing, "load_model", lambda name, *_, **__: loaded(name))
    pairs = tuple(
        pair(n, sentence1=f"Bus {n} stopped.", sentence2="It had no fuel.") for n in range(3)
    )
    return import_corpus(owner, "d", Corpus(format="csv", pairs=pairs))


def after_first_step(monkeypatch, action):
    real, pending = open_probe.probe_pairs, [action]

    def probe(*args, **options):
        if options["controls"] is None:
            # These are the control pairs of the same step.
            return real(*args, **options)
        if len(calls) == 1 and pending:
            pending.pop()()
        calls.append(args[0])
        return real(*args, **options)

    calls = []
    monkeypatch.setattr(steps, "STEP_SECONDS", 0)
    monkeypatch.setattr(open_probe, "probe_pairs", probe)
    return calls


def expire_leases(owner):
    with owner.write() as connection:
        connection.execute(update(job_table).values(lease_until=0))


@on_sqlite
def test_a_cancelled_run_keeps_its_pairs_and_resumes(owner, dataset, monkeypatch):
    run = start_run(owner, dataset, SPEC)
    after_first_step(monkeypatch, lambda: cancel_run(owner, run))
    Worker(owner.database).work_once()
    run = find_run(owner, run.id)
    assert (run.state, run.done) == ("cancelled", 1)
    assert len(probed_pair(owner, run, 0).answers) == 4
    resume_run(owner, run)
    Worker(owner.database).work_once()
    run = find_run(owner, run.id)
    assert (run.state, run.done, run.questions) == ("done", 3, 12)
    assert len(run.provenance.revision) == 40 and run.provenance.parser.startswith("en_core")


@on_sqlite
def test_a_run_under_older_event_rules_goes_on_and_says_so(owner, dataset, monkeypatch):
    old = start_run(owner, dataset, SPEC)
    after_first_step(monkeypatch, lambda: cancel_run(owner, old))
    with monkeypatch.context() as earlier:
        earlier.setattr(probing, "EVENT_RULES", None)
        Worker(owner.database).work_once()
    resume_run(owner, old)
    Worker(owner.database).work_once()
    (new,) = run_now(owner, dataset, [SPEC.changed(limit=1)])
    (mixed,), (unlike,) = (
        say([find_run(owner, old.id), new]) for say in (run_warnings, unlike_notes)
    )
    assert "went on under a later release's rules" in mixed and "events" in unlike
    assert (find_run(owner, old.id).done, new.warnings) == (3, [])


@on_sqlite
def test_a_run_does_not_go_on_with_another_parser(owner, dataset, monkeypatch):
    old = start_run(owner, dataset, SPEC)
    after_first_step(monkeypatch, lambda: cancel_run(owner, old))
    Worker(owner.database).work_once()
    monkeypatch.setattr(probing.english, "pipeline_name", lambda: "en_other 1.0")
    (new,) = run_now(owner, dataset, [SPEC])
    resume_run(owner, old)
    with pytest.raises(DisqError, match="is now en_other"):
        Worker(owner.database).work_once()
    old = find_run(owner, old.id)
    assert (old.done, new.done) == (1, 3)
    assert "parser" in unlike_notes([old, new])[0]


@on_sqlite
def test_a_typed_pair_goes_ahead_of_a_long_run(owner, dataset, monkeypatch):
    start_run(owner, dataset, SPEC)
    calls = after_first_step(
        monkeypatch, lambda: probe_typed(owner, "It rained.", "We left.", [QA_MODEL])
    )
    own = Worker(owner.database)
    while own.work_once():
        pass
    assert [p.id for batch in calls for p in batch] == ["0", "1", "typed-1", "2"]


@on_sqlite
def test_corrected_events_make_a_new_version_and_only_that_pair_is_probed(
    owner, dataset, monkeypatch
):
    (old,) = run_now(owner, dataset, [SPEC.changed(limit=2)])
    before = probed_pair(owner, old, 1)
    edits = [
        EventEdit(side=1, text="the bus stopped", predicate="stopped"),
        EventEdit(side=2, text="it had no fuel"),
    ]
    new = correct_events(owner, old, 1, edits)
    calls = after_first_step(monkeypatch, lambda: None)
    Worker(owner.database).work_once()
    assert [d.title for d in list_datasets(owner)] == ["d@2", "d@1"]
    assert [p.id for batch in calls for p in batch] == ["1"]
    assert probed_pair(owner, new, 1).events[0].text == "the bus stopped"
    assert (probed_pair(owner, old, 1), probed_pair(owner, new, 0)) == (
        before,
        probed_pair(owner, old, 0),
    )
    assert (find_run(owner, new.id).done, find_run(owner, new.id).questions) == (2, 8)


def test_a_model_that_cannot_load_fails_its_run_in_words(owner, dataset, tmp_path):
    run = start_run(owner, dataset, RunSpec(model=str(tmp_path)))
    with pytest.raises(Exception, match="config"):
        Worker(owner.database).work_once()
    run = find_run(owner, run.id)
    assert run.state == "failed" and str(tmp_path) in run.message


def test_a_job_that_keeps_killing_its_worker_is_given_up(owner, dataset):
    run = start_run(owner, dataset, SPEC)
    claims = []
    for _ in range(4):
        with owner.write() as connection:
            claims += [jobs.claim(connection, "w"), jobs.claim(connection, "rival")]
        expire_leases(owner)
    assert claims == [run.id, None] * 3 + [None, None]
    assert "died 3 times" in find_run(owner, run.id).message


@on_sqlite
def test_a_killed_run_resumes_where_it_stopped(owner, location, dataset):
    pairs = tuple(pair(n) for n in range(12))
    dataset = import_corpus(owner, "longer", Corpus(format="csv", pairs=pairs))
    run = start_run(owner, dataset, SPEC.changed(controls=False))
    process = subprocess.Popen([sys.executable, "-m", "disq_cli", "worker", "--db", location])
    try:
        while not find_run(owner, run.id).done and process.poll() is None:
            time.sleep(0.02)
    finally:
        process.kill()
        process.wait()
    stopped = find_run(owner, run.id)
    assert 0 < stopped.done < 12
    expire_leases(owner)
    assert find_run(owner, run.id).state == "queued"
    Worker(owner.database).work_once()
    resumed = find_run(owner, run.id)
    assert (resumed.state, resumed.done, resumed.questions) == ("done", 12, 12 * 8)
