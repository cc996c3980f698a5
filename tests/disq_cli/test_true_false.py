import csv
import json
from pathlib import Path

import pytest

from tests.judges import REASON, RESULT

KEY = "sk-test-7f3a9c1e5b8d2046"
NLI = "cross-encoder/nli-deberta-v3-xsmall"


@pytest.fixture
def pairs(disq):
    rows = [
        {"sentence1": "Rain fell.", "sentence2": "Play ended.", "sense": sense, "id": f"p{n}"}
        | {"context_before": f"It is a case of {sense}."}
        for n, sense in enumerate([REASON, RESULT])
    ]
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    disq("import", "pairs.jsonl", "--name", "d")


def test_served_models_are_scored_compared_exported_and_deleted(disq, pairs, served):
    probe = ("probe", "d", "--probe", "true-false", "--endpoint", served.url, "--model")
    yes, reader = disq(*probe, "agreeable"), disq(*probe, "reader", "--context", 1)
    assert (yes["pairs"], yes["questions"]) == (2, 24)
    assert [run["summary"]["overall"]["score"]["value"] for run in (yes, reader)] == [0, 1]
    assert "says yes to every question" in yes["warnings"][0]
    board = disq("compare", 1, 2, "--to", "board.csv")
    assert board["ranking"] == ["reader", "agreeable"]
    assert "more than their model: the option “Sentences of wider context" in board["warnings"][0]
    assert "too few cases in 2 pairs to tell reader from agreeable" in board["verdict"]["sentence"]
    assert Path("board.csv").read_text().index("reader") < Path("board.csv").read_text().index(
        "agree"
    )
    assert "no figure 'wit'" in disq("compare", 1, 2, "--by", "wit", fails=True)
    disq("export", "run", 2, "--to", "run.csv")
    with Path("run.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["answer"] for row in rows] == (["yes"] * 2 + ["no"] * 10) * 2
    assert rows[0]["prompt"].startswith(f"It is a case of {REASON}. Rain fell. Play ended.")
    disq("delete", "run", 1, "--yes")
    assert [run["run"] for run in disq("jobs")] == [2]


def test_a_generative_model_takes_the_open_probe_and_its_prompts_are_exported(disq, pairs, served):
    disq("probe", "d", "--endpoint", served.url, "--model", "quoter", "--limit", 1)
    disq("export", "run", 1, "--to", "run.jsonl")
    answers = json.loads(Path("run.jsonl").read_text())["answers"]
    (link,) = (answer for answer in answers if answer["link"])
    assert (link["relation"], link["target"], link["start"], link["end"]) == ("reason", "B1", 0, 10)
    # It quotes whatever stands in sentence 2's place.
    assert link["flags"] == ["hallucination"]
    assert all(answer["prompt"].endswith(answer["question"]) for answer in answers)
    disq("probe", "d", "--endpoint", served.url, "--model", "doubter", "--probe", "true-false")
    assert "asked different questions" in disq("compare", 1, 2, fails=True)


def test_a_key_reaches_the_server_and_no_file(disq, pairs, served, monkeypatch, tmp_path):
    monkeypatch.setenv("DISQ_API_KEY", KEY)
    probe = ("probe", "d", "--probe", "true-false", "--model", "reader", "--context", 1)
    served.down_for = RESULT
    said = disq(*probe, "--endpoint", served.url, fails=True)
    assert disq("jobs")[0]["state"] == "failed"
    said += disq(*probe, "--endpoint", f"{served.url}?key={KEY}", fails=True)
    stored = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    served.down_for = None
    resumed = disq(*probe, "--endpoint", served.url)
    assert (resumed["run"], resumed["pairs"]) == (1, 2)
    disq("export", "run", 1, "--to", "run.jsonl")
    stored += b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert served.keys == {f"Bearer {KEY}"}
    assert KEY not in said + json.dumps(resumed) and KEY.encode() not in stored


@pytest.mark.usefixtures("real_models")
def test_an_nli_model_reads_the_statements_of_a_wording_file(disq, pairs):
    Path("w.toml").write_text('[relations.contrast]\nstatement = "{a} and {b}."\n')
    run = disq(
        "probe", "d", "--probe", "true-false", "--model", NLI, "--wording", "w.toml", "--limit", 1
    )
    assert run["provenance"]["family"] == "nli"
    disq("export", "run", 1, "--to", "run.jsonl")
    answers = {a["question"]: a for a in json.loads(Path("run.jsonl").read_text())["answers"]}
    assert answers["rain fell and play ended."]["strength"] > 0.5


def test_pairs_with_no_sense_are_refused_before_a_model_loads(disq):
    Path("bare.csv").write_text("sentence1,sentence2\nRain fell.,Play ended.\n")
    disq("import", "bare.csv", "--name", "bare")
    said = disq("probe", "bare", "--probe", "true-false", "--model", "absent", fails=True)
    assert "has a sense that the true/false probe tests" in said
