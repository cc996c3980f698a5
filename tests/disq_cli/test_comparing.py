"""What the commands print, and comparisons that are like for like."""

import json
from pathlib import Path

import numpy as np
import pytest

from disq_cli.main import main
from disq_core.models.loading import load_model
from disq_core.probes.open import readout
from disq_core.probes.open.readout import SHIPPED, read_readout
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.judges import REASON, RESULT
from tests.made_up import read_as, store_runs
from tests.tiny_models import tiny_masked


@pytest.fixture
def printed(disq, capsys):
    def run(*args):
        assert main(list(map(str, args))) == 0
        return capsys.readouterr().out

    return run


@pytest.fixture
def rain(disq):
    row = {"sentence1": "Rain fell.", "sentence2": "Play ended.", "sense": REASON}
    Path("d.jsonl").write_text(json.dumps(row))
    disq("import", "d.jsonl", "--name", "d")


def test_the_output_leads_with_its_finding_and_fits_a_screen(disq, printed):
    senses = [*[REASON, RESULT] * 10, "Comparison.Contrast"]
    tops = {"SmolLM2-1.7B-Instruct": ["reason", "result"] * 11, "b": ["reason"] * 21}
    tops["roberta-base-squad2"] = ["contrast"] * 21
    runs = {m: list(map(read_as, tops[m], range(21), senses)) for m in tops}
    store_runs(local_owner(open_database(None)), runs)
    sentence = disq("compare", 1, 2, 3)["verdict"]["sentence"]
    assert "ahead of all the others" in sentence and "95.2% against 47.6%" in sentence
    for command in (["compare", 1, 2, 3], ["summary", 1]):
        brief, sliced = printed(*command), printed(*command, "--slice", "sense")
        full = printed(*command, "--full")
        assert max(map(len, (brief + sliced + full).splitlines())) <= 100
        assert len(brief.splitlines()) <= 24 and "--full" in brief
        assert "Comparison.Contrast" in full and "Comparison.Contrast" not in brief + sliced
    assert " ".join(printed("compare", 1, 2, 3).split()).startswith(sentence)


@pytest.mark.slow
def test_the_open_probe_is_asked_in_three_wordings_and_shown_in_one(disq, rain, served):
    """The model answers just the questions that begin with "Why"."""
    probe = ("probe", "d", "--endpoint", served.url, "--model", "quoter", "--no-controls")
    run = disq(*probe, "--relations", "reason", "result", "--paraphrases")
    assert run["questions"] == 2 * 2 * 3
    assert run["summary"]["paraphrases"]["scores"][0]["value"] == 1
    assert run["summary"]["paraphrases"]["lowest"] < 1
    assert (run["summary"]["overall"]["links"], run["summary"]["overall"]["checked"]) == (1, 0)
    disq("export", "run", 1, "--to", "run.jsonl")
    answers = json.loads(Path("run.jsonl").read_text())["answers"]
    asked = {a["paraphrase"]: a["question"] for a in answers[::-1]}
    assert (asked[0], asked[1]) == ("Why did rain fall?", "What is the cause of “rain fell”?")


def test_a_shipped_readout_goes_by_the_weights_and_can_be_turned_off(
    disq, rain, tmp_path, monkeypatch
):
    model = tiny_masked(tmp_path / "tiny", words=["rain", "play"])
    loaded = load_model(str(model))
    width = json.loads(Path(model, "config.json").read_text())["hidden_size"]
    fitted = readout.Readout(fitted_on="tales", heads={"time": np.ones((width, 1))})
    monkeypatch.setattr(readout, "_shipped", lambda: {loaded.fingerprint: fitted})
    probe = ("probe", "d", "--model", model)
    first, second = disq(*probe), disq(*probe, "--readout", "none", "--paraphrases")
    assert first["provenance"]["readout"].startswith("tales")
    assert second["provenance"]["readout"] is None
    assert second["questions"] == first["questions"] == 2 * 16
    assert disq("compare", 1, 2)["verdict"]["causes"] == [
        "the labelled data that they were fitted on"
    ]


def test_the_shipped_readouts_share_one_recipe():
    shipped = list(map(read_readout, SHIPPED.glob("*.json")))
    assert len({found.fingerprint for found in shipped}) == len(shipped) >= 3
    assert len({(r.fitted_on, r.seen, r.trust, tuple(r.heads)) for r in shipped}) == 1
