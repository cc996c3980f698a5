import math
from dataclasses import replace
from types import SimpleNamespace

import pytest

from disq_core.corpus.article import FALL, AnchorQuestion, Article
from disq_core.dcqa.finder.models.reranker import NEAREST, READ, shortlist, weigh
from disq_core.dcqa.finder.prompting import PromptedFinder, prompt
from disq_core.dcqa.finder.task import Problem, cases_of, highlighted
from disq_core.dcqa.material import Material
from disq_core.errors import DisqError
from disq_core.models.contract import Generation, Refusal
from disq_core.models.generative import GenerativeModel

SENTENCES = ("It rained.", "The match was off.", "Fans left early.", "The pitch lay under water.")
PROBLEM = Problem(question="Why?", sentences=SENTENCES, start=1, first=3, anchor=2)


def question(anchor=2, answers=(4,), **meta):
    return AnchorQuestion(
        id="q", article="a", text="Why?", anchor=anchor, answers=answers, meta=meta
    )


def material(*questions):
    articles = [Article(id="a", sentences=SENTENCES)]
    return Material(origin="dataset", name="d", articles=articles, questions=questions)


@pytest.mark.parametrize(
    ("condition", "shown", "candidates", "anchor"),
    [
        ("full", [1, 2, 3, 4], [3, 4], 2),
        ("no-context", [2, 3, 4], [3, 4], 2),
        ("no-anchor", [1, 2, 3, 4], [1, 2, 3, 4], None),
        ("neither", [3, 4], [3, 4], None),
    ],
)
def test_an_ablation_hides_what_the_paper_hides(condition, shown, candidates, anchor):
    [case] = cases_of(material(question()), condition)
    assert (list(case.problem.candidates), case.problem.anchor) == (candidates, anchor)
    assert [n for n, text in enumerate(SENTENCES, 1) if text in prompt(case.problem)] == shown


def test_cutting_an_article_makes_later_answers_no_answer():
    asked = question(1, (2,)), question(1, (4,)), question(1, (3, 4)), question(3), question(1, ())
    assert [case.gold for case in cases_of(material(*asked), cut=3)] == [(2,), (), (3,), None]


def test_questions_without_their_articles_are_refused():
    with pytest.raises(DisqError, match="without its articles"):
        cases_of(replace(material(question()), articles=[]))


def test_a_highlighted_span_is_found_under_another_tokenisation():
    anchor = "It isn't the town's hall, but the town's bank."
    marked = question(marked_sentence="It is n't the town 's hall , but < the town 's > bank .")
    assert highlighted(marked, anchor) == (30, 40)


def test_the_default_multiplies_distance_length_and_relevance():
    near, far = 3, 5 * 2**-FALL
    assert dict(weigh(PROBLEM, {}).ranked)[3] == pytest.approx(near / (near + far), abs=1e-5)
    sure = weigh(PROBLEM, {3: -30, 4: math.log(9)})
    assert sure.ranked[0] == (4, pytest.approx(10 * far / (near + 10 * far), abs=1e-5))


def test_the_shortlist_reaches_a_far_sentence_with_the_questions_rare_word():
    sentences = ("The day went by.",) * 90 + ("The ferry sank.",)
    read = shortlist(replace(PROBLEM, question="Where is the ferry?", sentences=sentences))
    assert (len(read), read[: NEAREST + 1]) == (READ, [*range(3, 3 + NEAREST), 91])


@pytest.mark.parametrize(
    ("reply", "pick", "failed"),
    [
        ("4", 4, False),
        ("**[4]** The pitch lay", 4, False),
        ("The answer is sentence 3.", 3, False),
        ('{"sentence": 4}', 4, False),
        ("the pitch lay under", 4, False),
        ("None.", None, False),
        ('{"sentence": null}', None, False),
        ("Sentence 3 does not answer it, but sentence 4 does.", None, True),
        ("3 or 4", None, True),
        ("No sentence before 4 answers it.", None, True),
        ("2", None, True),
        ("3.5 million", None, True),
        ("I like trains", None, True),
        ("", None, True),
    ],
)
def test_a_reply_is_read_as_a_number_a_quotation_or_an_abstention(reply, pick, failed):
    [found] = PromptedFinder(writing(lambda _: Generation(text=reply))).find([PROBLEM])
    assert (found.pick, found.failed, found.reply) == (pick, failed, reply)


def writing(reply):
    writer = SimpleNamespace(info=None, generate=lambda prompts, **_: list(map(reply, prompts)))
    return GenerativeModel(writer)


def test_an_article_is_shortened_for_no_other_refusal():
    filtered = writing(lambda p: Refusal(reason="no") if len(p) > 900 else Generation(text="4"))
    [found] = PromptedFinder(filtered).find([replace(PROBLEM, sentences=SENTENCES * 30)])
    assert (found.failed, found.shortened) == (True, False)


def test_an_article_too_long_for_a_model_is_shortened_and_marked():
    refusal = Refusal(reason="too long", too_long=True)
    short_of_room = writing(lambda p: refusal if len(p) > 900 else Generation(text="4"))
    long, hopeless = (
        replace(PROBLEM, sentences=SENTENCES * 30),
        replace(PROBLEM, question="?" * 999),
    )
    found = PromptedFinder(short_of_room).find([long, PROBLEM, hopeless])
    assert [(one.pick, one.shortened) for one in found] == [(4, True), (4, False), (None, False)]
    assert (found[2].failed, found[2].reply) == (True, "too long")
