import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from db.schema import responses
from disq_core.errors import DisqError
from disq_workflows.access import AccessError, local_owner
from disq_workflows.opening import open_database
from disq_workflows.studies import rating
from disq_workflows.studies.raters import admit, exclude, find_rater, study_progress
from disq_workflows.studies.reports import response_records
from disq_workflows.studies.setup import set_open
from tests.made_up import Rater, label_study

BRIEF = 0.002


def outlast_lease():
    time.sleep(60 * BRIEF + 0.05)


def rows(owner, study, *keys):
    return [tuple(record[key] for key in keys) for record in response_records(owner, study)]


def test_eight_raters_at_once_fill_five_items_exactly_twice(owner, location):
    study = label_study(owner, 5, raters=2)
    # Each has a connection pool of their own, as separate processes would.
    crowd = [Rater(local_owner(open_database(location)), study, f"r{n}") for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(Rater.finish, crowd))
    assert all(len(own) == len(set(own)) for own in seen)
    assert Counter(Counter(rows(owner, study, "item", "counted")).values()) == {2: 5}
    for rater in crowd:
        rater.user.database.engine.dispose()


def test_a_begun_item_goes_out_first_and_a_latecomer_finds_the_study_full(owner):
    study = label_study(owner, 3, raters=2)
    a, b, c = (Rater(owner, study, name) for name in "abc")
    assert a.finish() == b.finish()
    assert (a.screen().stage, a.screen().code) == ("finished", study.settings.completion_code)
    assert (c.screen().stage, c.screen().code) == ("full", "")


@pytest.mark.parametrize("late_one_first", [True, False])
def test_work_after_an_expired_lease_is_kept_and_one_response_is_extra(owner, late_one_first):
    study = label_study(owner, 1, raters=1, lease_minutes=BRIEF)
    a, b = Rater(owner, study, "a"), Rater(owner, study, "b")
    left_open = a.screen()
    outlast_lease()
    taken_over = b.screen()
    assert taken_over.shown == left_open.shown
    sends = [(a, "C", left_open), (b, "I", taken_over)]
    for rater, label, screen in sends if late_one_first else sends[::-1]:
        rater.send(label, screen)
    assert rows(owner, study, "label", "extra") == [
        ("Correct", not late_one_first),
        ("Incorrect", late_one_first),
    ]


def test_whoever_lacks_only_a_held_item_waits_and_gets_it_once_it_is_idle(owner, monkeypatch):
    def minutes_later(minutes):
        later = time.time() + 60 * minutes
        monkeypatch.setattr("time.time", lambda: later)

    study = label_study(owner, 3, raters=1)
    idler, worker, newcomer = (Rater(owner, study, name) for name in "abc")
    left_open = idler.screen()
    assert len(worker.finish()) == 2
    minutes_later(4)
    rating.save_draft(idler.user, study.id, left_open.ticket, {"note": "still here"})
    minutes_later(4)
    assert [worker.screen().stage, newcomer.screen().stage] == ["held", "held"]
    minutes_later(2)
    assert worker.screen().shown == left_open.shown
    assert [worker.send("C").stage, newcomer.screen().stage] == ["finished", "full"]
    idler.send("I", left_open)
    assert rows(owner, study, "label", "extra")[0] == ("Incorrect", True)


def test_a_rater_who_has_met_their_quota_waits_for_nobody(owner):
    study = label_study(owner, 2, raters=1, quota=1)
    Rater(owner, study, "a").screen()
    assert Rater(owner, study, "b").send("C").stage == "finished"


def test_sending_twice_stores_once_and_labels_nothing_unseen(owner):
    study = label_study(owner, 3)
    a = Rater(owner, study, "a")
    first = a.screen()
    second = a.send("C", first)
    assert a.send("C", first) == second
    assert "already answered" in a.send("I", first).notice
    assert rows(owner, study, "label") == [("Correct",)]


def test_undo_adds_revisions_and_goes_back_item_by_item(owner):
    study = label_study(owner, 3)
    a = Rater(owner, study, "a")
    first = a.screen()
    second = a.send("C")
    third = a.send("I")
    back = rating.undo(a.user, study.id, third.undo)
    assert (back.shown, back.draft["label"], back.done) == (second.shown, "Incorrect", 1)
    assert rating.undo(a.user, study.id, third.undo) == back
    assert rating.undo(a.user, study.id, back.undo).shown == first.shown
    assert a.finish(lambda _: "N") == [s.shown["question"] for s in (first, second, third)]
    assert rows(owner, study, "label", "counted") == [("Non-contextual", True)] * 3
    with owner.read() as connection:
        values = list(
            connection.scalars(select(responses.c.value).order_by(responses.c.submitted_at))
        )
    assert [v and v["label"][0] for v in values] == ["C", "I", None, None, "N", "N", "N"]


def test_a_draft_survives_a_lapse_and_is_nobody_elses(owner):
    study = label_study(owner, 1, raters=2)
    a, b = Rater(owner, study, "a"), Rater(owner, study, "b")
    rating.save_draft(a.user, study.id, a.screen().ticket, {"note": "half a thou"})
    rating.step_away(a.user, study.id)
    assert study_progress(owner, study).held == 0
    assert (b.screen().draft, a.screen().draft) == (None, {"note": "half a thou"})
    with pytest.raises(AccessError, match="not given to you"):
        b.send("C", a.screen())


def test_a_quota_ends_a_raters_work(owner):
    study = label_study(owner, 5, quota=2)
    assert len(Rater(owner, study, "a").finish()) == 2
    assert study_progress(owner, study).held == 0


def test_excluding_a_rater_keeps_their_rows_and_reopens_their_items(owner):
    study = label_study(owner, 2, raters=1)
    a, b = Rater(owner, study, "a"), Rater(owner, study, "b")
    a.finish()
    exclude(owner, find_rater(owner, study, "a"))
    assert a.screen().stage == "excluded"
    rating.step_away(b.user, study.id)
    b.send("I")
    rating.step_away(b.user, study.id)
    assert rows(owner, study, "rater", "counted", "excluded") == [
        (a.pseudonym, False, True), (b.pseudonym, True, False), (a.pseudonym, False, True),
    ]  # fmt: skip
    admit(owner, find_rater(owner, study, a.pseudonym))
    assert rows(owner, study, "counted", "extra") == [(False, True), (True, False), (True, False)]
    exclude(owner, find_rater(owner, study, "b"))
    assert rows(owner, study, "counted") == [(True,), (False,), (True,)]


def test_a_closed_study_says_that_it_saved_nothing(owner):
    study = label_study(owner, 2)
    a = Rater(owner, study, "a")
    screen = a.screen()
    set_open(owner, study, False)
    assert "too late" in a.send("C", screen).notice
    set_open(owner, study, True)
    assert (a.screen().ticket, rows(owner, study, "label")) == (screen.ticket, [])


@pytest.mark.parametrize("value", [{"label": "Maybe"}, {"label": "Correct", "note": "x" * 2001}])
def test_an_invalid_response_is_refused(owner, value):
    with pytest.raises(DisqError, match=r"label must be|at most 2,000"):
        Rater(owner, label_study(owner, 1), "a").send(value)
