"""Faults that annotation tools have shipped, tried in Chromium."""

import itertools
import json
import re
import signal

import pytest
from playwright.sync_api import expect
from sqlalchemy import text

from disq_core.files.source import SourceFile
from disq_workflows.access import coauthor_path, owner_path, revoke_coauthors
from disq_workflows.studies import crowd, raters, rating
from disq_workflows.studies.reports import response_records
from tests.browser.actions import (
    GLANCE_MS,
    choose,
    judge,
    open_page,
    press,
    switch_view,
    ticket,
    type_into,
    upload,
)
from tests.made_up import Rater, answer, label_study, probed, store_runs, study_of
from tests.servers import QuickServer

numbers = itertools.count()


# For what rests on the database. The others test the browser's side, which is the same on both.
on_both = pytest.mark.parametrize("location", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture(scope="module")
def location(request, tmp_path_factory):
    if getattr(request, "param", "sqlite") == "sqlite":
        return str(tmp_path_factory.mktemp("rating") / "disq.db")
    return request.getfixturevalue("new_postgresql")()


@pytest.fixture(scope="module")
def server(location):
    with QuickServer(location) as running:
        yield running


@pytest.fixture
def study(owner):
    return label_study(owner, 6, name=f"study {next(numbers)}")


@pytest.fixture
def enter(owner, server, visit):
    def as_new_rater(study, at=server, **options):
        page = visit(at.url + Rater(owner, study, f"rater {next(numbers)}").path, **options)
        expect(page.locator(".disq-form")).to_be_visible()
        return page

    return as_new_rater


def labels(owner, study):
    return [record["label"] for record in response_records(owner, study)]


def test_a_double_click_or_a_held_key_gives_one_response(owner, study, enter):
    page = enter(study)
    button = page.get_by_role("button", name="Correct", exact=True)
    button.dblclick(delay=150)
    expect(page.get_by_text("1 done")).to_be_visible()
    page.wait_for_timeout(GLANCE_MS)
    for _ in range(25):
        page.keyboard.down("2")
        page.wait_for_timeout(40)
    page.keyboard.up("2")
    expect(page.get_by_text("2 done")).to_be_visible()
    assert labels(owner, study) == ["Correct", "Incorrect"]


def test_a_reload_a_second_tab_and_leaving_lose_nothing_and_show_nobody_elses(owner, study, enter):
    page = enter(study)
    item, url = ticket(page), page.url
    page.keyboard.press("n")
    with page.expect_response(lambda reply: "note 123" in (reply.request.post_data or "")):
        page.keyboard.type("note 123")
    page.goto("about:blank")
    page.goto(url)
    expect(page.get_by_label("Note")).to_have_value("note 123")
    tab = page.context.new_page()
    tab.goto(url)
    expect(tab.get_by_label("Note")).to_have_value("note 123")
    page.get_by_label("Note").fill("note 1234")
    page.reload()
    expect(page.get_by_label("Note")).to_have_value("note 1234")
    assert ticket(tab) == ticket(page) == item
    question = page.locator(".question").inner_text()
    judge(page, "3")
    judge(tab, "1")
    expect(tab.get_by_text("already answered")).to_be_visible()
    assert [(r["label"], r["note"]) for r in response_records(owner, study)] == [
        ("Non-contextual", "note 1234")
    ]
    other = enter(study)
    expect(other.locator(".question")).to_have_text(question, use_inner_text=True)
    expect(other.get_by_label("Note")).to_have_value("")
    expect(other.locator("button.earlier")).to_have_count(0)


def test_a_waiting_page_goes_on_when_the_last_item_is_handed_back(owner, server, visit):
    study = label_study(owner, 2, name="one short", raters=1)
    holder, page = Rater(owner, study, "holder"), visit("about:blank")
    holder.screen()
    page.clock.install()
    page.goto(server.url + Rater(owner, study, "waiter").path)
    judge(page, "1")
    expect(page.get_by_text("Please wait")).to_be_visible()
    rating.step_away(holder.user, study.id)
    page.clock.fast_forward(15_000)
    judge(page, "1")
    expect(page.get_by_text("You are done")).to_be_visible()


def test_a_failed_save_says_so_and_keeps_the_item(owner, study, enter):
    page = enter(study)
    item = ticket(page)
    if owner.database.path:
        fault = [
            "CREATE TRIGGER fault BEFORE INSERT ON responses "
            "BEGIN SELECT abs(-9223372036854775808); END"
        ]
        mend = "DROP TRIGGER fault"
    else:
        fault = [
            "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS "
            "'BEGIN RAISE disk_full; END'",
            "CREATE TRIGGER fault BEFORE INSERT ON responses EXECUTE FUNCTION fault()",
        ]
        mend = "DROP FUNCTION fault CASCADE"
    with owner.write() as connection:
        for statement in fault:
            connection.execute(text(statement))
    try:
        page.keyboard.press("1")
        expect(page.get_by_role("alert")).to_contain_text("Not saved")
    finally:
        with owner.write() as connection:
            connection.execute(text(mend))
    assert (ticket(page), labels(owner, study)) == (item, [])
    judge(page, "1")
    expect(page.get_by_role("alert")).to_be_hidden()
    assert labels(owner, study) == ["Correct"]


@on_both
def test_two_servers_share_a_study_and_a_killed_one_loses_nothing(owner, location, enter):
    study = label_study(owner, 5, name="two servers", raters=1)
    with QuickServer(location) as second:
        here, there = enter(study), enter(study, second)
        judge(here, "1")
        judge(there, "2")
        waiting = ticket(there)
        second.stop(signal.SIGKILL)
        there.wait_for_timeout(GLANCE_MS)
        there.keyboard.press("3")
        expect(there.get_by_text("Not saved yet")).to_be_visible()
        second.start()
        there.reload()
        assert ticket(there) == waiting
        judge(there, "3")
    assert sorted(labels(owner, study)) == ["Correct", "Incorrect", "Non-contextual"]
    assert len({record["item"] for record in response_records(owner, study)}) == 3


def test_a_rater_or_a_stranger_sees_nothing_of_the_data(owner, location, server, visit):
    secret = probed(
        answer("A1", "reason", "B1"), sense="Contingency.Cause.Reason", doc="secret-doc"
    )
    (run,) = store_runs(owner, {"secret-model": [secret]}, "secret-dataset")
    study = study_of(owner, {"runs": (run.id,)}, name="blind")
    rater = Rater(owner, study, "curious")
    page = visit("about:blank", received := bytearray())
    page.context.request.get(server.url + rater.path, max_redirects=0)
    with QuickServer(location) as fresh:
        for name in ("data", "matrices", "compare", f"label?study={study.id}&view=report"):
            page.goto(f"{fresh.url}/{name}")
            expect(page.get_by_text("What is the reason of A1?")).to_be_visible()
            expect(page.get_by_role("link", name="Data")).to_have_count(0)
        raters.revoke(owner, raters.find_rater(owner, study, "curious"))
        page.keyboard.press("1")
        expect(page.get_by_text("no longer valid")).to_be_visible()
        expect(page.get_by_text("Rain fell")).to_have_count(0)
        page.goto(f"{fresh.url}/data")
        expect(page.get_by_text("You are not signed in")).to_be_visible()
        assert page.goto(fresh.url + rater.path).status == 403
    assert b"Rain fell" in received
    assert not re.search(rb"secret-|Contingency|strength", received)
    assert labels(owner, study) == []


def test_a_crowd_worker_goes_from_consent_to_completion_code_on_a_phone(owner, server, visit):
    odd = "Hi 🚀 rocket <b>x</b> $x$ *a* :smile:"
    file = SourceFile(
        "q.csv", f"sentence1,sentence2,question,answer\nGo.,{odd},What?,rocket\n".encode()
    )
    study = study_of(owner, {"file": file}, name="crowd", consent="*Please* agree")
    link = f"{server.url}{crowd.study_link(owner, study)}?PROLIFIC_PID=w{next(numbers)}"
    page = visit(link, viewport={"width": 360, "height": 740})
    expect(page.get_by_text("*Please* agree")).to_be_visible()
    press(page, "I agree")
    expect(page.locator(".disq-pair")).to_contain_text(odd)
    expect(page.locator(".disq-pair mark")).to_have_text("rocket")
    button = page.get_by_role("button", name="Non-contextual")
    expect(button).to_be_in_viewport(ratio=1)
    button.click()
    code = study.settings.completion_code
    expect(page.get_by_role("link", name="Return to Prolific")).to_have_attribute(
        "href", re.compile(f"cc={code}$")
    )
    expect(visit(link).get_by_text("in use in another browser")).to_be_visible()
    crowd.revoke_study_links(owner, study)
    page.goto(link)
    expect(page.get_by_text(code)).to_be_visible()


def test_the_owner_adjudicates_and_downloads_the_report(owner, study, server, visit):
    Rater(owner, study, "a").label("CIN")
    Rater(owner, study, "b").label("CCC")
    page = visit(server.owner_link, then=f"/label?study={study.id}&view=disagreements")
    expect(page.locator(".opinions div")).to_have_text(
        ["A rater chose Correct", "A rater chose Incorrect"]
    )
    for key in "1u23":
        judge(page, key)
    expect(page.get_by_text("All decided")).to_be_visible()
    decided = [r["adjudicated"] for r in response_records(owner, study)][::2]
    assert decided == [None, "Incorrect", "Non-contextual"]
    switch_view(page, "Report")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report as HTML").click()
    assert "2 items received an adjudicated decision" in download.value.path().read_text()
    open_page(page, "Agreement")
    upload(page, {"name": "r.csv", "mimeType": "text/csv", "buffer": b"x,y\n1,1\n1,1\n2,2\n1,2\n"})
    expect(page.locator(".disq-findings")).to_contain_text("0.533")
    counts = b"item,a,b\np,2,0\nq,2,0\nr,0,2\ns,1,1\n"
    upload(page, {"name": "c.csv", "mimeType": "text/csv", "buffer": counts})
    expect(page.get_by_text("can be read in two ways")).to_be_visible()
    choose(page, "Layout", re.compile("^counts"))
    expect(page.get_by_role("columnheader", name="a (count)")).to_be_visible()
    expect(page.locator(".disq-findings")).to_contain_text("0.533")


def test_two_keys_under_one_finger_give_one_response(owner, study, enter):
    page = enter(study)
    ticket(page)
    page.evaluate("""async () => {
      const down = (n) => document.body.dispatchEvent(
        new KeyboardEvent("keydown", { key: `${n}`, code: `Digit${n}`, bubbles: true }));
      const form = document.querySelector(".disq-form"), first = form.dataset.ticket;
      const now = performance.now();
      performance.now = () => now;
      down(1);
      while (form.dataset.ticket === first) await new Promise(requestAnimationFrame);
      down(2);
    }""")
    expect(page.locator(".disq-form")).to_have_attribute("aria-busy", "false")
    assert labels(owner, study) == ["Correct"]


def test_the_owners_labels_stay_theirs_when_another_tab_opens_a_raters_link(
    owner, study, server, visit
):
    raters.rate_as_owner(owner, study)
    page = visit(server.owner_link, then=f"/label?study={study.id}&view=rate")
    ticket(page)
    tab = page.context.new_page()
    tab.goto(server.url + Rater(owner, study, "tried out").path)
    ticket(tab)
    page.bring_to_front()
    judge(page, "1")
    judge(page, "2")
    done = {r.name: r.main.done for r in raters.study_progress(owner, study).raters}
    assert done == {owner.name: 2, "tried out": 0}


def test_the_task_route_refuses_what_no_form_sends(owner, study, server, enter, visit):
    page = enter(study)
    (rater,) = raters.study_progress(owner, study).raters
    sound = {"study": study.id, "action": "respond", "value": {"label": "Correct"}}
    sound["person"] = rater.enrolment.person_id
    sound["ticket"] = [int(number) for number in ticket(page).split(",")]

    def status(data, sender=page, kind="application/json"):
        options = {"data": json.dumps(data), "headers": {"Content-Type": kind}}
        return sender.context.request.post(f"{server.url}/task", **options).status

    assert status(sound, kind="text/plain") == 415
    assert status(sound, visit("about:blank")) == status(sound, enter(study)) == 403
    assert status(sound | {"value": {"note": "x" * 300_000}}) == 413
    faults = [[], {}, sound | {"study": 2**70}, sound | {"ticket": 1}, sound | {"value": []}]
    assert {status(data) for data in [*faults, sound | {"value": {"label": []}}]} == {400}
    assert labels(owner, study) == []
    assert (status(sound), labels(owner, study)) == (200, ["Correct"])


def test_a_downloads_address_opens_for_its_maker_alone(owner, server, study, visit):
    rater = Rater(owner, study, "curious")
    rater.label("C")
    page = visit(server.owner_link, then=f"/label?study={study.id}&view=report")
    co_author = visit(server.url + coauthor_path(owner, study.id))
    addresses = []
    for maker in (page, co_author):
        with maker.expect_download() as download:
            press(maker, "Report as HTML")
        addresses.append(download.value.url)
    askers = (page, co_author, visit("about:blank"), visit(server.url + rater.path))
    assert [[asker.request.get(address).status for asker in askers] for address in addresses] == [
        [200, 403, 403, 403],
        [403, 200, 403, 403],
    ]


def test_the_owner_signs_other_browsers_and_a_co_author_out(owner, server, study, visit):
    revoke_coauthors(owner)
    page, other = visit(server.owner_link), visit(server.owner_link)
    co_author = visit(server.url + coauthor_path(owner, study.id))
    cookies = {cookie["value"] for each in (page, other) for cookie in each.context.cookies()}
    assert server.owner_link.rpartition("/")[2] not in cookies
    page.goto(f"{server.url}/data?view=access")
    press(page, "Revoke")
    press(page, "Sign out everywhere else")
    expect(page.get_by_text("Another browser")).to_have_count(0)
    assert other.request.get(server.owner_link).status == 403
    server.owner_link = server.url + owner_path(owner)
    page.get_by_role("button", name="Sign out", exact=True).click()
    other.reload()
    co_author.reload()
    for each in (page, other, co_author):
        expect(each.get_by_text("You are not signed in")).to_be_visible()


def test_mturks_frame_has_the_form_that_submits_the_assignment(owner, server, study, visit):
    link = f"{server.url}{crowd.study_link(owner, study)}?workerId=W1&assignmentId=A%221"
    page = visit(f"{server.url}/_stcore/health")
    page.set_content(f'<iframe src="{link}&turkSubmitTo=https://www.mturk.com"></iframe>')
    form = page.frame_locator("iframe").locator("form")
    expect(form).to_have_attribute("action", "https://www.mturk.com/mturk/externalSubmit")
    form.get_by_label("Completion code").fill("C0DE")
    sent = form.evaluate("form => [form.method, ...new FormData(form)]")
    assert sent == ["post", ["assignmentId", 'A"1'], ["code", "C0DE"]]
    with page.context.expect_page() as tab:
        page.frame_locator("iframe").get_by_text("Open the task").click()
    ticket(tab.value)
    page.set_content(f'<iframe src="{link}&turkSubmitTo={server.url}"></iframe>')
    expect(page.frame_locator("iframe").get_by_text("cannot be submitted")).to_be_visible()


def test_a_refused_name_drops_no_other_and_a_head_request_takes_no_id(owner, server, study, visit):
    page = visit(server.owner_link, then=f"/label?study={study.id}&view=raters")
    type_into(page, "Invite raters by name", f"early\n{owner.name}\nlate")
    press(page, "Make their links")
    expect(page.get_by_text("is your own name here")).to_be_visible()
    expect(page.get_by_label("Invite raters by name")).to_have_value(owner.name)
    expect(page.get_by_test_id("stCode").filter(has_text="/enter/")).to_have_count(2)
    assert page.request.head(f"{server.url}{crowd.study_link(owner, study)}?worker=w").status == 200
    assert {rater.name for rater in raters.study_progress(owner, study).raters} == {"early", "late"}
