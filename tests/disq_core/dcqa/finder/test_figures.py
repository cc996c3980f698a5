import pytest
from hypothesis import given
from hypothesis import strategies as st

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.dcqa.finder.evaluation import (
    System,
    answer_of,
    evaluate,
    pipeline_figures,
    tune_threshold,
)
from disq_core.dcqa.finder.tables import finder_tables
from disq_core.dcqa.finder.task import Prediction, cases_of
from disq_core.dcqa.material import Material


def cases(*golds):
    """Each on an article of its own, anchored in sentence 1."""
    articles = [Article(id=str(n), sentences=("Text.",) * 9) for n in range(len(golds))]
    questions = [
        AnchorQuestion(
            id=a.id, article=a.id, text="Why?", anchor=1, answers=g, meta={"is_impossible": not g}
        )
        for a, g in zip(articles, golds, strict=True)
    ]
    return cases_of(Material(origin="dataset", name="d", articles=articles, questions=questions))


def said(pick, confidence=None):
    return Prediction(ranked=((pick, None),), confidence=confidence)


def test_any_gold_sentence_counts_and_distance_is_to_the_nearest():
    asked = cases((2,), (2,), (3, 8), (7,), (), (4,))
    own = System(predictions=[said(n) for n in (2, 3, 8, 7, 2, 4)])
    found = evaluate(asked, {"model": own}, 0)
    model, baseline = found.systems["model"], found.systems["next-sentence"]
    assert (model.accuracy.value, model.accuracy.n, baseline.accuracy.value) == (0.8, 5, 0.4)
    by_distance = {band: (e.value, e.n) for band, e in model.by_distance.items()}
    assert by_distance == {"1": (0.5, 2), "2-4": (1, 2), "5+": (1, 1)}
    assert model.by_type["cause"].n == 5
    [test] = found.comparisons
    assert test.difference.value == pytest.approx(0.4)
    # Three or more of four coins fall the same way 10 times in 16.
    assert (test.only_first, test.only_second, test.binomial_p) == (3, 1, pytest.approx(10 / 16))


def test_no_figure_counts_an_article_that_a_finder_was_trained_or_tuned_on():
    asked = cases((2,), (2,), (3,), (7,), ())
    picks = [said(n) for n in (2, 2, 3, 4, 2)]
    found = evaluate(asked, {"model": System(predictions=picks, seen={"0", "1"})}, 0)
    model, baseline = found.systems["model"], found.systems["next-sentence"]
    assert (model.accuracy.value, model.accuracy.n, baseline.accuracy.value) == (0.5, 2, 0)
    # One of three picks is right, and one of two answers is found.
    assert model.pipeline["f1"].value == pytest.approx(2 / 5)
    assert (found.comparisons[0].difference.value, found.left_out) == (0.5, ["0", "1"])
    assert "leaves out the 2 articles" in finder_tables(found)[0].note
    found = evaluate(asked, {"model": System(predictions=picks, seen=set("01234"))}, 0)
    assert "trained or tuned on every one" in found.systems["model"].accuracy.reason
    assert [table.key for table in finder_tables(found)] == ["accuracy", "paired-tests"]


def test_intervals_resample_articles_where_there_are_ten():
    assert evaluate(cases(*[(2,), (3,)] * 5), {}, 0).resampled == "articles"


def test_saying_no_answer_costs_recall_and_not_precision():
    asked = cases((2,), (3,), (4,), (5,), (), ())
    found = [said(2, 1), said(9, 1), said(4, -1), said(5, -1), said(2, 1), said(2, -1)]
    figures = {k: e.value for k, e in pipeline_figures(asked, found, 0, 0).items()}
    assert figures == pytest.approx(
        {"answerable": 4 / 6, "answered": 0.5, "accuracy": 0.5}
        | {"precision": 1 / 3, "recall": 1 / 4, "f1": 2 / 7}
    )


@given(st.lists(st.tuples(st.sampled_from([(), (2,), (3,)]), st.integers(-3, 3)), max_size=8))
def test_no_threshold_has_a_better_f1_than_the_tuned_one(rows):
    rows = [((), 0), ((2,), 0), *rows]
    asked, found = cases(*(gold for gold, _ in rows)), [said(2, level) for _, level in rows]

    def f1(threshold):
        given = [(answer_of(p, threshold), c.gold) for p, c in zip(found, asked, strict=True)]
        right = sum(answer in gold for answer, gold in given)
        return 2 * right / sum((answer is not None) + bool(gold) for answer, gold in given)

    assert f1(tune_threshold(asked, found)) == max(map(f1, range(-4, 5)))
