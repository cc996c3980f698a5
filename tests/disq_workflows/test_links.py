"""How long a link works, and what it opens."""

import sqlite3
import time
from contextlib import closing

import pytest

from db import people
from disq_core.errors import DisqError
from disq_core.studies.report_files import report_html
from disq_workflows import access
from disq_workflows.access import (
    AccessError,
    coauthor_path,
    exchange_owner_link,
    owner_path,
    sign_in,
)
from disq_workflows.datasets import list_datasets
from disq_workflows.jobs.queue import find_job
from disq_workflows.opening import open_database
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.listing import list_runs
from disq_workflows.runs.own_pairs import matrix_run
from disq_workflows.studies import crowd, raters, rating
from disq_workflows.studies.labelled import link_labels
from disq_workflows.studies.reports import label_studies, study_report
from disq_workflows.studies.setup import list_studies
from tests.filled import fill, odd
from tests.made_up import Rater, label_study
from tests.releases.snapshot import restore

MINUTE, DAY = 60, 24 * 3600


def token(path):
    return path.rpartition("/")[2]


def browser_of(owner):
    return exchange_owner_link(owner.database, token(owner_path(owner)))


@pytest.fixture
def wait(monkeypatch):
    def move_the_clock(seconds):
        later = time.time() + seconds
        monkeypatch.setattr("time.time", lambda: later)

    return move_the_clock


def test_the_owners_link_is_no_cookie_and_a_cookie_is_no_link(owner):
    link, cookie = token(owner_path(owner)), browser_of(owner)
    assert sign_in(owner.database, link) is None
    assert sign_in(owner.database, cookie).is_owner
    assert exchange_owner_link(owner.database, cookie) is None
    of_a_rater = token(Rater(owner, label_study(owner, 1), "a").path)
    assert exchange_owner_link(owner.database, of_a_rater) is None


def test_every_link_but_a_raters_expires_even_in_an_open_page(owner, wait):
    study, database = label_study(owner, 1), owner.database
    link, cookie, rater = token(owner_path(owner)), browser_of(owner), Rater(owner, study, "a")
    shared = token(coauthor_path(owner, study.id))
    wait(16 * MINUTE)
    assert exchange_owner_link(database, link) is None
    wait(29 * DAY)
    open_pages = [sign_in(database, cookie), sign_in(database, shared)]
    assert all(list_studies(user) for user in open_pages)
    wait(DAY)
    assert [sign_in(database, cookie), sign_in(database, shared)] == [None, None]
    for user in open_pages:
        with pytest.raises(AccessError, match="no longer valid"):
            list_studies(user)
    wait(1000 * DAY)
    assert sign_in(database, token(rater.path)) and rater.screen().ticket


def test_signing_out_spares_the_browser_that_asks_and_the_raters(owner):
    database, rater = owner.database, Rater(owner, label_study(owner, 1), "a")
    here, there, unused = browser_of(owner), browser_of(owner), token(owner_path(owner))
    access.sign_out_others(sign_in(database, here))
    assert sign_in(database, here) and not sign_in(database, there)
    assert exchange_owner_link(database, unused) is None
    access.sign_out_others(owner)
    assert not sign_in(database, here) and rater.screen().ticket


@pytest.mark.slow
def test_a_co_author_finds_one_study_and_its_runs_and_reads_the_owners_report(owner):
    fill(owner)
    drew_from = {odd("label"): [2, 1], odd("own"): [2, 1]}
    for study in list_studies(owner):
        reader = sign_in(owner.database, token(coauthor_path(owner, study.id)))
        assert list_studies(reader) == [study]
        assert [run.id for run in list_runs(reader, None)] == drew_from.get(study.name, [])
        assert report_html(study_report(reader, study)) == report_html(study_report(owner, study))
        with pytest.raises(DisqError, match="There is no run '3'"):
            find_job(reader, 3)
        with pytest.raises(AccessError):
            list_datasets(reader)
    runs = list_runs(reader)
    assert label_studies(reader, runs) == [study]
    pairs = [probed_pair(reader, runs[0], position) for position in range(4)]
    for user, named in ((reader, {study.name}), (owner, set(drew_from))):
        labels = [found for pair in pairs for found in link_labels(user, pair).values()]
        assert {label.study for found in labels for label in found} == named
    reader = sign_in(owner.database, token(coauthor_path(owner, run_ids=[4])))
    (run,) = list_runs(reader)
    assert (run.id, list_studies(reader)) == (4, []) and matrix_run(reader, run, 0)
    with pytest.raises(DisqError, match="--study NAME or --run RUN"):
        coauthor_path(owner)


def test_revoking_one_studys_co_authors_leaves_anothers(owner):
    first, second = (label_study(owner, 1, name=name) for name in "ab")
    links = [token(coauthor_path(owner, study.id)) for study in (first, second)]
    access.revoke_coauthors(owner, study_id=first.id)
    assert [bool(sign_in(owner.database, link)) for link in links] == [False, True]


def test_an_upgrade_ends_the_links_that_opened_everything_for_ever(tmp_path, wait):
    restore("0003", path := tmp_path / "disq.db")
    old = {"owner": (1, None), "unlimited": (13, None), "on a study": (13, 2), "rater": (5, 1)}
    with closing(sqlite3.connect(path)) as file, file:
        for name, whose in old.items():
            file.execute(
                "INSERT INTO links (token_hash, person_id, study_id, created_at) "
                "VALUES (?, ?, ?, 0)",
                (people._hash(name), *whose),
            )
    database = open_database(path)
    assert exchange_owner_link(database, "owner") is None
    assert [name for name in old if sign_in(database, name)] == ["on a study", "rater"]
    assert [study.id for study in list_studies(sign_in(database, "on a study"))] == [2]
    wait(31 * DAY)
    assert [name for name in old if sign_in(database, name)] == ["rater"]


def test_a_revoked_study_link_still_serves_those_who_joined_by_it(owner):
    study, other, database = label_study(owner, 2), label_study(owner, 1, name="b"), owner.database
    link, elsewhere = (token(crowd.study_link(owner, each)) for each in (study, other))
    worker = sign_in(database, crowd.join(database, link, "Prolific", "w1", None))
    rating.current_screen(worker, study.id)
    stranger = sign_in(database, crowd.join(database, elsewhere, "Prolific", "w2", None))
    crowd.revoke_study_links(owner, study)
    assert crowd.join(database, link, "Prolific", "w1", worker) is None
    with pytest.raises(AccessError, match="another browser"):
        crowd.join(database, link, "Prolific", "w1", None)
    with pytest.raises(AccessError, match="nobody new"):
        crowd.join(database, link, "Prolific", "w2", stranger)
    raters.release(owner, raters.find_rater(owner, study, "w1"))
    assert sign_in(database, crowd.join(database, link, "Prolific", "w1", None)).id == worker.id
