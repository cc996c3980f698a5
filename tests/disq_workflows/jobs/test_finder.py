"""Finder runs as jobs, and beside an answer study. The baseline stands in where any finder does."""

import io
import json
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from db import runs
from db.schema import predictions
from disq_core.corpus.article import AnchorQuestion
from disq_core.errors import DisqError
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.queue import export_run, find_job, progress_text, start_run
from disq_workflows.jobs.runner import run_now
from disq_workflows.runs.finders import evaluate_runs
from disq_workflows.runs.listing import find_run, list_runs
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.studies.questions import raters_answers
from disq_workflows.studies.reports import study_report
from disq_workflows.worker import Worker
from tests.finders import corpus_of, cued
from tests.made_up import Rater, study_of

BASELINE = FinderSpec(model="next-sentence")


def stored(owner):
    with owner.read() as connection:
        return connection.scalar(select(func.count()).select_from(predictions))


def test_a_worker_fills_a_finder_run_which_goes_with_its_dataset(owner):
    dataset = import_corpus(owner, "d", corpus_of(cued(2)))
    run = start_run(owner, dataset, BASELINE)
    assert start_run(owner, dataset, BASELINE).id == run.id
    assert Worker(owner.database).work_once()
    run = find_job(owner, run.id)
    assert (run.state, progress_text(run), stored(owner)) == ("done", "8 of 8 questions", 8)
    assert (list_runs(owner, None), list_runs(owner)) == ([run], [])
    with pytest.raises(DisqError, match="needs a probe's"):
        find_run(owner, run.id)
    export_run(owner, run, ".jsonl", out := io.StringIO())
    assert [json.loads(line)["pick"] for line in out.getvalue().splitlines()] == [2, 3, 4, 5] * 2
    delete_dataset(owner, dataset)
    assert (list_runs(owner, None), stored(owner)) == ([], 0)


def test_a_stopped_run_resumes_and_a_finished_one_is_not_repeated(owner):
    dataset = import_corpus(owner, "d", corpus_of(cued(2)))

    def stop(run):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_now(owner, dataset, [BASELINE], on_step=stop)
    assert [(run.state, run.done) for run in list_runs(owner, None)] == [("cancelled", 1)]
    [resumed] = run_now(owner, dataset, [BASELINE])
    assert run_now(owner, dataset, [BASELINE], on_step=stop) == list_runs(owner, None) == [resumed]
    assert stored(owner) == 8


def test_a_served_model_that_says_none_gates_another_finder(owner, served):
    dataset = import_corpus(owner, "d", corpus_of(cued(2)))
    requests = [BASELINE.changed(cut=5), FinderSpec(model="quoter", endpoint=served.url, cut=5)]
    steps = []
    where, whether = run_now(owner, dataset, requests, on_step=steps.append)
    assert [run.done for run in steps if run.id == whether.id] == [1, whether.size]
    (system, *_) = evaluate_runs(owner, [where], gate=whether).systems.values()
    assert system.pipeline["answered"].value == 0
    with pytest.raises(DisqError, match="no confidence"):
        evaluate_runs(owner, [whether], threshold=0.5)


def test_an_answer_report_sets_a_model_against_people_by_distance(owner):
    picks = {"2": ([2], [2]), "3": ([3], [3, 4]), "4": ([2], []), "7": ([7], [2])}
    questions = [
        AnchorQuestion(id=gold, article="a0", text=gold, anchor=1, answers=(int(gold),))
        for gold in picks
    ]
    material = replace(cued(1), questions=questions)
    import_corpus(owner, "rated", corpus_of(material))
    study = study_of(owner, {"dataset": "rated"}, "s", "answer", review=False)
    for n in range(2):
        rater = Rater(owner, study, f"r{n}")
        screen = rater.screen()
        while screen.stage == "task":
            screen = rater.send({"sentences": picks[screen.shown["question"]][n]}, screen)
    copy = import_corpus(owner, "another copy", corpus_of(material))
    run_now(owner, copy, [BASELINE.changed(limit=3), BASELINE.changed(condition="neither")])
    assert study_report(owner, study).as_json()["against_models"] == {}

    run_now(owner, copy, [BASELINE])
    report = study_report(owner, study)
    found = report.as_json()["against_models"]
    people = {band: figure["value"] for band, figure in found["people"].items()}
    assert people == {"all": 4.5 / 8, "1": 1, "2-4": 1.5 / 4, "5+": 0.5}
    [model] = found["models"].values()
    assert [figures["accuracy"]["value"] for figures in model.values()] == [0.25, 1, 0, 0]
    assert model["all"]["difference"]["value"] == 0.25 - 4.5 / 8
    assert "Models against people" in [table.title for table in report.findings.tables]
    [article] = material.articles
    answered = raters_answers(owner, article, questions[1])
    assert list(answered.picks.values()) == [[3], [3, 4]]


def test_an_answer_report_leaves_out_the_articles_that_a_finder_has_seen(owner):
    material = cued(3, asked=1)
    import_corpus(owner, "rated", corpus_of(material))
    study = study_of(owner, {"dataset": "rated"}, "s", "answer", review=False)
    Rater(owner, study, "r").finish(lambda shown: {"sentences": [2]})
    renamed = replace(
        material,
        articles=[replace(article, id=f"x{article.id}") for article in material.articles],
        questions=[replace(asked, article=f"x{asked.article}") for asked in material.questions],
    )
    [run] = run_now(owner, import_corpus(owner, "renamed", corpus_of(renamed)), [BASELINE])

    def report_with(**seen):
        with owner.write() as connection:
            runs.change(connection, run.id, provenance=run.provenance.record() | seen)
        return study_report(owner, study).as_json()

    found = report_with(seen=["xa0"], tuned_on=["xa1"])["against_models"]
    accuracy = found["models"]["next-sentence"]["all"]["accuracy"]
    assert (accuracy["n"], found["people"]["all"]["n"]) == (1, 1)
    report = report_with(seen=["xa0", "xa1", "xa2"])
    assert report["against_models"] == {}
    assert "on all of these articles" in report["models_left_out"]["next-sentence"]
