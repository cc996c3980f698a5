"""A cancel or a SIGTERM ends a job that would otherwise never return."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from disq_core.corpus.corpus import Corpus
from disq_core.models import stopping
from disq_core.models.loading import JUDGING, load_model
from disq_core.probes.spec import RunSpec
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs import probing
from disq_workflows.jobs.queue import cancel_run, find_job, start_run
from disq_workflows.worker import Worker
from tests.judges import REASON, sensed
from tests.tiny_models import tiny_network, tiny_tokenizer

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("location", ["sqlite"], indirect=True)]
# Far under the time-out of a request, which would end the wait otherwise.
PATIENCE = 60


@pytest.fixture
def dataset(owner):
    return import_corpus(owner, "d", Corpus(format="jsonl", pairs=(sensed("p", REASON),)))


@pytest.fixture
def silent(served):
    """It never answers a prompt that holds `.silent_for`, and sets `.reached` at the first."""
    usual, over, served.reached = served.usual, threading.Event(), threading.Event()

    def answer(request):
        if served.silent_for in request.prompt:
            served.reached.set()
            over.wait()
        usual(request)

    served.usual = answer
    yield served
    over.set()


def cancel_once(reached, owner, run):
    working = ThreadPoolExecutor(1).submit(Worker(owner.database).work_once)
    assert reached.wait(PATIENCE)
    cancel_run(owner, run)
    assert working.result(PATIENCE)
    return find_job(owner, run.id)


@pytest.mark.parametrize("silent_for", ["water", "Rain fell"])
def test_a_cancel_frees_the_worker_from_a_silent_server(owner, dataset, silent, silent_for):
    silent.silent_for = silent_for
    request = RunSpec(model="reader", probe="true-false", endpoint=silent.url)
    run = cancel_once(silent.reached, owner, start_run(owner, dataset, request))
    assert (run.state, run.done) == ("cancelled", 0)


def test_a_cancel_stops_a_network_between_two_layers(owner, dataset, tmp_path, monkeypatch):
    tiny_tokenizer(["yes", "no"]).save_pretrained(tmp_path)
    tiny_network("llama").save_pretrained(tmp_path)
    model, reached, finished = load_model(str(tmp_path), JUDGING), threading.Event(), []
    first, second = model.writer.engine._network.model.layers

    def until_cancelled(*_):
        reached.set()
        with pytest.raises(stopping.StoppedError):
            stopping.pause(PATIENCE)

    first.register_forward_hook(until_cancelled)
    second.register_forward_hook(lambda *_: finished.append(True))
    monkeypatch.setattr(probing, "load_model", lambda *_, **__: model)
    run = start_run(owner, dataset, RunSpec(model="m", probe="true-false"))
    assert (cancel_once(reached, owner, run).state, finished) == ("cancelled", [])


@pytest.mark.usefixtures("programs")
def test_sigterm_stops_a_command_as_ctrl_c_does(owner, location, dataset, silent):
    silent.silent_for = "Rain fell"
    asked = ["probe", "d", "--probe", "true-false", "--model", "reader", "--endpoint", silent.url]
    with subprocess.Popen([sys.executable, "-m", "disq_cli", *asked, "--db", location]) as command:
        assert silent.reached.wait(PATIENCE)
        command.send_signal(signal.SIGTERM)
        assert command.wait(PATIENCE) == 130
    assert find_job(owner, 1).state == "cancelled"
