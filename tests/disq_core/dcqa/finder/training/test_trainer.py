from dataclasses import replace

import pytest
import torch
from transformers import TrainingArguments

from disq_core.dcqa.finder.loading import load_finder
from disq_core.dcqa.finder.recipe import Recipe, read_card
from disq_core.dcqa.finder.task import cases_of
from disq_core.dcqa.finder.training.data import plan_stage
from disq_core.dcqa.finder.training.trainer import load_base, train
from disq_core.errors import DisqError
from disq_core.models.files import locate
from disq_core.models.loading import load_model
from tests.finders import cued, tiny_encoder

pytestmark = pytest.mark.slow

PROBLEM = cases_of(cued(1))[1].problem


def run(base, folder, material=None, report=lambda *_: None, **recipe):
    recipe = Recipe(base=base, **{"epochs": 1, "learning_rate": 3e-3} | recipe)
    data = plan_stage([material or cued()], recipe, validation=0.2)
    return data, train(locate(base), data, recipe, folder, device="cpu", report=report)


def untrained(base, **recipe):
    return load_base(locate(base), Recipe(base=base, **recipe), None)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("bert"))


def test_the_input_is_question_marked_anchor_and_numbered_article(bert):
    finder = untrained(bert)
    sentences = ("old cat", "big red dog", "[SOS] fish", "new road")
    [window] = finder.windower.windows(replace(PROBLEM, sentences=sentences, span=(4, 7)))
    inputs = finder.windower.batch([window])
    tokens = finder.tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])
    assert " ".join(tokens) == (
        "<s> why </s> </s> 2 big [SPAN] red [/SPAN] dog </s> </s> [SOS] 1 old cat "
        "[SOS] 2 big red dog [SOS] 3 <unk> <unk> <unk> fish [SOS] 4 new road </s>"
    )
    marked = [[tokens[at] for at in mark] for mark in inputs["marks"][0]]
    assert marked == [["<s>", "<s>"], ["[SOS]", "3"], ["[SOS]", "4"]]


@pytest.mark.parametrize("length", [48, 64, 100])
def test_windows_fit_and_cover_every_candidate(bert, length):
    windower = untrained(bert, window=length).windower
    sentences = ("cat " * 300, *PROBLEM.sentences * 2, "dog " * 300, "fish")
    problem = replace(PROBLEM, question="why " * 99, sentences=sentences, anchor=1, first=2)
    windows = windower.windows(problem)
    assert windower.batch(windows)["input_ids"].shape[1] <= length
    assert {mark[0] for window in windows for mark in window.marks} == set(problem.candidates)


def test_longformer_attends_globally_to_the_question_and_anchor_and_trains(tmp_path):
    base = tiny_encoder(tmp_path / "base", "longformer")
    finder = untrained(base)
    [window] = finder.windower.windows(PROBLEM)
    mask = finder.windower.batch([window])["global_attention_mask"][0].tolist()
    assert mask == [1] * 17 + [0] * (len(window) - 17)
    run(base, tmp_path / "out")
    # These weights have a gradient only if some token attends globally.
    before, after = (
        one.network.longformer.encoder.layer[0].attention.self.value_global.weight
        for one in (finder, load_finder(str(tmp_path / "out")))
    )
    assert not torch.allclose(before, after)


@pytest.mark.parametrize(("kind", "window"), [("modernbert", None), ("bert", 64)])
def test_a_saved_finder_answers_as_the_trained_one_did(tmp_path, kind, window):
    base = tiny_encoder(tmp_path / "base", kind)
    data, trained = run(base, tmp_path / "out", window=window)
    loaded = load_finder(str(tmp_path / "out"))
    alone = [loaded.find([case.problem])[0] for case in data.validation]
    assert [p.confidence for p in alone] == pytest.approx(
        [p.confidence for p in trained.after], abs=1e-4
    )
    assert trained.after != trained.before
    with pytest.raises(DisqError, match="is an answer finder"):
        load_model(str(tmp_path / "out"))


def test_training_learns_a_cue_that_holds_on_unseen_articles(tmp_path):
    base = tiny_encoder(tmp_path / "base", "modernbert")
    data, trained = run(base, tmp_path / "out", cued(150, asked=1), epochs=8)

    def accuracy(found):
        return sum(p.pick in c.gold for p, c in zip(found, data.validation, strict=True)) / 30

    assert accuracy(trained.before) < 0.5 and accuracy(trained.after) > 0.9


def test_a_stopped_training_resumes_to_the_same_weights(bert, tmp_path):
    steps = []

    def stop_at_4(title, step, total, loss):
        if title == "Training":
            steps.append(step)
            if len(steps) == 4:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(bert, tmp_path / "stopped", report=stop_at_4, epochs=2)
    with pytest.raises(DisqError, match="differs in: epochs"):
        run(bert, tmp_path / "stopped", epochs=3)
    run(bert, tmp_path / "stopped", report=stop_at_4, epochs=2)
    run(bert, tmp_path / "whole", epochs=2)
    assert steps == [1, 2, 3, 4, 4, 5, 6]
    assert locate(str(tmp_path / "stopped")).revision == locate(str(tmp_path / "whole")).revision


def test_a_second_stage_remembers_the_first_and_tunes_a_threshold(bert, tmp_path):
    first = run(bert, tmp_path / "one", cued(prefix="pre"), window=64)[1].card
    run(str(tmp_path / "one"), tmp_path / "two", cued(20), cut=6)
    second = read_card(tmp_path / "two")
    assert [stage["datasets"] for stage in second.stages] == [["pre"], ["a"]]
    assert (second.window, first.threshold, first.seen < second.seen) == (64, None, True)
    assert isinstance(second.threshold, float)


def test_more_gpus_leave_the_batch_as_it_was_asked_for(bert, tmp_path, monkeypatch):
    monkeypatch.setattr(TrainingArguments, "n_gpu", property(lambda _: 4))
    _, trained = run(bert, tmp_path / "out", batch_size=2, accumulate=3)
    assert trained.card.stages[-1]["windows_a_step"] == 6


def test_training_never_writes_over_a_folder(bert, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(DisqError, match="not an empty folder"):
        run(bert, tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_an_untrained_encoder_is_not_a_finder(bert):
    with pytest.raises(DisqError, match="disq train"):
        load_finder(bert)
