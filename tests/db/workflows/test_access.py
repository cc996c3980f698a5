import io
import time
from functools import partial
from pathlib import Path

import pytest
from sqlalchemy import select

from db.store.schema import metadata
from db.workflows import access
from db.workflows.access import AccessError, sign_in
from db.workflows.data import datasets, exports
from db.workflows.jobs import queue
from db.workflows.jobs.queue import RunRequest
from db.workflows.records import PairFilter
from db.workflows.runs import browsing, own_pairs
from db.workflows.studies import adjudication, crowd, raters, rating, reports, setup
from tests.made_up import Rater, answer, label_study, probed, store_runs


def everything_stored(owner):
    with owner.read() as connection:
        return repr([connection.execute(select(t)).all() for t in metadata.sorted_tables])


def test_a_rater_can_call_none_of_the_owners_workflows(owner):
    (run,) = store_runs(owner, {"m": [probed(answer("A1", "reason", "B1"))]})
    study = label_study(owner, 2)
    user, other = Rater(owner, study, "a").user, Rater(owner, study, "b")
    dataset, rater = datasets.find_dataset(owner, "made up"), raters.find_rater(owner, study, "b")
    other.send("C")
    before = everything_stored(owner)
    calls = [
        (access.owner_path,), (access.backup, Path("never.db")),
        (datasets.list_datasets,), (datasets.delete_dataset, dataset),
        (datasets.dataset_stats, dataset),
        (queue.list_runs,), (queue.start_run, dataset, RunRequest(model="x")),
        (queue.delete_run, run),
        (browsing.search_pairs, run, PairFilter()), (browsing.probed_pair, run, 0),
        (browsing.run_summary, run), (own_pairs.probe_typed, "One.", "Two.", ["x"]),
        (setup.list_studies,), (setup.set_open, study, False), (setup.clone_request, study),
        (raters.invite, study, "c"), (crowd.study_link, study), (raters.study_progress, study),
        (raters.exclude, rater), (raters.admit, rater), (raters.erase, rater),
        (raters.revoke, rater),
        (reports.study_report, study), (adjudication.disagreements, study),
        (adjudication.shown_item, study, 1), (adjudication.adjudicate, study, 1, None),
        (exports.export_run, run, ".csv", io.StringIO()),
        *((export, study, ".csv", io.StringIO()) for export in exports.STUDY_EXPORTS.values()),
    ]  # fmt: skip
    for workflow, *args in calls:
        with pytest.raises(AccessError, match="Only the owner"):
            workflow(user, *args)
    assert everything_stored(owner) == before


def test_a_rater_reaches_only_their_own_studies_and_is_one_person_in_all(owner):
    first, second = label_study(owner, 1, name="first"), label_study(owner, 1, name="second")
    a = Rater(owner, first, "a")
    assert [study.name for study in rating.my_studies(a.user)] == ["first"]
    with pytest.raises(AccessError, match="not a rater in this study"):
        rating.current_screen(a.user, second.id)
    assert Rater(owner, second, "a").pseudonym == a.pseudonym


def test_a_revoked_link_stops_in_an_open_page_and_no_token_is_stored(owner):
    study = label_study(owner, 1, raters=1)
    a = Rater(owner, study, "a")
    screen, token = a.screen(), a.path.rpartition("/")[2]
    assert token not in everything_stored(owner)
    raters.revoke(owner, raters.find_rater(owner, study, "a"))
    assert sign_in(owner.database, token) is None
    with pytest.raises(AccessError, match="no longer valid"):
        a.send("C", screen)
    assert Rater(owner, study, "b").screen().ticket


def test_a_worker_id_belongs_to_its_first_browser_until_released(owner):
    study, database = label_study(owner, 2), owner.database
    link = crowd.study_link(owner, study).rpartition("/")[2]
    assert sign_in(database, link) is None
    first = crowd.join(database, link, "Prolific", "w1", None)
    worker = sign_in(database, first)
    assert crowd.join(database, link, "Prolific", "w1", worker) is None
    with pytest.raises(AccessError, match="another browser"):
        crowd.join(database, link, "other", "w1", None)
    with pytest.raises(AccessError, match="another worker id"):
        crowd.join(database, link, "Prolific", "w2", worker)
    raters.release(owner, raters.find_rater(owner, study, "w1"))
    assert sign_in(database, crowd.join(database, link, "Prolific", "w1", None)).id == worker.id
    assert sign_in(database, first) is None
    crowd.revoke_study_links(owner, study)
    with pytest.raises(AccessError, match="revoked"):
        crowd.join(database, link, "Prolific", "w3", None)


def test_a_personal_link_signs_up_nobody_else(owner):
    token = Rater(owner, label_study(owner, 1), "a").path.rpartition("/")[2]
    with pytest.raises(AccessError, match="not valid"):
        crowd.join(owner.database, token, "other", "friend", None)


def test_an_erased_rater_leaves_only_a_count(owner):
    study = label_study(owner, 2, raters=1)
    Rater(owner, study, "Withdrawing Rater").send({"label": "Correct", "note": "private remark"})
    raters.erase(owner, raters.find_rater(owner, study, "Withdrawing Rater"))
    stored = everything_stored(owner)
    assert "Withdrawing" not in stored and "private remark" not in stored
    assert len(Rater(owner, study, "b").finish()) == 2
    assert (
        "erased the data of 1 rater"
        in reports.study_report(owner, setup.find_study(owner, "study")).methods
    )


def test_a_study_link_takes_only_so_many_newcomers_a_minute(owner, monkeypatch):
    monkeypatch.setattr(crowd, "SIGN_UPS_A_MINUTE", 2)
    study = label_study(owner, 1)
    for name in "abc":
        raters.invite(owner, study, name)
    join = partial(crowd.join, owner.database, crowd.study_link(owner, study)[6:], "Prolific")
    first = sign_in(owner.database, join("w1", None))
    join("w2", None)
    with pytest.raises(crowd.CrowdedError, match="again in a minute"):
        join("w3", None)
    assert join("w1", first) is None
    later = time.time() + 61
    monkeypatch.setattr("time.time", lambda: later)
    assert join("w3", None)
