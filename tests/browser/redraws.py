"""Knowing when a page has been drawn again.

The page's own state says "not running" until the server's first word arrives, which under load
can take seconds. So its socket is watched: a redraw is owed from the moment it is asked for.
"""

import time
from weakref import WeakKeyDictionary

from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

_owed = WeakKeyDictionary()
# On the page's clock, so that the work it has queued comes first, however slow it is.
_CATCH_UP = "new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))"


def watch(page):
    def sent(frame):
        message = BackMsg.FromString(frame)
        if message.HasField("rerun_script") and not message.rerun_script.is_auto_rerun:
            _owed[page] = "asked"

    def received(frame):
        message = ForwardMsg.FromString(frame)
        if message.HasField("new_session") and page in _owed:
            _owed[page] = "begun"
        elif (
            message.HasField("script_finished")
            and message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN
            and _owed.get(page) == "begun"
        ):
            del _owed[page]

    def opened(socket):
        _owed[page] = "asked"
        socket.on("framesent", sent)
        socket.on("framereceived", received)

    page.on("websocket", opened)


def settled(page):
    deadline = time.monotonic() + 60
    page.evaluate(_CATCH_UP)
    while page in _owed:
        assert time.monotonic() < deadline, f"The redraw was {_owed[page]}, and never finished."
        page.wait_for_timeout(25)
    page.evaluate(_CATCH_UP)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
