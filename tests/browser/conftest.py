import pytest
from playwright.sync_api import expect, sync_playwright

from tests.redraws import Redraws
from tests.servers import launch_chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


def relay(route, received):
    response = route.fetch()
    received.extend(response.body())
    route.fulfill(response=response)


@pytest.fixture
def visit(browser):
    """Opens a URL in a browser with no cookies. An error in any page's script fails the test.

    `received`, a bytearray, collects all that the page gets from its socket and the task route.
    """
    contexts, errors = [], []

    def open_page(url, received=None, **options):
        contexts.append(
            browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options)
        )
        contexts[-1].on("page", lambda page: Redraws(page))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error))
        if received is not None:
            page.on("websocket", lambda socket: socket.on("framereceived", received.extend))
            page.route("**/task", lambda route: relay(route, received))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
