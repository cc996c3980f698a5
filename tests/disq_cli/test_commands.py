import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from disq_cli.main import main
from disq_core.models.loading import QA_MODEL
from disq_workflows.access import local_owner, sign_in
from disq_workflows.opening import open_database
from disq_workflows.studies.setup import find_study
from tests.made_up import Rater, items_file

PAIRS = (
    "First;Second;sense\nThe bus stopped.;It had no fuel.;reason\n=1+1 is two.;Nobody doubts it.;\n"
)
MAPPED = ("--column", "sentence1=First", "--column", "sentence2=Second")


def lines(name):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


@pytest.mark.usefixtures("programs")
def test_help_and_a_raters_page_load_nothing_heavy():
    def loaded(module):
        code = f"import sys, {module}; print(*sys.modules)"
        return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())

    assert not loaded("disq_cli.main") & {"numpy", "sqlalchemy", "streamlit"}
    assert not loaded("pages.components.study.form, pages.components.server.sign_in") & {
        "torch",
        "spacy",
    }


@pytest.mark.usefixtures("real_models")
def test_import_probe_compare_and_export(disq):
    Path("pairs.txt").write_text(PAIRS)
    assert disq("import", "pairs.txt", "--name", "d", *MAPPED)["count"] == 2
    assert disq("stats", "d")["senses"] == {"Contingency.Cause.Reason": 1}
    first = disq("probe", "d", "--model", QA_MODEL, "--limit", 1)
    assert (first["run"], first["pairs"], first["questions"]) == (1, 1, 32)
    assert first["summary"]["reading"]["mean_auc"].keys() >= {"value", "reason"}
    disq("probe", "d", "--model", QA_MODEL)
    assert disq("compare", 1, 2)["pairs"] == 1
    disq("export", "run", 1, "--to", "run.jsonl")
    (record,) = lines("run.jsonl")
    why = next(a for a in record["answers"] if (a["source"], a["relation"]) == ("A1", "reason"))
    assert why["link"] and "no fuel" in record["sentence2"][why["start"] : why["end"]]
    for name in ("out.csv", "out.jsonl"):
        disq("export", "dataset", "d", "--events", "--to", name)
        disq("import", name, "--name", name)
        disq("export", "dataset", name, "--events", "--to", f"{name}.jsonl")
    assert lines("out.csv.jsonl") == lines("out.jsonl.jsonl") == lines("out.jsonl")
    queued = disq("probe", "d", "--model", "later", "--background")["run"]
    assert disq("jobs", "--cancel", queued)[0]["state"] == "cancelled"
    disq("delete", "dataset", "d", "--yes")
    assert disq("jobs") == []


def test_a_study_from_sample_to_report(disq, capsys):
    Path("items.csv").write_bytes(items_file(4).data)
    create = ("study", "create", "s", "--kind", "label", "--items", "items.csv", "--size", 2)
    assert disq(*create, "--dry-run")["items"] == 2
    assert disq("study", "list") == []
    disq(*create)
    assert "/enter/" in disq("study", "invite", "s", "a")["url"]
    assert "/join/" in disq("study", "link", "s")["url"]
    shared = disq("link", "--co-author", "--study", "s")["url"].rpartition("/")[2]
    assert "--study NAME or --run RUN" in disq("link", "--co-author", fails=True)
    assert "Add --co-author" in disq("link", "--study", "s", fails=True)
    assert sign_in(open_database(), shared).is_coauthor
    disq("link", "--co-author", "--revoke-others")
    assert sign_in(open_database(), shared) is None
    owner = local_owner(open_database())
    for name, labels in {"a": "CI", "b": "CN"}.items():
        Rater(owner, find_study(owner, "s"), name).label(labels)
    assert disq("study", "progress", "s")["filled"] == 4
    (tie,) = disq("study", "adjudicate", "s")
    disq("study", "adjudicate", "s", tie["item"], "non contextual")
    report = disq("study", "report", "s", "--to", "report.zip")
    assert report["item_labels"] == {"Correct": 1, "Non-contextual": 1}
    disq("export", "study", "s", "--to", "labels.jsonl")
    assert lines("labels.jsonl")[0].keys() >= {"item", "rater", "label", "seconds", "submitted_at"}
    assert (
        disq("agreement", "labels.jsonl")["alpha"]["value"] == report["agreement"]["alpha"]["value"]
    )
    disq("study", "create", "next", "--kind", "label", "--study", "s", "--items", "items.csv")
    disq("export", "items", "next", "--to", "next.jsonl")
    assert len({record["item"] for record in lines("labels.jsonl") + lines("next.jsonl")}) == 4
    disq("backup", "copy.db")
    disq("study", "exclude", "s", "a")
    assert [disq("study", "report", "s", *db)["raters"] for db in ((), ("--db", "copy.db"))] == [
        1,
        2,
    ]
    assert main(["study", "report", "s", "--full"]) == 0
    assert "1 rater gave 2 responses" in capsys.readouterr().out.replace("\n", " ")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("import missing.csv --name x", "missing.csv"),
        ("import pairs.txt --name x --column sentence1", "FIELD=HEADER"),
        ("stats dd", "Did you mean 'd'"),
        ("probe d --model x --device gpu --background", "no device 'gpu'"),
        ("probe d --model x --limit 0", "1 or more"),
        ("compare 1 x", "no run '1'"),
        ("export dataset d --to out.pdf", ".jsonl or .csv"),
        ("export dataset d --to nowhere/out.csv", "could not be written"),
        ("study create s --kind label --dataset d", "--run"),
        ("study create s --kind answer --dataset d", "holds sentence pairs"),
        ("study create s --kind label --run 1 --raters 0", "1 to 50"),
        ("study invite s a", "no study named 's'"),
        ("backup nowhere/copy.db", "nowhere"),
        ("datasets --db mysql://host/x", "postgresql://"),
    ],
)
def test_a_mistake_gets_one_message_and_leaves_no_file(disq, command, cause):
    Path("pairs.txt").write_text(PAIRS)
    disq("import", "pairs.txt", "--name", "d", *MAPPED)
    assert cause in disq(*command.split(), fails=True)
    assert {path.name for path in Path().iterdir() if ".db" not in path.name} == {"pairs.txt"}


def test_a_busy_port_is_named(disq):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in disq("serve", "--port", taken.getsockname()[1], fails=True)
