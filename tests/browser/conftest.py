from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect, sync_playwright

from disq_workflows.access import local_owner
from disq_workflows.jobs.queue import cancel_run
from disq_workflows.opening import open_database
from disq_workflows.runs.listing import list_runs
from tests.filled import fill
from tests.redraws import Redraws
from tests.servers import QuickServer, launch_chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    """A server on every kind of record, for tests that only read: its owner, and a rater's path."""
    owner = local_owner(open_database(tmp_path_factory.mktemp("filled") / "disq.db"))
    path = fill(owner)
    # A waiting run redraws its row each second, and Streamlit drops a file after two redraws.
    for run in list_runs(owner, None):
        if run.active:
            cancel_run(owner, run)
    with QuickServer(owner.database.location) as server:
        yield owner, server, path


def relay(route, received):
    response = route.fetch()
    received.extend(response.body())
    route.fulfill(response=response)


@pytest.fixture
def visit(browser):
    """Opens a URL in a browser with no cookies. An error in any page's script fails the test.

    With `then`, the URL only signs in, and the page opens at that path. `received`, a bytearray,
    collects all that the page gets from its socket and the task route.
    """
    contexts, errors = [], []

    def open_page(url, received=None, then=None, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        )
        contexts[-1].on("page", lambda page: Redraws(page))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if received is not None:
            page.on("websocket", lambda socket: socket.on("framereceived", received.extend))
            page.route("**/task", lambda route: relay(route, received))
        if then:
            page.request.get(url)
        page.goto(urljoin(url, then) if then else url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
