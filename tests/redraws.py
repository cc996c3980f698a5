"""Knowing when a page has been drawn again.

The page's own state says "not running" until the server's first word arrives, which under load
can take seconds. So its socket is watched: a redraw is owed from the moment it is asked for.
"""

import time
from contextlib import contextmanager
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_watched = WeakKeyDictionary()
# On the page's clock, so that the work it has queued comes first, however slow it is.
_CATCH_UP = "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))"
# A request for a fragment that has just gone gets no reply at all.
_FRAGMENT_SECONDS = 10


class Redraws:
    def __init__(self, page):
        self.asked, self.since = 0, 0
        self.owed = self.begun = self.whole = False
        _watched[page] = self
        page.on("websocket", self._opened)

    @property
    def done(self):
        waited = time.monotonic() - self.since
        return not self.owed or (not self.whole and not self.begun and waited > _FRAGMENT_SECONDS)

    def _opened(self, socket):
        self._ask(whole=True)
        socket.on("framesent", self._sent)
        socket.on("framereceived", self._received)

    def _ask(self, whole):
        self.asked, self.since = self.asked + 1, time.monotonic()
        self.owed, self.begun, self.whole = True, False, self.whole or whole

    def _sent(self, frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            self._ask(whole=not message.rerun_script.fragment_id)

    def _received(self, frame):
        message = ForwardMsg.FromString(frame)
        self.begun |= message.HasField("new_session")
        if not message.HasField("script_finished"):
            return
        if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
            self.whole = self.whole and not self.begun
        if self.begun and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.owed = self.whole


def _until(page, holds, what):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline, f"The page's redraw was never {what}."
        page.wait_for_timeout(25)


def settled(page):
    page.evaluate(_CATCH_UP)
    _until(page, lambda: _watched[page].done, "finished")
    page.evaluate(_CATCH_UP)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


@contextmanager
def redrawing(page):
    """Around what asks for its redraw only after a while, as an upload or a grid does."""
    before = _watched[page].asked
    yield
    _until(page, lambda: _watched[page].asked > before, "asked for")
    settled(page)
