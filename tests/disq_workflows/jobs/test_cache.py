"""Nothing is paid for twice, and a run says what it will take and what it took."""

import io
import json
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from sqlalchemy import update

from db import schema
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.corrections import edit_of
from disq_core.errors import DisqError
from disq_core.files.source import UnreadFile
from disq_core.models.served import client
from disq_core.probes.exported import read_runs
from disq_core.probes.spec import RunSpec
from disq_workflows.access import local_owner
from disq_workflows.datasets import import_corpus, list_datasets
from disq_workflows.jobs.dry_run import run_cost
from disq_workflows.jobs.queue import delete_run, export_run, resume_run, start_once
from disq_workflows.jobs.runner import run_now
from disq_workflows.opening import open_database
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.importing import import_runs
from disq_workflows.runs.listing import check_comparable, list_runs
from disq_workflows.runs.own_pairs import matrix_run, request_matrix
from disq_workflows.worker import Worker
from tests.chat_servers import completion
from tests.conftest import on_sqlite
from tests.judges import REASON, RESULT, SERVED, sensed
from tests.made_up import run_summary

pytestmark = pytest.mark.slow

PAIRS = tuple(sensed(f"p{n}", (REASON, RESULT)[n % 2], doc=f"d{n % 3}") for n in range(20))


@pytest.fixture
def probe(owner, served):
    """Gives the run, and the prompts that the server got for it."""
    dataset = import_corpus(owner, "d", Corpus(format="jsonl", pairs=PAIRS))

    def run(model="reader", probe="true-false", **options):
        request = RunSpec(model=model, probe=probe, endpoint=served.url, **options)
        served.requests.clear()
        run.cost = run_cost(owner, dataset, request)
        assert not served.requests
        (done,) = run_now(owner, dataset, [request])
        return done, [one.prompt for one in served.requests if "wet" not in one.prompt]

    return run


def test_a_larger_limit_asks_only_the_new_pairs(owner, probe):
    first, asked = probe(limit=10)
    assert (len(asked), first.reused, first.prompt_tokens) == (120, 0, 1210)
    second, asked = probe(limit=20)
    assert (
        (probe.cost.questions, probe.cost.reused) == (second.questions, second.reused) == (240, 120)
    )
    assert len(asked) == 120 and all(any(f"(p{n}," in p for n in range(10, 20)) for p in asked)
    delete_run(owner, first)
    more, asked = probe(limit=2, paraphrases=True)
    assert (len(asked), more.reused, probe.cost.reused) == (48, 24, 24)


@on_sqlite
def test_another_model_or_request_or_fresh_asks_anew(probe):
    probe(limit=1)
    others = (
        {"model": "doubter"},
        {"request": '{"seed": 1}'},
        {"thinking_tokens": 9},
        {"fresh": True},
    )
    assert [len(probe(limit=1, **other)[1]) for other in ({}, *others)] == [0, 12, 12, 12, 12]


@on_sqlite
def test_more_relations_and_a_correction_ask_only_the_new_questions(owner, served, probe):
    probe("quoter", "open", limit=1, relations=("reason",))
    run, asked = probe("quoter", "open", limit=1, relations=("reason", "after"))
    assert (len(asked), run.reused, run.questions) == (4, 4, 8)
    first, *rest = (edit_of(PAIRS[0], event) for event in PAIRS[0].events)
    served.requests.clear()
    correct_events(owner, run, 0, [replace(first, text="the rain fell"), *rest])
    Worker(owner.database).work_once()
    assert all("the rain" in one.prompt for one in served.requests[1:]) and served.requests[1:]


def test_a_run_that_fails_keeps_every_reply_that_came(served, probe):
    served.down_for = "(p5,"
    with pytest.raises(DisqError, match="404"):
        probe()
    before = {one.prompt for one in served.requests if served.down_for not in one.prompt}
    served.down_for = None
    run, asked = probe()
    assert before.isdisjoint(asked) and (run.id, run.done, run.reused) == (1, 20, 0)


def exported(owner, run):
    export_run(owner, run, ".jsonl", out := io.StringIO())
    return out.getvalue()


def read(*texts):
    return read_runs([UnreadFile.holding(f"{n}.jsonl", t.encode()) for n, t in enumerate(texts)])


def test_exported_runs_open_elsewhere_with_the_same_summaries(owner, probe, tmp_path):
    made = [probe(limit=12)[0], probe("doubter", limit=6)[0], probe("quoter", "open", limit=3)[0]]
    request_matrix(owner, made[0], 1)
    Worker(owner.database).work_once()
    texts, laptop = (
        [exported(owner, run) for run in made],
        local_owner(open_database(tmp_path / "x")),
    )
    _, runs = import_runs(laptop, "d", read(*texts[:2]))
    runs += import_runs(laptop, "d", read(texts[2]))[1]
    assert import_runs(laptop, "d", read(texts[0]))[1] == runs[:1]
    check_comparable(runs[:2])
    for ours, theirs, text in zip(made, runs, texts, strict=True):
        assert run_summary(laptop, theirs) == run_summary(owner, ours)
        assert exported(laptop, theirs) == text.replace(f'"id": {ours.id},', f'"id": {theirs.id},')
    broken = [json.loads(line) for line in texts[1].splitlines()]
    with pytest.raises(DisqError, match="other pairs than the first 5"):
        import_runs(laptop, "d", read("\n".join(map(json.dumps, broken[1:]))))
    broken[0]["run"]["settings"]["event_limit"] = "many"
    with pytest.raises(DisqError, match=r"line 1: `run\.settings"):
        import_runs(laptop, "new", read(json.dumps(broken[0])))
    assert (len(list_runs(laptop)), len(list_datasets(laptop))) == (3, 1)


def test_a_fresh_run_retires_what_the_model_said_before(owner, probe, monkeypatch):
    probe("agreeable", limit=4)
    monkeypatch.setitem(SERVED, "agreeable", lambda _: "No")
    probe("agreeable", limit=1, fresh=True)
    run, asked = probe("agreeable", limit=4)
    assert len(asked) == 36 and run_summary(owner, run).figures["yes_rate"].value == 0


@on_sqlite
def test_what_a_server_refused_is_asked_again(probe, served, monkeypatch):
    usual = served.usual

    def filtering(request):
        if "(p1," in request.prompt:
            request.send({"error": {"message": "stopped by the content filter"}}, 400)
        else:
            usual(request)

    with monkeypatch.context() as strict:
        strict.setattr(served, "usual", filtering)
        assert probe("doubter", limit=2)[0].refused == 1
    run, asked = probe("doubter", limit=2)
    assert (run.refused, len(asked)) == (0, 12)


@on_sqlite
def test_a_reply_that_could_not_be_read_is_not_paid_for_again(probe, monkeypatch):
    monkeypatch.setitem(SERVED, "doubter", lambda p: "I cannot say yes." if "(p1," in p else "No")
    assert probe("doubter", limit=2)[0].refused == 1
    run, asked = probe("doubter", limit=2)
    assert (run.refused, asked) == (1, [])


@on_sqlite
def test_another_model_behind_the_same_name_is_asked_anew(probe, served):
    assert probe(limit=1)[0].provenance.revision == "first"
    served.weights = "second"
    run, asked = probe(limit=1)
    assert (run.provenance.revision, run.reused, len(asked)) == ("second", 0, 12)


@on_sqlite
def test_a_run_stops_where_its_model_changes_and_is_not_resumed_with_the_other(
    owner, probe, served
):
    usual = served.usual

    def swapping(request):
        if "(p1," in request.prompt:
            served.weights = "second"
        usual(request)

    served.usual = swapping
    with pytest.raises(DisqError, match="changed from first to second"):
        probe(limit=2)
    resume_run(owner, list_runs(owner)[0])
    with pytest.raises(DisqError, match="has second in place of first"):
        Worker(owner.database).work_once()
    assert list_runs(owner)[0].done == 1


@on_sqlite
def test_a_run_says_how_many_pairs_had_no_probabilities(probe, served, monkeypatch):
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.001)
    usual = served.usual
    served.usual = lambda request: (
        request.send(completion("Yes"))
        if re.search(r"\(p[02],", request.prompt)
        else usual(request)
    )
    run, _ = probe(limit=3)
    assert run.refused == 2 and run.warnings[0].startswith("In 2 pairs, replies came with no prob")
    served.usual = usual
    run, asked = probe(limit=3)
    assert (run.warnings, len(asked)) == ([], 24)


@pytest.mark.parametrize("limits", [(3, 4), (4, 4)])
def test_two_jobs_at_once_pay_once(owner, served, limits):
    dataset = import_corpus(owner, "d", Corpus(format="jsonl", pairs=PAIRS))
    usual, both_loaded = served.usual, threading.Barrier(2, timeout=60)

    def slowly(request):
        if "wet" in request.prompt:
            both_loaded.wait()
        time.sleep(0.02)
        usual(request)

    def job(limit):
        request = RunSpec(model="reader", probe="true-false", endpoint=served.url, limit=limit)
        return run_now(owner, dataset, [request])[0].done

    served.usual = slowly
    with ThreadPoolExecutor(2) as pool:
        assert tuple(pool.map(job, limits)) == limits
    assert len(served.requests) == 2 + 4 * 12


def test_what_a_killed_job_had_claimed_is_asked(owner, probe):
    first, _ = probe(limit=1)
    with owner.write() as connection:
        connection.execute(update(schema.replies).values(value=b""))
        connection.execute(update(schema.jobs).values(state="running", lease_until=0))
    run, asked = probe(limit=1, seed=1)
    assert (run.done, len(asked)) == (1, 12) and run.id != first.id


@on_sqlite
def test_the_start_button_asks_a_server_which_model_it_has_now(owner, probe, served):
    probe(limit=1)
    request = RunSpec(model="reader", probe="true-false", endpoint=served.url, limit=1)
    assert start_once(owner, list_datasets(owner)[0], request) == "Run 2 of reader is queued."


@on_sqlite
def test_a_served_run_that_recorded_no_model_can_still_fill_a_matrix(owner, probe):
    run, _ = probe(limit=1)
    with owner.write() as connection:
        provenance = run.provenance.record() | {"revision": "unknown", "parser": "another"}
        connection.execute(update(schema.runs).values(provenance=provenance))
    request_matrix(owner, list_runs(owner)[0], 0)
    Worker(owner.database).work_once()
    assert matrix_run(owner, run, 0).state == "done"


@on_sqlite
def test_a_served_run_that_recorded_no_model_does_not_go_on(owner, probe):
    run, _ = probe(limit=1)
    with owner.write() as connection:
        provenance = run.provenance.record() | {"revision": "unknown"}
        connection.execute(update(schema.runs).values(provenance=provenance, size=2))
    resume_run(owner, list_runs(owner)[0])
    with pytest.raises(DisqError, match="in place of unknown"):
        Worker(owner.database).work_once()
    assert list_runs(owner)[0].done == 1
