"""`disq map` and `disq ask`, and a model's questions in studies beside people's."""

import json
import re
from pathlib import Path

import pytest

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from disq_workflows.runs.own_pairs import try_sample
from disq_workflows.studies.setup import find_study
from tests.chat_servers import completion, fake_server
from tests.made_up import Rater, dcqa_rows
from tests.tiny_models import tiny_masked

TEXT = [
    "The ferry stayed in port.",
    "A storm had closed the strait.",
    "Tickets cost nine dollars.",
    "The captain went home.",
]
WRITTEN = {
    TEXT[1]: "Why did the ferry stay?",
    TEXT[2]: "What do tickets cost?",
    TEXT[3]: "No idea.",
}


@pytest.fixture
def news(disq):
    Path("ferry.txt").write_text("".join(f"{n}\t{text}\n" for n, text in enumerate(TEXT, 1)))
    Path("other.txt").write_text("A heading\n\nIt rained. We left.")
    Path("short.txt").write_text("It snowed.")
    disq("import", "ferry.txt", "other.txt", "short.txt", "--name", "news")


def asker(request):
    if answer := re.search("its answer is: (.*)", request.prompt):
        request.send(completion(json.dumps({"question": WRITTEN[answer[1]]})))
    else:
        request.send(completion('{"anchor": 1}'))


@pytest.fixture
def ask(disq, news, real_models):
    with fake_server() as server:
        server.usual = lambda request: (
            asker(request) if "[1]" in request.prompt else request.send(completion())
        )

        def run(name, **how):
            options = ["--article", "ferry", "--endpoint", server.url]
            return disq("ask", "news", "--model", "m", "--name", name, *options, **how)

        run.server = server
        yield run


def test_a_dataset_is_mapped_once_and_written_in_each_format(disq, news, tmp_path):
    model = tiny_masked(tmp_path / "model")
    first = disq("map", "news", "--model", model, "--window", 1, "--to", "map.html")
    anchors = {a["id"]: [s["anchor"] for s in a["sentences"]] for a in first["articles"]}
    assert anchors == {"ferry": [None, 1, 2, 3], "other": [None, None, 2], "short": [None]}
    last = first["articles"][0]["sentences"][-1]
    assert last["number"] == 4 and last["question"].endswith("?") and 0 <= last["fit"] <= 1
    assert Path("map.html").read_text().count("<svg") == 3
    for ending, start in {".png": b"\x89PNG", ".svg": b"<svg", ".jsonl": b'{"article"'}.items():
        assert disq("map", "news", "--model", model, "--window", 1, "--to", f"m{ending}") == first
        assert Path(f"m{ending}").read_bytes().startswith(start)
    assert "must end in" in disq("map", "news", "--to", "map.pdf", fails=True)
    assert "Did you mean 'ferry'" in disq("map", "news", "--article", "fery", fails=True)
    disq("delete", "dataset", "news", "--yes")


def test_the_sample_queues_its_maps_once(disq, tmp_path):
    owner = local_owner(open_database(tmp_path / "disq.db"))
    try_sample(owner)
    try_sample(owner)
    (job,) = (job for job in disq("jobs") if job["probe"] == "map")
    assert (job["state"], job["size"]) == ("queued", 12 + 11 + 12)


def test_a_model_asks_without_reading_ahead_and_is_asked_nothing_twice(disq, ask):
    asked = ask("asked")
    assert [(q["anchor"], q["answers"], q["meta"]["gives_away"]) for q in asked["questions"]] == [
        (1, [2], []),
        (1, [3], ["tickets", "cost"]),
    ]
    assert (asked["count"], asked["leads_back"], asked["gives_away"]) == (2, 2, 1)
    assert "'No idea.' is no question" in asked["notes"][1]
    prompts = [r.prompt for r in ask.server.requests if "[1]" in r.prompt]
    # One request for sentence 2, whose anchor is given, and two for each later one.
    assert [sum(text in prompt for prompt in prompts) for text in TEXT[1:]] == [5, 4, 2]
    assert "exists" in ask("asked", fails=True)
    assert ask("again")["questions"] == asked["questions"]
    assert len([r for r in ask.server.requests if "[1]" in r.prompt]) == 5
    disq("export", "dataset", "asked", "--to", "asked.json")
    row = dcqa_rows(Path("asked.json").read_text())[0]
    assert (row["AnchorSentenceID"], row["AnswerSentenceID"], row["written_by_model"]) == (
        1,
        2,
        "m",
    )


def test_a_model_that_writes_no_question_leaves_no_dataset(disq, ask):
    ask.server.usual = lambda request: request.send(completion("Yes"))
    assert "wrote no question" in ask("asked", fails=True)
    assert [dataset["name"] for dataset in disq("datasets")] == ["news"]


def test_reports_set_the_model_beside_people(disq, ask, tmp_path):
    ask("asked")
    owner = local_owner(open_database(tmp_path / "disq.db"))
    disq("study", "create", "people", "--kind", "ask", "--dataset", "news", "--raters", 1)
    person = Rater(owner, find_study(owner, "people"), "person")
    while (screen := person.screen()).ticket:
        target = screen.shown["target"]
        person.send({"question": f"What next {target}?", "anchor": target - 1}, screen)

    def report(kind, respond, *more):
        options = ["--study", "people", "--mix", "asked", "--raters", 1, *more]
        disq("study", "create", kind, "--kind", kind, *options)
        rater = Rater(owner, find_study(owner, kind), kind)
        while (screen := rater.screen()).ticket:
            assert "model" not in repr(screen)
            rater.send(respond(screen.shown), screen)
        return disq("study", "report", kind)

    # The sentence after the anchor answers all of the person's three, and one of the model's two.
    answered = report("answer", lambda shown: {"sentences": [shown["anchor"] + 1]}, "--no-review")
    by_writer = {name: part["expected"]["value"] for name, part in answered["by_writer"].items()}
    assert by_writer == {"m (model-written)": 0.5, "people": 1}
    rated = report("similarity", lambda shown: {"rating": shown["target"]})
    both = rated["by_writers"]["m (model-written) and people"]
    assert (both["mean_rating"]["value"], both["same_anchor"]["value"]) == (2.5, 0.5)
