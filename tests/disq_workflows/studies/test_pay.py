"""Who gets which code, and who gets a worker id."""

import pytest

from disq_workflows.access import AccessError, sign_in
from disq_workflows.studies import crowd, raters, rating
from tests.made_up import Rater, label_study

CODES = {"completion_code": "PAID", "screened_out_code": "OUT"}


def test_a_full_study_puts_no_newcomer_through_its_round(owner):
    study = label_study(owner, 1, raters=1, checks=(1, 0), consent="Agree?", **CODES)
    first = Rater(owner, study, "first")
    rating.give_consent(first.user, study.id)
    assert first.label("CC").code == "PAID"
    late = Rater(owner, study, "late").screen()
    assert (late.stage, late.code) == ("full", "")


def test_the_code_follows_the_owners_decision(owner):
    study = label_study(owner, 2, raters=1, checks=(1, 0), **CODES)
    failed, done = Rater(owner, study, "failed"), Rater(owner, study, "done")

    def after(action, name):
        action(owner, raters.find_rater(owner, study, name))
        record = raters.rater_record(raters.find_rater(owner, study, name), study)
        return record["status"], record["code"]

    assert failed.label("I").code == "OUT"
    assert after(raters.admit, "failed") == ("not started", None)
    assert done.label("CCC").code == "PAID"
    assert after(raters.exclude, "done") == ("excluded", "OUT") and done.screen().code == "OUT"
    assert after(raters.admit, "done") == ("finished", "PAID")


def test_a_worker_id_goes_to_the_first_browser_that_loads_the_task(owner):
    study = label_study(owner, 2)
    token = crowd.study_link(owner, study).rpartition("/")[2]

    def visit():
        return sign_in(owner.database, crowd.join(owner.database, token, "MTurk", "W1", None))

    scanner, worker = visit(), visit()
    assert rating.current_screen(worker, study.id).ticket
    with pytest.raises(AccessError, match="no longer valid"):
        rating.current_screen(scanner, study.id)
    with pytest.raises(AccessError, match="in use in another browser"):
        visit()
    raters.revoke(owner, raters.find_rater(owner, study, "W1"))
    with pytest.raises(AccessError, match="has revoked this worker id"):
        visit()
