"""Training as a job. The worker's weights are held to those of a training in one go."""

import io
import json
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

from db import jobs
from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.task import NEXT_SENTENCE
from disq_core.errors import DisqError
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs import runner, training
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.queue import (
    cancel_run,
    export_run,
    find_job,
    progress_text,
    resume_run,
    start_run,
)
from disq_workflows.jobs.training import TrainingSpec
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.worker import Worker
from tests.conftest import on_sqlite
from tests.finders import corpus_of, cued, tiny_encoder

pytestmark = pytest.mark.slow


@pytest.fixture
def asked(owner, tmp_path):
    dataset = import_corpus(owner, "d", corpus_of(cued(6, asked=2)))
    recipe = Recipe(base=tiny_encoder(tmp_path / "base"), epochs=4, batch_size=4)
    return dataset, TrainingSpec(
        model=recipe.base, datasets=["d"], recipe=recipe, folder=tmp_path / "queued"
    )


def at_step(monkeypatch, number, action):
    """Returns the list of the training's steps, which grows as they are made."""
    real, steps = training.TrainingSpec.train, []

    def train(request, base, data, report):
        def watched(title, done, total, loss):
            if title == "Training":
                steps.append(done)
                if len(steps) == number:
                    action()
            return report(title, done, total, loss)

        return real(request, base, data, watched)

    monkeypatch.setattr(runner, "STEP_SECONDS", 0)
    monkeypatch.setattr(training.TrainingSpec, "train", train)
    return steps


def assert_as_in_one_go(owner, request):
    whole = request.changed(folder=request.folder.with_name("whole"))
    stage = whole.train(*whole.prepare(owner), lambda *_: None)
    queued, expected = (load_file(r.folder / "model.safetensors") for r in (request, whole))
    torch.testing.assert_close(queued, expected)
    return stage


def test_a_cancelled_training_resumes_and_gives_its_figures(owner, asked, monkeypatch):
    run = start_run(owner, *asked)
    assert start_run(owner, *asked).id == run.id
    steps = at_step(monkeypatch, 6, lambda: cancel_run(owner, run))
    Worker(owner.database).work_once()
    assert (find_job(owner, run.id).state, steps[-1]) == ("cancelled", 6)
    with pytest.raises(DisqError, match="has no figures"):
        export_run(owner, find_job(owner, run.id), ".jsonl", io.StringIO())
    resume_run(owner, run)
    Worker(owner.database).work_once()
    # A checkpoint is written at every second of the 12 steps.
    assert steps == [*range(1, 7), *range(5, 13)]
    run, stage = find_job(owner, run.id), assert_as_in_one_go(owner, asked[1])
    assert run.state == "done" and progress_text(run).startswith("1 of 1 stage · Held-out accuracy")
    assert all(name in run.message for name in ("after training", "before training", NEXT_SENTENCE))
    export_run(owner, run, ".jsonl", out := io.StringIO())
    own = {"folder": str(asked[1].folder), "warnings": stage.warnings}
    assert json.loads(out.getvalue()) == stage.record() | own


@on_sqlite
def test_a_training_cancelled_as_its_folder_is_written_still_ends(owner, asked, monkeypatch):
    run, real = start_run(owner, *asked), training.evaluate
    monkeypatch.setattr(training, "evaluate", lambda *args: cancel_run(owner, run) or real(*args))
    Worker(owner.database).work_once()
    assert find_job(owner, run.id).state == "cancelled"
    resume_run(owner, run)
    Worker(owner.database).work_once()
    run = find_job(owner, run.id)
    assert run.state == "done" and "1 of 1 stage · Trained, but stopped" in progress_text(run)


@on_sqlite
def test_a_training_steps_back_for_an_urgent_run_and_loses_no_step(owner, asked, monkeypatch):
    def hurry():
        other = start_run(owner, asked[0], FinderSpec(model="next-sentence"))
        with owner.write() as connection:
            jobs.enqueue(connection, other.id, urgent=True)

    start_run(owner, *asked)
    steps, worker, states = at_step(monkeypatch, 5, hurry), Worker(owner.database), []
    while worker.work_once():
        states.append([run.state for run in list_runs(owner, None)])
    assert states == [["queued", "queued"], ["done", "queued"], ["done", "done"]]
    assert steps == list(range(1, 13))
    assert_as_in_one_go(owner, asked[1])


def test_a_folder_that_is_taken_is_refused_before_anything_is_queued(owner, asked):
    dataset, request = asked
    run = start_run(owner, dataset, request)
    with pytest.raises(DisqError, match=f"Run {run.id} is training into"):
        start_run(owner, dataset, request.changed(validation=0.5))
    with pytest.raises(DisqError, match=f"Run {run.id} is training into"):
        request.prepare(owner)
    with pytest.raises(DisqError, match="not an empty folder"):
        start_run(owner, dataset, request.changed(folder=Path(request.recipe.base)))
    assert list_runs(owner, None) == [run]


@on_sqlite
def test_a_finder_that_another_training_left_in_the_folder_is_not_its_own(
    owner, asked, monkeypatch
):
    run = start_run(owner, *asked)
    at_step(monkeypatch, 1, lambda: cancel_run(owner, run))
    Worker(owner.database).work_once()
    other = asked[1].changed(validation=0.5)
    other.train(*other.prepare(owner), lambda *_: None)
    resume_run(owner, run)
    with pytest.raises(DisqError, match="holds a trained finder already"):
        Worker(owner.database).work_once()
    assert find_job(owner, run.id).state == "failed"


@on_sqlite
def test_a_validation_set_replaced_under_its_name_ends_the_training(owner, asked):
    checked = import_corpus(owner, "v", corpus_of(cued(2, "v")))
    run = start_run(owner, asked[0], asked[1].changed(validation="v"))
    delete_dataset(owner, checked)
    import_corpus(owner, "v", corpus_of(cued(2, "w")))
    with pytest.raises(DisqError, match="datasets have changed"):
        Worker(owner.database).work_once()
    assert find_job(owner, run.id).state == "failed"
