import json
import tracemalloc
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

from disq_core.files import limits
from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.made_up import answer, probed, store_runs


@pytest.fixture
def record(disq):
    """The one line of a run's export."""
    user = local_owner(open_database())
    said = replace(answer("A1", "result", "B1", controls=[-1.0]), prompt="Read this. " * 2000)
    store_runs(user, {"maker": [probed(said)]})
    user.database.engine.dispose()
    disq("export", "run", 1, "--to", "run.jsonl")
    return json.loads(Path("run.jsonl").read_text())


def write(records, encoding="utf-8"):
    Path("run.jsonl").write_text("".join(json.dumps(line) + "\n" for line in records), encoding)


@pytest.mark.parametrize("name", ["run.jsonl", "run.zip"])
@pytest.mark.slow
def test_a_run_past_the_limits_of_a_file_imports_without_being_held(
    disq, record, monkeypatch, name
):
    disq("import", "run.jsonl", "--name", "warm")
    write(record | {"id": str(number)} for number in range(300))
    with zipfile.ZipFile("run.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write("run.jsonl")
    size = Path("run.jsonl").stat().st_size
    for limit in ("FILE_BYTES", "UNPACKED_BYTES"):
        monkeypatch.setattr(limits, limit, size // 10)
    monkeypatch.setattr("disq_workflows.runs.importing._AT_ONCE", 5)
    tracemalloc.start()
    try:
        found = disq("import", name, "--name", "large")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < size / 2
    assert (found["count"], disq("jobs")[0]["questions"]) == (300, 300)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_run_that_was_saved_anew_or_has_more_keys_is_still_a_run(disq, record, encoding):
    write([record | {"later": 1}], encoding)
    assert disq("import", "run.jsonl", "--name", "made up")["run"] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"strength": 0.9', '"strength": 7', "`answers.0.strength` should be less than or equal"),
        ('"logit"', '"log"', "`answers.0.logit` is missing"),
        ('"answers": [', '"answers": [3, ', "`answers.0` should be an object"),
        ('"relation": "result"', '"relation": "wit"', "`answers.0.relation` is no relation"),
        ('"source": "A1"', '"source": "A9"', "`source` or `target` of `answers.0`"),
        ('"controls": [-1.0]', '"controls": []', "`answers.0.controls`"),
        ('"events_left_out": [0, 0]', '"events_left_out": 1', "`events_left_out` should be"),
        ('"model": "maker"', '"model": "other"', "`run` is not that of the first line"),
        ('"id": "second"', '"id": "p"', "the id 'p' is repeated"),
        ('"doc": null', '"doc": "\\u0000"', "not a character"),
        ('"refusal"', '"refusal', "not valid JSON"),
    ],
)
def test_a_fault_in_a_run_is_told_by_its_line_and_key(disq, record, old, new, message):
    second = json.dumps(record | {"id": "second"}).replace(old, new)
    Path("run.jsonl").write_text(f"{json.dumps(record)}\n{second}\n")
    refusal = disq("import", "run.jsonl", "--name", "new", fails=True)
    assert "run.jsonl, line 2: " in refusal and message in refusal and "Error" not in refusal
    assert (len(disq("datasets")), len(disq("jobs"))) == (1, 1)
