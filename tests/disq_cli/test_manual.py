"""The manual's commands work, and its lists of keys are those of the files."""

import csv
import json
import re
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest

from disq_cli.main import build_parser
from disq_core.corpus import sample
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.chat_servers import completion, fake_server
from tests.conftest import ROOT
from tests.filled import fill, odd
from tests.finders import tiny_encoder
from tests.judges import REASON, RESULT
from tests.made_up import Rater, read_as, store_runs, study_of
from tests.test_docs import DOCS, PAGES
from tests.tiny_models import tiny_masked

SAMPLE = Path(sample.__file__).with_name("sample_data")


def commands(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", " ").splitlines()
    found = (re.search(r"^(?:\w+=\S+ )*disq ([^>&|]*)", line.strip()) for line in lines)
    return [shlex.split(match[1], comments=True) for match in found if match]


def stand_in(request):
    """Replies in the form that an asker, a judge or the true/false probe is asked for."""
    schema = json.dumps(request.request_json.get("response_format", {}))
    fields = {"anchor": 1, "question": "Why?", "label": "Correct"}
    asked = {name: value for name, value in fields.items() if f'"{name}"' in schema}
    request.send(completion(json.dumps(asked)) if asked else completion("Yes", {"Yes": 0.9}))


@pytest.fixture
def follow(disq, tmp_path):
    """Runs a page's commands in order, beside the files that they name. Returns their values.

    `models` stand in for those that the page names, and a fake server for its endpoint.
    """
    for page, name in (("import.md", "pairs.csv"), ("agreement.md", "ratings.csv")):
        (table,) = re.findall(r"```csv\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
        Path(name).write_text(table)
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    with fake_server() as server:
        server.usual = stand_in

        def run(page, models=None):
            swaps = {"http://localhost:8000/v1": server.url, **(models or {})}
            examples = commands(DOCS / page)
            return [disq(*(swaps.get(word, word) for word in words)) for words in examples]

        yield run


@pytest.fixture
def tiny_default(tmp_path):
    return {"FacebookAI/roberta-base": tiny_masked(tmp_path / "masked")}


@pytest.fixture
def two_runs(disq):
    """Both read all 12 pairs alike: run 1 as reason, which 9 of them are, and run 2 as result."""
    owner = local_owner(open_database())
    senses = [REASON] * 9 + [RESULT] * 3
    fields = [
        {"meta": {"genre": f"genre {n % 2}"}, "sentence2": f"Play ended and fans left {n}."}
        for n in range(12)
    ]
    readings = {
        top: [read_as(top, n, sense, **fields[n]) for n, sense in enumerate(senses)]
        for top in ("reason", "result")
    }
    store_runs(owner, readings)
    yield owner
    owner.database.engine.dispose()


@pytest.fixture
def pilot(two_runs):
    """A rater has labelled run 1's links as Incorrect."""
    study = study_of(two_runs, {"runs": (1,)}, "pilot", raters=1, foils=0)
    Rater(two_runs, study, "first").finish(lambda shown: "I")


def test_every_example_is_a_command_that_exists():
    examples = [words for page in PAGES for words in commands(page)]
    assert len(examples) > 30
    for words in examples:
        assert build_parser().parse_args(words).handler


@pytest.mark.usefixtures("real_models")
def test_the_readmes_example_runs(follow):
    *_, invited, _ = follow(ROOT / "README.md")
    assert "/enter/" in invited["url"]
    assert "methods.txt" in zipfile.ZipFile("report.zip").namelist()


def test_importing(follow):
    pairs, _, articles = follow("import.md")
    sentences = [len(path.read_text().splitlines()) for path in Path("articles").iterdir()]
    assert (pairs["count"], articles["count"]) == (2, sum(sentences) - len(sentences))


def test_running_a_model(follow, tiny_default):
    _, opened, _, _, served = follow("run.md", tiny_default)
    assert (opened["pairs"], served["questions"]) == (2, 2 * 12)
    assert "The river had flooded." in Path("answers.csv").read_text()


@pytest.mark.usefixtures("two_runs")
def test_browsing_matrices(follow):
    follow("matrices.md")
    rows = csv.DictReader(Path("answers.csv").read_text().splitlines())
    assert {row["threshold"] for row in rows} == {"0.7"}
    assert "Rain fell" in Path("run.html").read_text()


@pytest.mark.usefixtures("two_runs")
def test_finding_mistakes(follow):
    whole, _ = follow("mistakes.md")
    assert whole["summary"]["reading"]["agreement"]["value"] == pytest.approx(9 / 12)
    assert "genre 1" in Path("tables.tex").read_text()


@pytest.mark.usefixtures("two_runs")
def test_comparing_models(follow):
    compared, *_, link = follow("compare.md")
    assert compared["ranking"] == ["reason", "result"]
    assert Path("comparison.html").exists() and "/enter/" in link["url"]


@pytest.mark.usefixtures("two_runs")
def test_labelling_a_sample(follow):
    *_, reproduced = follow("label.md")
    assert not reproduced["differs"]


@pytest.mark.usefixtures("pilot")
def test_scoring_against_gold(follow):
    _, compared, _ = follow("gold.md")
    assert compared["figures"]["link_precision"]["reason"]["value"] == 0


@pytest.mark.usefixtures("pilot")
def test_letting_a_model_judge(follow):
    judged, differing, _ = follow("judges.md")
    assert judged["count"] == len(differing) == 12


def test_agreement_in_a_file(follow):
    (found,) = follow("agreement.md")
    assert found["raw_agreement"]["value"] == pytest.approx(2 / 3)


@pytest.mark.usefixtures("real_models")
def test_mapping_a_text(follow, tiny_default):
    shutil.rmtree("articles")
    Path("articles").mkdir()
    Path("articles/flood.txt").write_text("The river flooded. The town closed the bridge.")
    _, mapped, asked = follow("texts.md", tiny_default)
    assert [sentence["anchor"] for sentence in mapped["articles"][0]["sentences"]] == [None, 1]
    assert asked["count"] == 1


def test_anchor_questions(follow, disq):
    follow("anchor-questions.md")
    assert {study["kind"] for study in disq("study", "list")} == {"ask", "answer"}


@pytest.mark.usefixtures("real_models")
def test_finding_answers(follow, tmp_path):
    tiny_encoder(tmp_path / "encoder")
    imported, found, _ = follow("finder.md", {"answerdotai/ModernBERT-base": "encoder"})
    assert found["accuracy"]["n"] == imported["count"]
    assert Path("finder/finder.json").exists()


@pytest.mark.slow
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
    manual = (DOCS / "reference/exports.md").read_text()
    sections = re.split(r"^## (\w+)\n", manual, flags=re.MULTILINE)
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
