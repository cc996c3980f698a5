"""The manual's commands work, and its lists of keys are those of the files."""

import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from disq_cli.main import build_parser
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.conftest import ROOT
from tests.filled import fill, odd

PAGES = (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = (re.search(r"^(?:\w+=\S+ )*disq ([^>&|]*)", line.strip()) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def test_every_example_is_a_command_that_exists():
    examples = [words for page in PAGES for words in commands(page)]
    assert len(examples) > 30
    for words in examples:
        assert build_parser().parse_args(words).handler


@pytest.mark.usefixtures("real_models")
def test_the_readmes_example_runs(disq):
    Path("pairs.csv").write_text(
        "sentence1,sentence2\nThe town closed the bridge.,The river had flooded.\n"
        "Prices rose sharply.,People bought less bread.\n"
    )
    *_, invited, _ = [disq(*words) for words in commands(ROOT / "README.md")]
    assert "/enter/" in invited["url"]
    assert "methods.txt" in zipfile.ZipFile("report.zip").namelist()


def test_the_exports_have_the_keys_that_the_manual_names(disq, tmp_path):
    fill(local_owner(open_database(tmp_path / "disq.db")))
    studies = [study["name"] for study in disq("study", "list")]
    exports = {
        "dataset": [[odd("pairs"), "--events"], [odd("questions")]],
        "run": [[run["id"]] for run in disq("jobs") if run["probe"] not in ("training", "judge")],
        "study": [[name] for name in studies],
        "items": [[name] for name in studies],
        "links": [[odd("label")]],
        "payments": [[odd("label")]],
    }
    sections = re.split(r"^## (\w+)\n", (ROOT / "docs/exports.md").read_text(), flags=re.MULTILINE)
    named = {
        word: set(re.findall(r"`(\w+)`", text))
        for word, text in zip(sections[1::2], sections[2::2], strict=True)
    }
    in_tables = {
        word: {
            key
            for row in re.findall(r"^\| (`[^|]*)\|", text, re.MULTILINE)
            for key in re.findall(r"\w+", row)
        }
        for word, text in zip(sections[1::2], sections[2::2], strict=True)
    }
    # A run's rows have those of its dataset, and an item's those of its study.
    named["run"] |= named["dataset"]
    named["items"] |= named["study"]
    for word, subjects in exports.items():
        keys = set()
        for subject in subjects:
            disq("export", word, *subject, "--to", "rows.jsonl")
            for row in map(json.loads, Path("rows.jsonl").read_text().splitlines()):
                answers = row["answers"] if word == "run" and "events" in row else []
                keys.update(row, *answers)
        assert keys - named[word] == set(), word
        assert in_tables[word] - keys == set(), word
