"""What a command would destroy, lose or pass over in silence."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.studies.judges import set_epsilon
from disq_workflows.studies.setup import find_study
from tests.made_up import Rater, answer, label_study, probed, store_runs


@pytest.fixture
def owner(disq):
    """The study s has a rater a, and model.csv labels its first item."""
    user = local_owner(open_database())
    Rater(user, label_study(user, 2, name="s"), "a").label("CI")
    Path("model.csv").write_text("item,label\nQuestion0,Correct\n")
    yield user
    user.database.engine.dispose()


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("command", "loss"),
    [
        ("delete dataset d", "the dataset d and its 1 run"),
        ("delete run 1", "run 1, of maker on d"),
        ("delete study unused", "the study unused"),
        ("study erase s a", "all of their responses"),
        ("study remove-model s m", "with its 1 label"),
    ],
)
def test_nothing_is_deleted_without_a_yes(disq, owner, monkeypatch, command, loss):
    def everything():
        listings = ("datasets", "jobs", "study list", "study report s")
        return [disq(*listing.split()) for listing in listings]

    store_runs(owner, {"maker": [probed(answer("A1", "result", "B1"))]}, "d")
    label_study(owner, 1, name="unused")
    disq("study", "add-model", "s", "m", "model.csv")
    before = everything()
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    refusal = disq(*command.split(), fails=True)
    assert loss in refusal and "--yes" in refusal
    for typed in ("", "\n", "no\n"):
        monkeypatch.setattr("sys.stdin", Terminal(typed))
        assert loss in disq(*command.split(), fails=True)
    assert everything() == before
    monkeypatch.setattr("sys.stdin", Terminal("y\n"))
    disq(*command.split())
    assert everything() != before


def test_every_change_of_epsilon_after_a_judges_labels_stands_in_the_methods(disq, owner):
    def methods(*options):
        return disq("study", "report", "s", *options)["methods"]

    study = find_study(owner, "s")
    set_epsilon(owner, study, 0.15)
    disq("study", "add-model", "s", "m", "model.csv")
    set_epsilon(owner, study, 0.15)
    assert "changed ε" not in methods() + methods("--epsilon", 0.15)
    assert "changed ε from 0.15 to 0.2." in methods("--epsilon", 0.2, "--to", "report.zip")
    assert disq("reproduce", "report.zip")["differs"] == []
    set_epsilon(owner, study, 0.3)
    disq("study", "remove-model", "s", "m", "--yes")
    set_epsilon(owner, study, 0.15)
    disq("study", "add-model", "s", "m", "model.csv")
    assert "changed ε from 0.15 to 0.3, then to 0.15." in methods()


def test_reproduce_exits_1_where_a_figure_differs_and_not_for_another_release(
    disq, owner, capsys, monkeypatch
):
    report = disq("study", "report", "s", "--to", "report.zip")
    with zipfile.ZipFile("report.zip") as source, zipfile.ZipFile("edited.zip", "w") as edited:
        edited.writestr("study.json", source.read("study.json"))
        edited.writestr("report.json", json.dumps(report | {"responses": 3}))
    with pytest.raises(SystemExit) as stop:
        disq("reproduce", "edited.zip")
    assert (stop.value.code, json.loads(capsys.readouterr().out)["differs"]) == (1, ["responses"])
    for module in ("report_files", "report"):
        monkeypatch.setattr(f"disq_core.studies.{module}.__version__", "99")
    assert disq("reproduce", "report.zip")["differs"] == []


@pytest.mark.parametrize(("ids", "items"), [("abb", ["a", "b"]), ("   ", ["1"])])
def test_rows_with_the_same_text_are_told_apart_by_their_ids(disq, ids, items):
    rows = "".join(f"{name},It rained.,We ran.,Why did we run?,It rained\n" for name in ids)
    Path("items.csv").write_text("id,sentence1,sentence2,question,answer\n" + rows)
    disq("study", "create", "s", "--kind", "label", "--items", "items.csv")
    disq("export", "items", "s", "--to", "items.jsonl")
    exported = map(json.loads, Path("items.jsonl").read_text().splitlines())
    assert sorted(record["item"] for record in exported) == items


@pytest.mark.parametrize("name", ["out.json", "out.jsonl", "out.csv"])
def test_exported_questions_keep_their_answers_after_a_split(disq, name):
    Path("art.txt").write_text("1\tIt rained. We ran.\n2\tThe roof leaked.\n3\tIt was old.\n")
    Path("split.txt").write_text("It rained.\nWe ran.\nThe roof leaked.\nIt was old.\n")
    Path("q.csv").write_text("article,question,anchor,answers\nart,Why?,2,3\nlost,How?,1,2\n")
    disq("import", "q.csv", "--articles", "art.txt", "--name", "d")
    corrected = disq("split", "d", "art", "split.txt")["name"]
    disq("export", "dataset", corrected, "--to", name)
    disq("import", name, "--articles", "art.txt", "--name", "again")
    disq("export", "dataset", "again", "--to", "again.jsonl")
    first, second = map(json.loads, Path("again.jsonl").read_text().splitlines())
    assert [first["article_sentences"][n - 1] for n in first["answers"]] == ["It was old."]
    assert (first["meta"], second["article"]) == ({}, "lost")
