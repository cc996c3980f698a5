import pytest

from disq_core.errors import DisqError
from disq_core.studies.spec import StudySpec
from disq_workflows.studies import raters, rating
from disq_workflows.studies.adjudication import disagreements, qualification_round
from disq_workflows.studies.reports import response_records, study_report
from disq_workflows.studies.setup import clone_spec, open_study, prepare_sample, with_checks
from tests.made_up import Rater, answer, items_file, label_study, probed, store_runs, study_of


def test_nothing_is_shown_before_consent(owner):
    study = label_study(owner, 2, consent="You may stop at any time.")
    a = Rater(owner, study, "a")
    assert (a.screen().stage, a.screen().shown) == ("consent", {})
    assert rating.give_consent(a.user, study.id).stage == "task"


def test_a_qualification_round_is_scored_against_its_gold(owner):
    study = label_study(owner, 2, checks=(5, 0), pass_mark=0.8)
    good, poor = Rater(owner, study, "good"), Rater(owner, study, "poor")
    assert good.screen().stage == "qualification"
    passed, failed = good.label("CCICC"), poor.label("CCIIC")
    assert (passed.stage, passed.undo) == ("task", None)
    assert (failed.stage, failed.code) == ("screened out", study.settings.screened_out_code)
    assert response_records(owner, study) == []
    raters.admit(owner, raters.find_rater(owner, study, "poor"))
    assert poor.screen().stage == "task"
    methods = study_report(owner, study).methods
    assert "1 participant passed a qualification" in methods and "let 1 rater go on" in methods


def test_an_excluded_rater_loses_the_completion_code_even_after_an_undo(owner):
    study = label_study(owner, 2)
    rater = Rater(owner, study, "a")
    code = (last := rater.label("CC")).code
    rating.undo(rater.user, study.id, last.undo)
    assert Rater(owner, study, "A").pseudonym == rater.pseudonym
    raters.exclude(owner, raters.find_rater(owner, study, "a"))
    record = raters.rater_record(raters.find_rater(owner, study, "a"), study)
    assert (record["status"], record["code"]) == ("excluded", study.settings.screened_out_code)
    assert code == study.settings.completion_code


def test_the_owner_can_judge_the_qualification_round(owner):
    study = label_study(owner, 2, checks=(2, 0), pass_mark=None)
    a = Rater(owner, study, "a")
    assert a.label("IN").stage == "waiting"
    rater = raters.find_rater(owner, study, "a")
    assert raters.standing(rater, study) == "waiting for you"
    assert [v["label"] for _, v in qualification_round(owner, study, rater)] == [
        "Incorrect",
        "Non-contextual",
    ]
    raters.admit(owner, rater)
    assert a.screen().stage == "task"


def test_attention_items_hide_among_the_rest_and_enter_no_figure(owner):
    study = label_study(owner, 12, checks=(0, 3), attention_every=4)
    seen = Rater(owner, study, "a").finish(lambda _: "I")
    checks = [place // 4 for place, question in enumerate(seen) if question.startswith("Check")]
    assert (len(seen), checks) == (15, [0, 1, 2])
    report = study_report(owner, study)
    assert report.responses == 12
    assert "missed 3 of 3 hidden attention items" in report.methods


def test_too_many_missed_attention_items_screen_a_rater_out(owner):
    study = label_study(owner, 12, checks=(0, 3), attention_every=3, attention_misses=1)
    a = Rater(owner, study, "a")
    assert a.finish(lambda _: "I")[-1].startswith("Check")
    assert a.screen().stage == "screened out"
    assert raters.study_progress(owner, study).filled == 0
    raters.admit(owner, raters.find_rater(owner, study, "a"))
    a.finish(lambda _: "I")
    assert raters.study_progress(owner, study).filled == 12


def test_a_message_reaches_only_its_rater(owner):
    study = label_study(owner, 2)
    a, b = Rater(owner, study, "a"), Rater(owner, study, "b")
    raters.leave_message(owner, raters.find_rater(owner, study, "a"), "Slow down")
    assert (a.screen().message, b.screen().message) == ("Slow down", "")


def test_a_clone_leaves_the_pilots_items_out_and_takes_gold_from_it(owner):
    (run,) = store_runs(
        owner,
        {
            "m": [
                probed(answer("A1", "reason", "B1"), name=n, sentence1=f"Rain fell {n}.")
                for n in range(6)
            ]
        },
    )
    pilot = study_of(owner, {"runs": (run.id,), "size": 3}, "pilot", quota=9)
    Rater(owner, pilot, "a").label("CIN")
    Rater(owner, pilot, "b").label("CIC")
    request = with_checks(owner, clone_spec(owner, pilot), "pilot", 2, 0)
    sample = prepare_sample(owner, request)
    main = open_study(owner, "main", request, sample)
    used = {record["item"] for record in response_records(owner, pilot)}
    assert len(used | {item.key for item in sample.items}) == 6
    assert sorted(item.gold["label"] for item in request.qualification_items) == [
        "Correct",
        "Incorrect",
    ]
    assert main.settings.quota == 9
    assert main.settings.completion_code != pilot.settings.completion_code


def test_attention_items_need_gold(owner):
    request = StudySpec(kind="label", file=items_file(2))
    request = with_checks(owner, request, items_file(1, "Check"), 0, 1)
    with pytest.raises(DisqError, match="Check0 has no gold label"):
        open_study(owner, "s", request, prepare_sample(owner, request))


def test_the_adjudicator_does_not_see_an_items_earlier_label(owner):
    study = study_of(owner, {"file": items_file(1, label="Non-contextual")})
    Rater(owner, study, "one").label("C")
    Rater(owner, study, "two").label("I")
    (dispute,) = disagreements(owner, study)
    assert dispute.opinions == ("A rater chose Correct", "A rater chose Incorrect")
