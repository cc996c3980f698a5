"""Runs of served models, through the queue and the worker."""

import csv
import io
import json

import pytest
from sqlalchemy import func, select

from db import schema
from disq_core.corpus.corpus import Corpus
from disq_core.corpus.corrections import EventEdit
from disq_core.errors import DisqError
from disq_core.probes.spec import RunSpec
from disq_core.results.leaderboard import Leaderboard
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.confirmations import confirm_endpoint
from disq_workflows.jobs.queue import cancel_run, delete_run, export_run, resume_run, start_run
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.correcting import correct_events
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import find_run, list_runs
from disq_workflows.runs.own_pairs import matrix_run, probe_typed, request_matrix
from disq_workflows.studies.reports import human_labels
from disq_workflows.worker import Worker
from tests.judges import CONJUNCTION, REASON, RESULT, sensed
from tests.made_up import Rater, answer, probed, run_summary, store_runs, study_of


@pytest.fixture
def start(owner, served):
    senses = [REASON, RESULT, CONJUNCTION] * 4
    pairs = tuple(sensed(f"p{n}", sense) for n, sense in enumerate(senses))
    dataset = import_corpus(owner, "d", Corpus(format="jsonl", pairs=pairs))

    def queue(model, **options):
        request = RunSpec(model=model, probe="true-false", endpoint=served.url, **options)
        return start_run(owner, dataset, request)

    return queue


def finished(owner, run):
    worker = Worker(owner.database)
    while worker.work_once():
        pass
    return find_run(owner, run.id)


def test_a_run_is_cancelled_fails_and_resumes_without_losing_a_pair(owner, served, start):
    run = start("reader", limit=4)
    cancel_run(owner, run)
    assert finished(owner, run).done == 0
    served.down_for = "(p3,"
    resume_run(owner, run)
    with pytest.raises(DisqError):
        finished(owner, run)
    run = find_run(owner, run.id)
    assert run.state == "failed" and 0 < run.done < 4 and "404" in run.message
    served.down_for = None
    resume_run(owner, run)
    run = finished(owner, run)
    assert (run.state, run.done, run.questions) == ("done", 4, 48)
    assert run_summary(owner, run).figures["score"].value == 1


def test_a_whole_matrix_leaves_the_score_alone_and_goes_with_its_run(owner, start):
    run = finished(owner, start("reader", limit=2))
    request_matrix(owner, run, 1)
    whole = probed_pair(owner, finished(owner, matrix_run(owner, run, 1)), 1)
    links = {(a.source, a.relation, a.target): a for a in whole.answers if a.is_link()}
    assert len(whole.answers) == 128 and matrix_run(owner, run, 0) is None
    assert len(links["A1", "result", "B1"].controls) == 3
    assert list_runs(owner) == [run]
    export_run(owner, run, ".jsonl", out := io.StringIO())
    records = map(json.loads, out.getvalue().splitlines())
    assert [len(record.get("whole_matrix", ())) for record in records] == [0, 128]
    delete_run(owner, run)
    with owner.read() as connection:
        for table in (schema.runs, schema.jobs, schema.results, schema.tallies):
            assert connection.scalar(select(func.count()).select_from(table)) == 0


def test_a_typed_pair_gets_its_whole_matrix_and_a_corrected_one_its_claims(owner, served, start):
    confirm_endpoint(owner, served.url)
    typed, *_ = probe_typed(
        owner, "Rain fell.", "Play ended.", ["doubter"], probe="true-false", endpoint=served.url
    )
    assert run_summary(owner, finished(owner, typed)).details["left_out"] == {"(no sense)": 1}
    assert len(probed_pair(owner, matrix_run(owner, typed, 0), 0).answers) == 32
    export_run(owner, typed, ".csv", out := io.StringIO())
    assert [row["answer"] for row in csv.DictReader(io.StringIO(out.getvalue()))] == ["no"] * 32
    run = finished(owner, start("reader", limit=2))
    edits = [
        EventEdit(side=1, text="wind rose", predicate="rose"),
        EventEdit(side=2, text="fans left", predicate="left"),
    ]
    again = finished(owner, correct_events(owner, run, 1, edits))
    assert (again.state, again.done) == ("done", 2)
    first = probed_pair(owner, again, 1).answers[0]
    assert '"fans left" is the result of "wind rose"' in first.question


@pytest.mark.slow
def test_the_leaderboard_ranks_and_tests_on_the_shared_pairs(owner, start):
    queued = [start("doubter"), start("reader", limit=9), start("agreeable")]
    runs = [finished(owner, run) for run in queued]
    found = run_figures(owner, runs)
    assert found.whole.pairs == 9
    gaps = {(d.first, d.second): d for d in found.whole.differences["score"]}
    assert [d.estimate.value for d in gaps.values()] == [-1, 0, 1]
    assert gaps["doubter", "reader"].p < 0.05
    assert {sense: part.pairs for sense, part in found.slices["sense"].items()} == dict.fromkeys(
        ["Conjunction", "Reason", "Result"], 3
    )
    ranks = [row[:2] for row in Leaderboard(found).table().rows]
    assert ranks == [[1, "reader"], [2, "doubter"], [2, "agreeable"]]
    tests = [(row[1], row[2].value) for row in Leaderboard(found).tests(found.leader).rows]
    assert tests == [("reader − doubter", 1), ("reader − agreeable", 1), ("doubter − agreeable", 0)]
    assert Leaderboard(found, by="yes_rate").ranking == ["agreeable", "reader", "doubter"]
    with pytest.raises(DisqError, match="defined at the threshold"):
        run_figures(owner, runs, 0.7)


def test_the_raters_labels_join_the_leaderboard(owner):
    def answers(relation):
        return [
            probed(answer("A1", relation, "B1"), name=n, sentence2=f"Play ended {n}.")
            for n in range(8)
        ]

    runs = store_runs(owner, {"wrong": answers("after"), "right": answers("reason")})
    study = study_of(owner, {"runs": tuple(run.id for run in runs)}, raters=1)
    assert human_labels(owner, runs) is None
    Rater(owner, study, "one").finish(lambda shown: "C" if "reason" in shown["question"] else "I")
    board = Leaderboard(run_figures(owner, runs), human_labels(owner, runs), "correct")
    assert board.ranking == ["right", "wrong"]
    assert [board.figures.whole.figures["correct"][name].value for name in board.ranking] == [1, 0]
