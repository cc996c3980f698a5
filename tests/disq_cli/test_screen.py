"""What the commands print for a person."""

import io
import json
from pathlib import Path

import pytest

from disq_cli.console import screen_text
from disq_cli.main import main
from disq_core.report.table import Table
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.filled import fill, odd


@pytest.fixture
def printed(disq, capsys):
    def run(*args):
        main(list(map(str, args)))
        return "".join(capsys.readouterr()).splitlines()

    return run


def test_a_long_key_stays_whole_beside_long_texts():
    key = "k" * 60
    table = Table(columns=["Item", "A", "B", "C"], rows=[[key, *["word " * 9 + "w" * 40] * 3]])
    lines = screen_text(table).splitlines()
    assert any(line.startswith(key) for line in lines) and max(map(len, lines)) <= 100


@pytest.mark.slow
def test_every_command_fits_a_screen_and_says_what_is_next(printed, disq, tmp_path):
    fill(local_owner(open_database(tmp_path / "disq.db")))
    rows = (f"{n},{'r' * 120}{k},{odd(n % (k + 2))}\n" for n in range(6) for k in range(2))
    Path("ratings.csv").write_text("item,rater,label\n" + "".join(rows))
    label, own = odd("label"), odd("own")
    disq("study", "report", label, "--to", "report.zip")
    for words in (
        ["jobs"],
        ["datasets"],
        ["stats", odd("questions")],
        ["summary", 1],
        ["compare", 3, 4],
        ["answer", odd("questions"), "--model", "next-sentence"],
        ["agreement", "ratings.csv"],
        ["reproduce", "report.zip"],
        ["study", "list"],
        ["study", "progress", label],
        ["study", "items", own],
        *(["study", "adjudicate", odd(name)] for name in ("label", "answer", "similarity")),
        *(["study", "report", odd(name)] for name in ("own", "ask", "answer", "similarity")),
    ):
        brief, full = printed(*words), printed(*words, "--full")
        assert max(map(len, brief + full)) <= 100, words
        assert len(brief) <= 45, words
        assert "Next:" in brief or "--full" in brief[-1], words
    assert len(printed("stats", "x" * 300)) == 1, "a piped error stays on one line"
    assert "Off: far (2)." in printed("study", "items", own)[0]
    assert (
        disq("study", "gold", label)["cells"] == disq("study", "gold", label, "--undo")["cells"] > 0
    )


def test_a_long_cell_goes_on_below_and_a_link_stays_whole():
    link = f"https://example.org/{'a' * 100}"
    table = Table(columns=["Name", "Items", "Empty"], rows=[["word " * 30, 7, None]])
    first, _, head, *rows = screen_text(link, table).splitlines()
    assert (first, head.split()) == (link, ["Name", "Items"])
    assert len(rows) == 2 and " ".join(rows).count("word") == 30 and rows[0].endswith("7")


def test_labels_keep_their_letter_case(disq):
    Path("r.csv").write_text("item,a,b\n1,NP,np\n2,Verb,NP\n3,Verb;NP,np#VERB\n")
    found = disq("agreement", "r.csv")
    assert found["labels"] == ["NP", "NP#Verb", "Verb"]
    assert found["by_rater"]["a"]["confusion"]["Verb"] == {"NP": 1}


def test_a_label_with_its_follow_up_is_read_wherever_labels_are(disq):
    row = {"id": "q", "sentence1": "It rained.", "sentence2": "We left.", "question": "Why?"}
    row |= {"answer": "It rained", "label": "Flawed: fragment"}
    Path("rows.jsonl").write_text(json.dumps(row))
    scheme = ("--labels", "Sound", "Flawed", "--follow-up", "Flawed: fragment, reversed")
    disq("study", "create", "s", "--kind", "label", "--items", "rows.jsonl", *scheme)
    disq("study", "add-model", "s", "m", "rows.jsonl")
    decided = disq("study", "adjudicate", "s", "q", "Flawed: fragment")["decision"]
    assert decided == {"label": "Flawed", "follow_up": "fragment"}
    assert disq("study", "items", "s")[0]["judges"] == {"m": "Flawed: fragment"}


def test_a_letter_that_the_output_cannot_hold_is_escaped(tmp_path, monkeypatch):
    (ratings := tmp_path / "r.csv").write_text("item,rater,label\n1,a,x\n1,b,x\n2,a,y\n2,b,x\n")
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert main(["agreement", str(ratings)]) == 0
    assert rb"\u03b1" in out.buffer.getvalue()
