"""Models as judges, a study's own labels, and what a reviewer can compute again."""

import csv
import json
import re
import shlex
import zipfile
from pathlib import Path

import pytest

from disq_core.files.source import SourceFile
from disq_workflows.access import local_owner, sign_in
from disq_workflows.jobs.judging import JudgingJob
from disq_workflows.opening import open_database
from disq_workflows.studies.judges import add_model_labels, list_judges, prepare_judge
from disq_workflows.studies.reports import response_records
from disq_workflows.studies.setup import find_study
from tests.judges import SERVED
from tests.made_up import Rater, answer, probed, store_runs

pytestmark = pytest.mark.slow

ALT_TEST = [
    ("wax", 0.1, "nominal", [0.5, 0.730, 0.5, 0.737, 0, 0.573]),
    ("mtbench", 0.2, "nominal", [0, 0.773, 0, 0.765, 0, 0.687]),
    ("cebab_stars", 0.1, "interval", [0.9, 0.899, 0.8, 0.867, 0.6, 0.853]),
]


@pytest.fixture
def owner(disq):
    """Run 1 has 80 links, half of them reasons. Run 2 has the 40 results alone."""
    user = local_owner(open_database("disq.db"))
    links = (answer("A1", "result", "B1"), answer("B1", "reason", "A1"))
    texts = [{"name": n, "sentence2": f"Play ended and fans left {n}."} for n in range(40)]
    store_runs(
        user,
        {
            "maker": [probed(*links, **own) for own in texts],
            "labeller": [probed(links[0], **own) for own in texts],
        },
    )
    yield user
    user.database.engine.dispose()


def rate(owner, *names, wrong="I", right="C"):
    """As the served labeller does: a reason is wrong."""
    for name in names:
        rater = Rater(owner, find_study(owner, "s"), name)
        rater.finish(lambda shown: wrong if "reason" in shown["question"] else right)


def create(disq, *more, size=32):
    """Half of its items are reasons, and half results."""
    sample = ("--run", 1, "--size", size, "--spread", "relation", "--foils", 0)
    return disq("study", "create", "s", "--kind", "label", *sample, *more)


def judge(disq, served, model, *more):
    return disq("study", "judge", "s", "--model", model, "--endpoint", served.url, *more)


@pytest.mark.parametrize(("task", "epsilon", "level", "published"), ALT_TEST)
def test_the_alternative_annotator_test_gives_its_authors_figures(
    disq, corpora, task, epsilon, level, published
):
    people, models = (corpora / "alttest" / f"{task}_{own}.csv" for own in ("people", "models"))
    found = disq("agreement", people, "--models", models, "--epsilon", epsilon, "--level", level)
    tests = [found["models"][name] for name in ("gpt-4o", "gemini_pro", "llama-31")]
    figures = [test[key] for test in tests for key in ("winning_rate", "advantage")]
    assert figures == pytest.approx(published, abs=5e-4)


def test_a_judge_is_tested_corrects_the_shares_and_enters_no_agreement(disq, owner, served):
    create(disq, "--raters", 3)
    rate(owner, "a", "b", "c")
    before = disq("study", "report", "s")
    first = judge(disq, served, "labeller")
    assert (first["count"], first["winning_rate"], first["advantage"]) == (32, 1, 1)
    assert "only 32 of the sample's" in first["uncorrected"] and not first["corrected"]
    asked = len(served.requests)
    whole = judge(disq, served, "labeller", "--all")
    assert whole["count"] == 80 and len(served.requests) - asked <= 48 + 1
    own = whole["corrected"]["maker"]["Correct"]
    assert (own["corrected"]["value"], own["weight"]) == pytest.approx((0.5, 1))
    after = disq("study", "report", "s")
    assert all(after[key] == before[key] for key in ("agreement", "by_model"))
    assert "model-labelled" in after["methods"]
    assert disq("study", "items", "s", "--differ", "labeller") == []


def test_a_judge_sees_nothing_that_is_hidden_from_raters(disq, owner, served):
    create(disq, size=4)
    judge(disq, served, "labeller")
    prompts = " ".join(request.prompt for request in served.requests)
    assert find_study(owner, "s").settings.instructions in prompts
    assert not any(word in prompts for word in ("maker", "0.9", "symmetric"))


def test_a_model_under_test_is_warned_of_and_few_items_are_counted(disq, owner, served):
    create(disq, "--run", 2, size=6)
    rate(owner, "a", "b")
    found = judge(disq, served, "labeller")
    assert "model under test" in found["warning"]
    assert found["winning_rate"] is None and "30" in found["reason"]


def test_a_stopped_judge_goes_on_and_asks_nothing_twice(disq, owner, served):
    create(disq, size=4)
    served.down_for = "fans left 39."
    args = ("study", "judge", "s", "--model", "labeller", "--endpoint", served.url, "--all")
    assert "gone" in disq(*args, fails=True)
    assert disq("study", "report", "s")["models"]["labeller"]["uncorrected"]
    served.down_for = None
    assert disq(*args)["count"] == 80
    answered = [r.prompt for r in served.requests if "fans left" in r.prompt]
    answered = [prompt for prompt in answered if "fans left 39." not in prompt]
    assert len(answered) == len(set(answered)) == 78


def test_a_file_of_a_biased_models_labels_for_all_links_is_corrected(disq, owner):
    create(disq)
    rate(owner, "a", "b")
    disq("export", "links", "s", "--to", "links.csv")
    with Path("links.csv").open(encoding="utf-8-sig") as file:
        keys = [row["item"] for row in csv.DictReader(file)]
    Path("said.csv").write_text("item,label\n" + "".join(f"{key},correct\n" for key in keys))
    assert disq("study", "add-model", "s", "kind", "said.csv") == {"count": 80}
    report = disq("study", "report", "s")
    own = report["models"]["kind"]["corrected"]["maker"]["Correct"]
    assert (own["judge"], own["weight"]) == (1, 0)
    assert own["corrected"]["value"] == pytest.approx(0.5)
    assert own["corrected"] == report["by_model"]["maker"]["labels"]["Correct"]
    differing = disq("study", "items", "s", "--differ", "kind")
    assert [one["final"] for one in differing] == ["Incorrect"] * 16


def test_own_labels_and_a_follow_up_reach_every_figure_and_export(disq, owner):
    create(disq, "--labels", "Fine [f]: it fits", "Off", "--follow-up", "Off: far, near", size=4)
    fine = {"label": "Fine"}
    rate(owner, "a", wrong={"label": "Off", "follow_up": "far"}, right=fine)
    rate(owner, "b", wrong={"label": "Off", "follow_up": "near"}, right=fine)
    first, _ = disq("study", "adjudicate", "s")
    assert "needs one of far, near" in disq(
        "study", "adjudicate", "s", first["item"], "off", fails=True
    )
    disq("study", "adjudicate", "s", first["item"], "off: Near")
    disq("export", "items", "s", "--to", "items.jsonl")
    items = [json.loads(line) for line in Path("items.jsonl").read_text().splitlines()]
    ends = sorted((one["final"], one["final_follow_up"] or "") for one in items)
    assert ends == [("Fine", ""), ("Fine", ""), ("Off", "Unresolved"), ("Off", "near")]
    report = disq("study", "report", "s")
    shares = report["by_model"]["maker"]["labels"]
    assert shares["Off"]["value"] == 0.5 and "Correct" not in shares
    assert report["agreement"]["raw_agreement"]["value"] == 1


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (["One"], "2 to 9 labels"),
        (["A [x]", "B [X]"], "'x' is taken"),
        (["A [u]", "B"], "'u' is taken"),
        (["A [ü]", "B"], "not on every keyboard"),
        (["A [a] - it fits", "B"], "put a colon"),
        (["Good one", "good-one"], "same name"),
        (["Broken", "B"], "has a meaning"),
    ],
)
def test_unsound_labels_are_refused_with_the_cause(disq, owner, labels, cause):
    args = ("study", "create", "s", "--kind", "label", "--run", 1, "--labels", *labels)
    assert cause in disq(*args, fails=True)


def test_a_rater_who_is_a_model_is_said_to_be_one(disq, owner):
    create(disq, size=2)
    rate(owner, "a", "b")
    assert "model-labelled" not in disq("study", "report", "s")["methods"]
    disq("study", "mark-model", "s", "a")
    assert "model-labelled" in disq("study", "report", "s")["methods"]


def test_each_raters_agreement_with_the_others(disq):
    rows = (f"{n},x,x,{'x' if n < 15 else 'y'}\n" for n in range(20))
    Path("ratings.csv").write_text("item,a,b,c\n" + "".join(rows))
    found = disq("agreement", "ratings.csv")["by_rater"]
    assert [found[name]["agreement"]["value"] for name in "abc"] == [0.875, 0.875, 0.75]
    assert found["c"]["agreement"]["low"] < 0.75 < found["c"]["agreement"]["high"]


def test_the_zip_alone_gives_the_reports_figures_again(disq, owner, served, monkeypatch):
    create(disq, "--run", 2, "--seed", 7)
    rate(owner, "Secret Name")
    rate(owner, "b", right="N")
    judge(disq, served, "labeller", "--all")
    report = disq("study", "report", "s", "--to", "report.zip")
    monkeypatch.setenv("DISQ_DB", "nowhere/disq.db")
    assert disq("reproduce", "report.zip") == report | {"differs": []}
    with zipfile.ZipFile("report.zip") as archive:
        archive.extractall("opened")
    inside = b"".join(path.read_bytes() for path in Path("opened").iterdir())
    assert b"Secret" not in inside and served.url.encode() not in inside
    again = disq("agreement", "opened/responses.csv", "--seed", 7)
    assert again["alpha"] == pytest.approx(report["agreement"]["alpha"])


def test_a_judge_asked_afresh_keeps_its_labels_apart(disq, owner, served, monkeypatch):
    create(disq)
    rate(owner, "a", "b")
    first = judge(disq, served, "labeller", "--all")
    monkeypatch.setitem(SERVED, "labeller", lambda prompt: "Correct")
    assert judge(disq, served, "labeller", "--fresh")["model"] == "labeller (2)"
    assert judge(disq, served, "labeller", "--all")["model"] == "labeller (2)"
    models = disq("study", "report", "s")["models"]
    assert models["labeller"]["corrected"] == first["corrected"]
    assert models["labeller (2)"]["labels"] == {"Correct": 80}


def test_other_weights_in_the_same_folder_are_another_judge(disq, owner, served, monkeypatch):
    create(disq, size=2)
    judge(disq, served, "labeller")
    identity = JudgingJob.identity
    monkeypatch.setattr(
        JudgingJob, "identity", staticmethod(lambda m: identity(m).changed(files="new"))
    )
    assert judge(disq, served, "labeller", "--all")["model"] == "labeller (2)"
    assert sum(disq("study", "report", "s")["models"]["labeller"]["labels"].values()) == 2


def test_a_judge_that_refuses_the_hard_items_fails(disq, owner, served, monkeypatch):
    create(disq, "--raters", 3, size=64)
    rate(owner, "a", "b", "c")
    monkeypatch.setitem(SERVED, "shy", lambda p: "Hm" if "the reason of" in p else "Correct")
    found = judge(disq, served, "shy", "--all")
    assert (found["passes"], found["advantage"]) == (False, 0.5)
    assert found["corrected"]["maker"]["Correct"]["judge"] == 1
    assert "no label for 40 of 80" in " ".join(disq("study", "report", "s")["lead"])


def test_a_judge_gets_no_definition_that_raters_lack(disq, owner, served):
    Path("own.txt").write_text("Say Correct if the answer is grammatical.")
    create(disq, "--instructions", "own.txt", size=2)
    judge(disq, served, "labeller")
    assert "possible answer" not in served.requests[-1].prompt


def test_a_files_follow_up_is_checked_and_compared(disq, owner):
    create(disq, "--follow-up", "Incorrect: far, near", size=2)
    rate(owner, "a", wrong={"label": "Incorrect", "follow_up": "far"})
    (key,) = (one["item"] for one in disq("study", "items", "s") if one["final"] == "Incorrect")
    Path("said.csv").write_text(f"item,label,follow_up\n{key},Incorrect,banana\n")
    assert "'banana' is no follow-up" in disq(
        "study", "add-model", "s", "m", "said.csv", fails=True
    )
    Path("said.csv").write_text(f"item,label\n{key},Incorrect: Near\n")
    disq("study", "add-model", "s", "m", "said.csv")
    assert [one["item"] for one in disq("study", "items", "s", "--differ", "m")] == [key]


def test_the_zips_own_command_gives_the_agreement_on_own_labels(disq, owner):
    create(disq, "--labels", "Yes", "N/A", "Never used", size=12)
    rate(owner, "a", wrong={"label": "N/A"}, right={"label": "Yes"})
    rate(owner, "b", wrong={"label": "Yes"}, right={"label": "Yes"})
    report = disq("study", "report", "s", "--to", "report.zip")["agreement"]
    with zipfile.ZipFile("report.zip") as archive:
        archive.extractall()
    (command,) = re.findall(r"disq (agreement .*)", Path("README.txt").read_text())
    again = disq(*shlex.split(command))
    assert all(again[key] == pytest.approx(report[key]) for key in ("alpha", "gwet_ac1"))


def test_an_export_with_own_labels_gives_the_reports_agreement(disq, owner):
    create(disq, "--labels", "Yes", "N/A", "--raters", 3, size=12)
    rate(owner, "a", "b", wrong={"label": "N/A"}, right={"label": "Yes"})
    rate(owner, "c", wrong={"label": "Yes"}, right={"label": "Broken"})
    disq("export", "study", "s", "--to", "responses.csv")
    again, report = disq("agreement", "responses.csv"), disq("study", "report", "s")["agreement"]
    assert again["raw_agreement"]["value"] == pytest.approx(2 / 3)
    assert again["alpha"]["value"] == pytest.approx(report["alpha"]["value"])


def test_a_second_file_of_a_model_replaces_or_joins_the_first(disq, owner):
    create(disq, size=2)
    rate(owner, "a")
    first, second = (one["item"] for one in disq("study", "items", "s"))
    Path("1.csv").write_text(f"item,label\n{first},Correct\n")
    Path("2.csv").write_text(f"item,label\n{second},No label\n")
    disq("study", "add-model", "s", "m", "1.csv")
    disq("study", "add-model", "s", "m", "2.csv")
    found = disq("study", "report", "s")["models"]["m"]
    assert (found["labels"], found["refused"]) == ({"Correct": 1}, 1)
    assert "discarded" not in disq("study", "report", "s")["methods"]
    file = SourceFile("3.csv", f"item,label\n{first},Incorrect\n".encode())
    assert add_model_labels(owner, find_study(owner, "s"), "m", file) == (1, 0, 1)
    assert "labels of 1 earlier model judge: m." in disq("study", "report", "s")["methods"]
    Path("3.csv").write_bytes(file.data)
    disq("study", "add-model", "s", "m", "3.csv", "--replace")
    report = disq("study", "report", "s")
    assert report["models"]["m"]["refused"] == 0 and "m (2 times)" in report["methods"]


def test_a_judge_with_no_label_corrects_nothing_is_asked_once_and_can_be_removed(
    disq, owner, served, monkeypatch
):
    create(disq, size=4)
    rate(owner, "a")
    before = disq("study", "report", "s")
    monkeypatch.setitem(SERVED, "mute", lambda _: "Hm")
    assert judge(disq, served, "mute", "--all")["corrected"] == {}
    assert judge(disq, served, "mute", "--all")["reused"] == 80
    assert len(disq("study", "items", "s", "--differ", "mute")) == 4
    disq("study", "remove-model", "s", "mute", "--yes")
    after = disq("study", "report", "s")
    assert (after["lead"], after["methods"]) == (before["lead"], before["methods"])
    assert list_judges(owner, find_study(owner, "s")) == []


def test_the_methods_name_a_judge_whose_labels_were_removed(disq, owner, served):
    create(disq, size=4)
    rate(owner, "a")
    for _ in range(2):
        judge(disq, served, "labeller")
        disq("study", "remove-model", "s", "labeller", "--yes")
    report = disq("study", "report", "s", "--to", "report.zip")
    assert "labels of 2 earlier model judges: labeller (2 times)." in report["methods"]
    assert "models" not in report and disq("reproduce", "report.zip")["differs"] == []


@pytest.mark.usefixtures("real_models")
def test_an_nli_judge_of_undefined_labels_is_warned_of_before_it_starts(disq, owner):
    create(disq, "--labels", "Sound: the text bears it out", "Flawed", size=1)
    model = "cross-encoder/nli-deberta-v3-xsmall"
    *_, warning = prepare_judge(owner, find_study(owner, "s"), everything=False, model=model)
    assert warning.endswith("it sees only their names: Flawed.")


def test_the_zip_has_the_very_words_that_a_judge_was_sent(disq, owner, served, monkeypatch):
    create(disq, "--follow-up", "Incorrect: Why? reversed, fragment", size=1)
    monkeypatch.setitem(SERVED, "strict", lambda p: "fragment" if "Why?" in p else "Incorrect")
    judge(disq, served, "strict")
    rate(owner, "a", wrong="C")
    disq("study", "report", "s", "--to", "report.zip")
    with zipfile.ZipFile("report.zip") as archive:
        head, *prompts = re.split(
            "(?:-- Then.*\n\n)?Prompt:\n", archive.read("judges.txt").decode()
        )
    (item,) = disq("study", "items", "s")
    assert head.strip() == "== judge-1: strict =="
    sent = [request.prompt for request in served.requests[-2:]]
    assert [prompt.strip().format_map(item) for prompt in prompts] == sent


def test_a_models_file_that_names_no_model_goes_by_its_own_name(disq):
    Path("people.csv").write_text("item,a,b\nx,yes,yes\ny,no,yes\n")
    Path("my-llm.csv").write_text("item,Label\nx,yes\ny,no\n")
    assert list(disq("agreement", "people.csv", "--models", "my-llm.csv")["models"]) == ["my-llm"]
    with zipfile.ZipFile("both.zip", "w") as archive:
        for name in ("one.csv", "folder/two.csv"):
            archive.writestr(name, "item,label,follow_up\nx,yes,a\ny,no,b\n")
    assert set(disq("agreement", "people.csv", "--models", "both.zip")["models"]) == {"one", "two"}
    assert "Add --models" in disq("agreement", "people.csv", "--epsilon", 0.2, fails=True)


def test_a_co_authors_exports_have_no_notes(disq, owner):
    create(disq, size=2)
    rate(owner, "a", right={"label": "Correct", "note": "Ask Maria"})
    link = disq("link", "--co-author", "--study", "s")["url"]
    reader = sign_in(owner.database, link.rpartition("/")[2])
    found = [str(response_records(user, find_study(user, "s"))) for user in (owner, reader)]
    assert ["Maria" in text for text in found] == [True, False]
