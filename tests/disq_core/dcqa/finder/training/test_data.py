from dataclasses import replace

import pytest

from disq_core.dcqa.finder.recipe import Recipe
from disq_core.dcqa.finder.training.data import fingerprints, plan_stage
from disq_core.errors import DisqError
from tests.finders import cued

RECIPE, TRAIN = Recipe(base="base"), cued(10)


def ids(cases):
    return {case.article.id for case in cases}


def copy_of(article, **changes):
    return replace(cued(0, "test"), articles=[replace(article, **changes)])


def test_a_split_is_by_article_and_follows_the_seed():
    plans = [plan_stage([TRAIN], RECIPE.changed(seed=s), validation=0.3) for s in (0, 0, 1)]
    assert len(ids(plans[0].validation)) == 3 and len(ids(plans[0].training)) == 7
    assert ids(plans[0].validation) == ids(plans[1].validation) != ids(plans[2].validation)


def test_an_article_in_two_mixed_datasets_stays_on_one_side():
    twin = replace(
        TRAIN,
        articles=[replace(a, id=f"x{a.id}") for a in TRAIN.articles],
        questions=[replace(q, article=f"x{q.article}") for q in TRAIN.questions],
    )
    plan = plan_stage([TRAIN, twin], RECIPE, validation=0.2)
    assert not {name[-2:] for name in ids(plan.training)} & {n[-2:] for n in ids(plan.validation)}


@pytest.mark.parametrize(
    "test",
    [
        copy_of(TRAIN.articles[2], id="renamed"),
        copy_of(
            TRAIN.articles[2], sentences=tuple(map(str.upper, TRAIN.articles[2].sentences[:2]))
        ),
        replace(TRAIN, articles=[], questions=TRAIN.questions[8:9]),
    ],
    ids=["renamed", "cut short and in capitals", "by id, without its text"],
)
def test_training_refuses_an_article_of_a_test_set(test):
    with pytest.raises(DisqError, match=r"would include 1 article of \w+ \(a2\)"):
        plan_stage([TRAIN], RECIPE, tests=[test])
    plan = plan_stage([TRAIN], RECIPE, tests=[test], validation=0, drop_overlap=True)
    assert ids(plan.training) == set(TRAIN.texts) - {"a2"}


def test_an_unrelated_test_article_with_the_same_id_is_no_overlap():
    test = copy_of(cued(1, "other").articles[0], id="a2")
    assert len(ids(plan_stage([TRAIN], RECIPE, tests=[test], validation=0).training)) == 10


def test_a_base_that_learnt_a_test_article_is_refused():
    test = cued(2, "test")
    with pytest.raises(DisqError, match="base was trained on articles of the test set test: test1"):
        plan_stage([TRAIN], RECIPE, tests=[test], seen_before=fingerprints(test.articles[1:]))


def test_no_threshold_is_tuned_on_a_test_article():
    other, recipe = cued(2, "other"), RECIPE.changed(cut=4)
    plan = plan_stage([TRAIN], recipe, validation=other, tests=[copy_of(other.articles[0])])
    assert ids(plan.validation) == {other.articles[1].id}
    with pytest.raises(DisqError, match="tuned on the test set"):
        plan_stage([TRAIN], recipe, validation=other, tests=[other])


def test_answerability_needs_questions_with_no_answer():
    with pytest.raises(DisqError, match="--cut"):
        plan_stage([TRAIN], RECIPE.changed(unanswerable=True))
    assert {bool(c.gold) for c in plan_stage([TRAIN], RECIPE.changed(cut=6)).training} == {0, 1}
