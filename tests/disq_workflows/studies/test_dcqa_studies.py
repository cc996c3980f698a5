"""The ask, similarity and answer kinds, on made-up articles and raters."""

import io
from dataclasses import asdict, replace
from unittest.mock import ANY

import pytest

from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.corpus.corpus import Corpus, ReadOptions
from disq_core.corpus.importing import read_corpus
from disq_core.errors import DisqError
from disq_core.files.source import SourceFile
from disq_core.studies.spec import StudySpec
from disq_workflows.datasets import dataset_material, find_dataset, fix_split, import_corpus
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.runner import run_now
from disq_workflows.studies import rating
from disq_workflows.studies.adjudication import adjudicate, disagreements
from disq_workflows.studies.exports import export_study
from disq_workflows.studies.picks import delete_dataset
from disq_workflows.studies.questions import raters_answers, save_questions
from disq_workflows.studies.raters import find_rater, revoke, standing
from disq_workflows.studies.reports import response_records, study_report
from disq_workflows.studies.setup import (
    clone_spec,
    follow_up_spec,
    open_follow_up,
    open_study,
    prepare_sample,
)
from tests.made_up import Rater, dcqa_rows, study_of


def article(name, length=4):
    return Article(id=name, sentences=tuple(f"Line {n} of {name}." for n in range(1, length + 1)))


def question(name, anchor, *answers, on="a"):
    return AnchorQuestion(id=name, article=on, text=f"Why {name}?", anchor=anchor, answers=answers)


def dataset(owner, articles, questions=None, name="d"):
    questions = questions or [question("q", 1, 2, on=articles[0].id)]
    corpus = Corpus(format="dcqa", articles=tuple(articles), questions=tuple(questions))
    return import_corpus(owner, name, corpus)


def asking(owner, *articles, **settings):
    source = {"dataset": dataset(owner, articles).title}
    return study_of(owner, source, "asking", "ask", **settings)


def answering(owner, questions, name="answering", gold=True, **settings):
    source = {"dataset": dataset(owner, [article("a", 6)], questions, name).title, "gold": gold}
    return study_of(owner, source, name, "answer", **settings)


def ask(rater, count):
    screen = rater.screen()
    for _ in range(count):
        text = f"What does {rater.pseudonym} ask at {screen.shown['target']}?"
        screen = rater.send({"question": text, "anchor": 1}, screen)
    return screen


def pick(rater, **picks):
    screen = rater.screen()
    while screen.stage == "task":
        screen = rater.send({"sentences": picks[screen.shown["question"][4:-1]]}, screen)
    return screen


def follow_up(owner, study, kind):
    request = follow_up_spec(study, kind)
    return open_study(owner, kind, request, prepare_sample(owner, request))


def test_an_asker_gets_one_whole_article_in_order_and_no_later_sentence(owner):
    study = asking(owner, article("a"), article("b"), raters=1)
    first, second = Rater(owner, study, "first"), Rater(owner, study, "second")
    seen = [first.screen().shown, ask(first, 1).shown, second.screen().shown, ask(first, 1).shown]
    assert [len(shown["article"]) for shown in seen] == [2, 3, 2, 4]
    titles = [shown["article"][0] for shown in seen]
    assert titles[0] == titles[1] == titles[3] != titles[2]
    assert ask(first, 1).stage == "held"
    assert [ask(second, 3).stage, first.screen().stage] == ["finished", "finished"]


def test_whoever_abandons_an_article_gives_way_to_someone_who_does_it_whole(owner):
    study = asking(owner, article("a"), raters=1)
    leaver, stayer = Rater(owner, study, "leaver"), Rater(owner, study, "stayer")
    ask(leaver, 1)
    assert stayer.screen().stage == "held"
    rating.step_away(leaver.user, study.id)
    assert stayer.screen().shown["target"] == 2
    ask(stayer, 3)
    rows = [(row["rater"], row["counted"]) for row in response_records(owner, study)]
    assert sorted(rows) == [(leaver.pseudonym, False), *[(stayer.pseudonym, True)] * 3]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"question": "Why?", "anchor": 2}, "among the sentences 1 to 1"),
        ({"question": " ", "reason": ""}, "say why"),
        ({"question": "x" * 2001, "anchor": 1}, "at most 2,000"),
    ],
)
def test_a_faulty_question_is_refused_and_the_item_stays(owner, value, message):
    rater = Rater(owner, asking(owner, article("a")), "rater")
    before = rater.screen()
    with pytest.raises(DisqError, match=message):
        rater.send(value)
    assert rater.screen() == before


def test_nobody_judges_their_own_question_or_answers_on_an_article_they_met(owner):
    study = asking(owner, article("a", 3))
    for name in ("first", "second"):
        ask(Rater(owner, study, name), 2)
    similarity, answer = (follow_up(owner, study, kind) for kind in ("similarity", "answer"))
    assert Rater(owner, similarity, "first").screen().stage == "barred"
    assert Rater(owner, similarity, "third").screen().stage == "task"
    for name in ("first", "third"):
        assert Rater(owner, answer, name).screen().stage == "barred"
    assert Rater(owner, answer, "fourth").screen().total == 4
    lenient = study_of(owner, {"study": "asking"}, "any", "answer", fresh_raters=False)
    first = Rater(owner, lenient, "first")
    seen = first.finish(lambda shown: {"sentences": []})
    assert len(seen) == 2 and not any(first.pseudonym in text for text in seen)


def test_an_asker_can_undo_one_question_and_the_export_says_so(owner):
    study = asking(owner, article("a", 5))
    rater = Rater(owner, study, "rater")
    older, last = ask(rater, 1).undo, ask(rater, 1).undo
    assert rating.undo(rater.user, study.id, older).shown["target"] == 4
    back = rating.undo(rater.user, study.id, last)
    assert (back.shown["target"], back.undo) == (3, None)
    assert rating.undo(rater.user, study.id, older).shown["target"] == 3
    ask(rater, 1)
    assert [record["revised"] for record in response_records(owner, study)] == [False, True]


def test_a_similarity_study_does_not_show_the_gold_to_someone_still_answering(owner):
    study = asking(owner, article("a", 3))
    for name in ("first", "second"):
        ask(Rater(owner, study, name), 2)
    similarity, answer = (follow_up(owner, study, kind) for kind in ("similarity", "answer"))
    blind, comparing = Rater(owner, answer, "third"), Rater(owner, similarity, "third")
    blind.screen()
    assert comparing.screen().stage == "barred"
    blind.finish(lambda shown: {"sentences": []})
    assert comparing.screen().stage == "barred"
    rating.lock_answers(blind.user, answer.id)
    assert comparing.screen().stage == "task"


def test_raters_under_different_conditions_neither_agree_nor_disagree(owner):
    study = answering(owner, [question("x", 2, 3)], gold=False, conditions=("full", "neither"))
    assert "no agreement" in study.settings.warnings[0]
    pick(Rater(owner, study, "one"), x=[3])
    pick(Rater(owner, study, "two"), x=[4])
    assert "same condition" in study_report(owner, study).findings.agreement.alpha.reason
    assert disagreements(owner, study) == []


def test_what_a_rater_sees_before_locking_does_not_depend_on_the_gold(owner):
    def screens(name, gold):
        questions = [question("x", 1, gold), question("y", 2, gold)]
        rater = Rater(owner, answering(owner, questions, name), name)
        seen = [rater.screen(), rater.send({"sentences": [3]}), rater.send({"sentences": [3]})]
        return [asdict(screen) | {"ticket": None, "undo": None} for screen in seen]

    right, wrong = screens("right", 3), screens("wrong", 5)
    assert right == wrong
    assert right[-1]["stage"] == "lock"


def test_locked_answers_cannot_change_and_only_differences_are_reviewed(owner):
    study = answering(owner, [question("x", 1, 2), question("y", 1, 4)])
    rater = Rater(owner, study, "rater")
    assert rating.lock_answers(rater.user, study.id).stage == "task"
    last = pick(rater, x=[2], y=[5]).undo
    review = rating.lock_answers(rater.user, study.id)
    assert (review.stage, review.total, review.undo) == ("review", 1, None)
    assert (review.shown["gold"], review.shown["given"]["sentences"]) == ({"sentences": [4]}, [5])
    assert rating.undo(rater.user, study.id, last).ticket == review.ticket
    assert study_report(owner, study).findings.figures["gold"]["review_noise"].value is None
    assert rater.send({"review": "noise"}).stage == "finished"
    assert study_report(owner, study).findings.figures["gold"]["review_noise"].value == 0.5


def test_an_answer_that_its_raters_took_back_is_not_exported(owner):
    study = answering(owner, [question("x", 1, 2), question("y", 1, 2)])
    for name, verdict in (("one", "gold"), ("two", "noise")):
        rater = Rater(owner, study, name)
        pick(rater, x=[5], y=[5])
        rating.lock_answers(rater.user, study.id)
        verdicts = {"Why x?": "gold", "Why y?": verdict}
        rater.finish(lambda shown, verdicts=verdicts: {"review": verdicts[shown["question"]]})
    export_study(owner, study, ".json", out := io.StringIO())
    assert [row["AnswerSentenceID"] for row in dcqa_rows(out.getvalue())] == [2]
    assert [one.item for one in disagreements(owner, study)] == ["y"]


def test_each_condition_hides_its_part_and_a_rater_keeps_theirs(owner):
    conditions = ("full", "no-context", "no-anchor", "neither")
    questions = [question("x", 3, 4), question("y", 3, 5)]
    study = answering(owner, questions, raters=4, conditions=conditions, review=False)
    seen = []
    for name in conditions:
        rater = Rater(owner, study, name)
        shown = rater.screen().shown
        seen.append((shown["article"][0][:6], shown["anchor"], shown["first"]))
        if name != "no-anchor":
            with pytest.raises(DisqError, match="cannot be picked"):
                rater.send({"sentences": [3]})
        pick(rater, x=[4], y=[5] if name == "full" else [6])
    assert seen == [("Line 1", 3, 4), ("Line 3", 3, 4), ("Line 1", None, 1), ("Line 4", None, 4)]
    found = study_report(owner, study).findings.figures["by_condition"]
    assert [found[name]["expected"].value for name in conditions] == [1, 0.5, 0.5, 0.5]


def test_without_gold_the_settled_answers_are_the_export(owner):
    questions = [question(name, 1, 2) for name in "wxyz"]
    study = answering(owner, questions, gold=False)
    assert pick(Rater(owner, study, "one"), w=[3], x=[3], y=[4], z=[]).stage == "finished"
    pick(Rater(owner, study, "two"), w=[3], x=[3, 4], y=[], z=[])
    disputed = {one.item: one.item_id for one in disagreements(owner, study)}
    assert disputed.keys() == {"x", "y"}
    adjudicate(owner, study, disputed["x"], {"sentences": [4]})
    between = study_report(owner, study).findings.figures["between_raters"]
    figures = [between[name].value for name in ("answerability", "total", "partial")]
    assert figures == pytest.approx([3 / 4, 1 / 3, 1 / 3])
    export_study(owner, study, ".json", out := io.StringIO())
    rows = {row["Question"]: row.get("AnswerSentenceID") for row in dcqa_rows(out.getvalue())}
    assert rows == {"Why w?": 3, "Why x?": 4, "Why z?": None}


def test_a_study_names_the_articles_that_it_lacks(owner):
    dataset(owner, [article("a")], [question("x", 1, 2), question("y", 1, 2, on="168")])
    request = StudySpec(kind="answer", dataset="d")
    (warning,) = prepare_sample(owner, request).warnings
    assert "lacks the articles 168" in warning


def test_a_study_and_its_clone_stay_on_the_version_that_it_drew_from(owner):
    first = dataset(owner, [Article(id="a", sentences=("One. Two.", "Three.", "Four."))])
    study = study_of(owner, {"dataset": "d"}, "before", "ask")
    fix_split(owner, first, "a", "One.\nTwo.\nThree.\nFour.")
    assert clone_spec(owner, study).dataset == "d@1"
    assert "the dataset d@1" in study_report(owner, study).methods


def test_a_fixed_split_moves_the_questions_and_spares_open_studies(owner):
    wrong = Article(id="a", sentences=("Dr.", "Lee left.", "It rained. He ran.", "All ended."))
    first = dataset(owner, [wrong], [question("x", 2, 4)])
    study = study_of(owner, {"dataset": "d"}, "before", "ask")
    with pytest.raises(DisqError, match="differs from sentence 2"):
        fix_split(owner, first, "a", "Dr. Lee left.\nIt snowed.\nHe ran.\nAll ended.")
    second = fix_split(owner, first, "a", "Dr. Lee left.\nIt rained. He ran.\nAll ended.")
    (moved,) = dataset_material(owner, second).questions
    assert (second.title, moved.anchor, moved.answers) == ("d@2", 1, (3,))
    assert Rater(owner, study, "rater").screen().shown["article"] == ["Dr.", "Lee left."]


def exported(owner, study):
    export_study(owner, study, ".json", out := io.StringIO())
    return SourceFile("questions.json", out.getvalue().encode())


def test_a_lone_raters_answers_are_exported_with_the_split_that_they_count_by(owner):
    odd = replace(question("x", 1, 2), text="Why x? | <now>?")
    study = answering(owner, [odd], gold=False, raters=1)
    Rater(owner, study, "one").send({"sentences": [4]})
    later = SourceFile("a.txt", b"1 Line 1\n2 of a.\n3 Line 2 of a.\n4 Line 3 of a.\n")
    corpus = read_corpus([exported(owner, study)], ReadOptions(articles=(later,)))
    assert [(q.text, q.answers, q.fault) for q in corpus.questions] == [(odd.text, (4,), None)]
    assert corpus.articles == (article("a", 6),) and "was not used" in corpus.notes[0]


def test_the_adjudicator_and_articles_show_what_each_rater_picked(owner):
    twins = {name: replace(question("x", 1, 4), id=name) for name in ("x", "twin")}
    study = answering(owner, list(twins.values()))
    for name, picked, verdict in (("one", 5, "both"), ("two", 3, "noise")):
        rater = Rater(owner, study, name)
        pick(rater, x=[picked])
        rating.lock_answers(rater.user, study.id)
        rater.finish(lambda _, verdict=verdict: {"review": verdict})
    seen = disagreements(owner, study)[0]
    assert seen.gist == "1 rater chose sentence 3; 1 rater chose sentence 5; the gold is sentence 4"
    assert seen.opinions[1] == "A rater chose sentence 5\nOn seeing the gold: both are fine"
    adjudicate(owner, study, seen.item_id, {"sentences": [5]}, seen)
    with pytest.raises(DisqError, match="decided as 5 in another tab"):
        adjudicate(owner, study, seen.item_id, {"sentences": [3]}, seen)
    answered = raters_answers(owner, article("a", 6), twins.pop(seen.item))
    assert raters_answers(owner, article("a", 6), *twins.values()).decided is None
    assert (sorted(answered.picks.values()), answered.decided) == ([[3], [5]], [5])
    assert table_of(owner, study, "review").note.startswith("Condition: whole article")


def table_of(owner, study, key):
    return next(t for t in study_report(owner, study).findings.tables if t.key == key)


def test_the_models_table_says_why_a_run_is_not_in_it_and_outlives_its_dataset(owner):
    study = answering(owner, [question("x", 1, 2), question("y", 2, 5)])
    pick(Rater(owner, study, "one"), x=[2], y=[5])
    source, key = find_dataset(owner, "answering"), "models-against-people"
    run_now(owner, source, [FinderSpec(model="next-sentence", limit=1)])
    assert "has done only 1 of the 2 questions" in table_of(owner, study, key).rows[0][1]
    run_now(owner, source, [FinderSpec(model="next-sentence")])
    before = table_of(owner, study, key)
    delete_dataset(owner, source)
    assert table_of(owner, study, key) == before and "next-sentence" in before.columns


def test_a_second_follow_up_takes_only_the_questions_that_the_first_lacks(owner):
    study = asking(owner, article("a"))
    ask(Rater(owner, study, "one"), 2)
    first, _ = open_follow_up(owner, study, "answer")
    assert open_follow_up(owner, study, "answer") == (first, ANY) and first.sizes["main"] == 2
    assert save_questions(owner, study) == save_questions(owner, study)
    ask(Rater(owner, study, "two"), 1)
    assert open_follow_up(owner, study, "answer")[0].sizes["main"] == 1


def test_a_second_follow_up_takes_a_question_that_reads_like_an_earlier_one(owner):
    study, sizes = asking(owner, article("a")), []
    for name in ("one", "two"):
        Rater(owner, study, name).send({"question": "Why?", "anchor": 1})
        following, _ = open_follow_up(owner, study, "answer")
        sizes.append((following.name, following.sizes["main"]))
    assert sizes == [("asking: answer", 1), ("asking: answer (2)", 1)]


@pytest.mark.parametrize("way", ["saved", "exported"])
def test_an_asker_gets_no_question_of_their_own_back_through_a_dataset(owner, way):
    study = asking(owner, article("a", 3))
    for name in ("first", "second"):
        ask(Rater(owner, study, name), 2)
    if way == "saved":
        copy = save_questions(owner, study)
    else:
        copy = import_corpus(owner, "back", read_corpus([exported(owner, study)], ReadOptions()))
    source = {"dataset": copy.title}
    first = Rater(owner, study_of(owner, source, "any", "answer", fresh_raters=False), "first")
    seen = first.finish(lambda shown: {"sentences": []})
    assert len(seen) == 2 and not any(first.pseudonym in text for text in seen)
    similarity = study_of(owner, source, "alike", "similarity")
    assert Rater(owner, similarity, "second").screen().stage == "barred"


def test_the_owner_sees_who_is_barred_and_whose_links_are_revoked(owner):
    study = asking(owner, article("a", 3))
    ask(Rater(owner, study, "asker"), 2)
    answer, names = follow_up(owner, study, "answer"), ("asker", "reading", "invited", "revoked")
    crew = {name: Rater(owner, answer, name) for name in names}
    crew["reading"].screen()
    revoke(owner, find_rater(owner, answer, "revoked"))
    found = [standing(find_rater(owner, answer, name), answer) for name in names]
    assert found == ["barred", "not started", "not started", "revoked"]


def test_saving_questions_again_keeps_a_corrected_split(owner):
    fused = Article(id="a", sentences=("One.", "Two. Three.", "Four."))
    study = asking(owner, fused)
    one, two = Rater(owner, study, "one"), Rater(owner, study, "two")
    ask(one, 2)
    choice = {f"a-2-{one.pseudonym}": [3]}
    fixed = fix_split(owner, save_questions(owner, study), "a", "One.\nTwo.\nThree.\nFour.", choice)
    assert save_questions(owner, study) == fixed
    ask(two, 2)
    saved = dataset_material(owner, save_questions(owner, study))
    assert saved.texts["a"].sentences == ("One.", "Two.", "Three.", "Four.")
    assert {q.id: q.answers for q in saved.questions} == {
        f"a-2-{one.pseudonym}": (3,),
        f"a-3-{one.pseudonym}": (4,),
        f"a-2-{two.pseudonym}": (2, 3),
        f"a-3-{two.pseudonym}": (4,),
    }
