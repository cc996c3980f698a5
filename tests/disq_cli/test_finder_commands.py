import json
from pathlib import Path

import pytest

from disq_core.corpus import sample
from disq_workflows.access import local_owner
from disq_workflows.datasets import import_corpus
from disq_workflows.jobs.training import trained_finders
from disq_workflows.opening import open_database
from tests.chat_servers import completion, fake_server
from tests.finders import corpus_of, cued, tiny_encoder

SAMPLE = Path(sample.__file__).with_name("sample_data")


@pytest.fixture
def news(disq):
    disq("import", SAMPLE / "questions.json", "--articles", SAMPLE / "articles", "--name", "news")


@pytest.fixture
def made_up(disq):
    owner = local_owner(open_database())
    for name, articles in (("train", 20), ("val", 8), ("test", 8)):
        import_corpus(owner, name, corpus_of(cued(articles, name, asked=1)))
    owner.database.engine.dispose()


def test_the_baseline_on_ted_q_is_the_share_of_next_sentences(disq, corpora):
    folder = corpora / "tedq"
    disq("import", folder / "questions.json", "--articles", folder / "articles", "--name", "tedq")
    found = disq("answer", "tedq", "--model", "next-sentence")
    assert found["accuracy"] == found["baseline"]
    assert (found["accuracy"]["value"], found["accuracy"]["n"]) == (157 / 376, 376)
    assert found["accuracy"]["low"] < 157 / 376 < found["accuracy"]["high"]


@pytest.mark.usefixtures("real_models")
def test_the_default_finds_a_far_answer_under_every_ablation(disq, tmp_path):
    asked = {"Question": "How often will the ferry run?", "AnchorSentenceID": 2}
    article = {"ArticleID": "bridge", "qas": [asked | {"AnswerSentenceID": 12}]}
    (tmp_path / "q.json").write_text(json.dumps([{"Article": [article]}]))
    disq("import", "q.json", "--articles", SAMPLE / "articles", "--name", "ferry")
    found = disq("answer", "ferry", "--ablations")
    assert [own["accuracy"]["value"] for own in found["systems"].values()] == [1, 1, 1, 1, 0]
    names = [name.partition(", ")[2] for name in found["runs"]]
    assert names == ["", "no-context", "no-anchor", "neither"]
    assert len(found["comparisons"]) == 10


@pytest.mark.usefixtures("real_models")
def test_a_generative_model_is_asked_and_its_replies_are_kept(disq, news, tmp_path):
    found = disq("answer", "news", "--model", "google/flan-t5-small", "--limit", 2)
    disq("export", "run", found["run"], "--to", "run.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "run.jsonl").read_text().splitlines()]
    assert [(type(row["reply"]), row["run"]["family"]) for row in rows] == [(str, "seq2seq")] * 2
    assert found["accuracy"]["value"] == sum(row["pick"] in row["gold"] for row in rows) / 2


def test_a_served_model_is_scored_and_asked_again_only_when_told(disq, news):
    with fake_server() as server:
        server.usual = lambda request: request.send(completion("Sentence 2."))
        command = ("answer", "news", "--model", "big", "--endpoint", server.url, "--limit", 3)
        first, second, fresh = disq(*command), disq(*command), disq(*command, "--fresh")
    assert sum("[12] A free ferry" in request.prompt for request in server.requests) == 2 * 3
    assert first["accuracy"] == second["accuracy"] == fresh["accuracy"]
    # The gold sentences are 2, 4 and 6, and the third question is anchored after sentence 2.
    assert (first["accuracy"]["value"], first["failed"]) == (1 / 3, 1)


@pytest.mark.slow
def test_training_then_a_pipeline_with_a_tuned_threshold(disq, made_up, tmp_path):
    base = ("--base", tiny_encoder(tmp_path / "base"), "--epochs", 1)
    refusal = disq("train", "train", "test", *base, "--to", "no", "--test", "test", fails=True)
    assert "8 articles of test" in refusal and not (tmp_path / "no").exists()
    where = disq("train", "train", *base, "--to", "where", "--test", "test")
    assert (where["articles"], where["accuracy"]["n"], where["before"]["n"]) == (18, 2, 2)
    assert trained_finders(local_owner(open_database())) == [str(tmp_path / "where")]
    again = disq("answer", "train", "--model", "where")
    assert (again["accuracy"], len(again["left_out"])) == (where["accuracy"], 18)

    whether = disq("train", "train", *base, "--to", "whether", "--cut", 6, "--validation", "val")
    pipeline = ("answer", "test", "--model", "where", "--answerability", "whether", "--cut", 6)
    assert disq(*pipeline)["threshold"] == whether["threshold"] is not None
    assert disq(*pipeline, "--threshold", 1e6)["pipeline"]["f1"]["value"] == 0
    assert disq(*pipeline, "--tune-on", "val")["pipeline"]["f1"]["n"] == 8
    assert disq("answer", "val", "--model", "whether", "--cut", 6)["accuracy"]["n"] == 0
    assert "shares articles" in disq(*pipeline, "--tune-on", "test", fails=True)


@pytest.mark.usefixtures("real_models")
def test_eli5_keeps_the_question_whose_sentence_says_what_its_answer_says(disq, news, tmp_path):
    answers = "Sea water had corroded the steel, so a patch would not last.", "I ate at the pier."
    lines = (json.dumps({"question": "Why?", "answer": answer}) for answer in answers)
    (tmp_path / "eli5.jsonl").write_text("\n".join(lines))
    assert disq("build", "eli5", "eli5.jsonl", "--passages", "news", "--name", "e")["count"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("answer", "news", "--limit", 0), "1 or more"),
        (("answer", "news", "--cut", 1), "sentence 2 or later"),
        (("answer", "news", "--model", " "), "Name a model"),
        (("answer", "news", "--against", "http://localhost/v1?key=k"), "name is not a URL"),
        (("answer", "news", "--threshold", "nan"), "finite"),
        (("answer", "news", "--ablations", "--condition", "neither"), "Leave --condition out"),
        (("train", "news", "--base", "b", "--to", "x", "--epochs", 0), "epochs must be above 0"),
        (("build", "squad", "news", "--name", "news"), "exists"),
    ],
)
def test_a_mistake_is_named(disq, news, arguments, message):
    assert message in disq(*arguments, fails=True)
