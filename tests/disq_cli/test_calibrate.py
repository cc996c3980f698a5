"""On a tiny model, and pairs in which one word tells the sense."""

import json
import random
from pathlib import Path

import pytest

from tests.tiny_models import tiny_masked

pytestmark = pytest.mark.slow

CUES = {"rain": "reason", "snow": "Arg2-as-detail"}


def pairs(disq, name, size=40, docs=10, *, telling=True):
    dice, rows = random.Random(0), []
    for n in range(size):
        cue = dice.choice(list(CUES))
        sense = CUES[cue if telling else dice.choice(list(CUES))]
        texts = {"sentence1": f"We saw {cue} {n}.", "sentence2": f"The {cue} fell."}
        rows.append(json.dumps(texts | {"sense": sense, "doc": str(n % docs)}))
    Path(f"{name}.jsonl").write_text("\n".join(rows))
    disq("import", f"{name}.jsonl", "--name", name)


@pytest.fixture
def model(tmp_path):
    return tiny_masked(tmp_path / "tiny", words=[*CUES, *map(str, range(40))])


def test_a_fitted_readout_is_used_named_and_compared_on_shared_relations(disq, model, tmp_path):
    pairs(disq, "d")
    fitted = disq("calibrate", "d", "--model", model, "--to", "own.json")
    assert fitted["reading"]["mean_auc"]["value"] > 0.9 and fitted["folds"] == 5
    assert "exists" in disq("calibrate", "d", "--model", model, "--to", "own.json", fails=True)

    probe = ("probe", "d", "--model", model)
    plain, own = disq(*probe), disq(*probe, "--readout", "own.json", "--relations", "detail,reason")
    assert plain["summary"]["reading"] == fitted["before"]
    assert (plain["provenance"]["readout"], len(plain["provenance"]["relations"])) == (None, 16)
    assert own["provenance"]["readout"] == fitted["readout"]
    assert own["summary"]["reading"]["agreement"]["value"] is None
    assert own["summary"]["reading"]["held_back"] == 40

    both = disq("compare", plain["run"], own["run"])
    narrow = disq(*probe, "--relations", "reason", "detail")
    assert list(both["fitted"].values()) == [None, fitted["readout"]]
    assert both["relations"] == ["reason", "detail"] and "the wording" not in str(both["warnings"])
    shared = both["summaries"]["tiny (run 1)"]["overall"]
    assert shared["rates"] == narrow["summary"]["overall"]["rates"]

    other = tiny_masked(tmp_path / "other", "roberta")
    wrong = ("probe", "d", "--model", other, "--readout")
    assert "fitted on the weights of" in disq(*wrong, "own.json", fails=True)
    assert "not a read-out" in disq(*wrong, "d.jsonl", fails=True)
    assert "'why' is not a relation" in disq(*probe, "--relations", "why", fails=True)


def test_gold_cells_are_fitted_on_and_travel_with_a_run_and_its_matrix(disq, model):
    rows = []
    for n in range(80):
        cue, relation = random.Random(n).choice([("rain", "reason"), ("snow", "none")])
        words = {1: cue, 2: str(n)}
        events = [
            {"id": name, "side": side, "text": words[side], "ranges": [[3, 4]], "predicate": [3, 4]}
            for side, name in ((1, "A1"), (2, "B1"))
        ]
        cells = [{"span1": [3, 7], "span2": [3, 4], "relation": relation}]
        texts = {"sentence1": f"So {cue} fell.", "sentence2": f"So {n} fell."}
        rows.append(json.dumps(texts | {"doc": str(n % 10), "events": events, "cells": cells}))
    Path("gold.jsonl").write_text("\n".join(rows))
    disq("import", "gold.jsonl", "--name", "gold")
    fitted = disq("calibrate", "gold", "--model", model, "--to", "own.json")
    assert not fitted["links_before"]["link_recall"]["value"]
    assert min(fitted["links"][name]["value"] for name in ("link_precision", "link_recall")) > 0.8

    run = disq("probe", "gold", "--model", model, "--readout", "own.json")
    disq("export", "run", run["run"], "--to", "run.jsonl")
    again = disq("import", "run.jsonl", "--name", "again")["run"]
    disq("export", "run", again, "--to", "again.jsonl")
    first, second = (
        [json.loads(line) | {"run": None} for line in Path(name).read_text().splitlines()]
        for name in ("run.jsonl", "again.jsonl")
    )
    assert first == second and first[0]["cells"] == json.loads(rows[0])["cells"]
    assert any(record["control_pair"] is not None for record in first)
    for record in first:
        cells = {
            (cell["source"], cell["target"]): cell["probabilities"] for cell in record["matrix"]
        }
        assert list(cells) == [("A1", "B1"), ("B1", "A1")]
        links = {(a["source"], a["target"]): a["relation"] for a in record["answers"] if a["link"]}
        for place, chances in cells.items():
            assert sum(chances.values()) == pytest.approx(1, abs=1e-3)
            assert max(chances, key=chances.get) == links.get(place, "none")


def test_cross_validation_finds_nothing_in_labels_that_mean_nothing(disq, model):
    pairs(disq, "noise", telling=False)
    fitted = disq("calibrate", "noise", "--model", model, "--to", "own.json")
    assert fitted["reading"]["mean_auc"]["value"] < 0.7


@pytest.mark.parametrize(
    ("how", "cause"), [({"size": 19}, "and d has 19"), ({"docs": 1}, "cross-validated by document")]
)
def test_too_little_to_fit_on_is_refused_and_leaves_no_file(disq, how, cause):
    pairs(disq, "d", **how)
    assert cause in disq("calibrate", "d", "--model", "any", "--to", "own.json", fails=True)
    assert not Path("own.json").exists()
