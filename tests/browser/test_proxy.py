"""The app under a path, served there itself or behind a proxy that takes the path off."""

import asyncio
import os
import re
import threading
from contextlib import contextmanager, nullcontext, suppress

import pytest
from playwright.sync_api import expect

from disq_workflows.access import local_owner
from disq_workflows.opening import open_database
from tests.browser.actions import invite, judge, open_page
from tests.made_up import label_study
from tests.servers import QuickServer, free_port

PATH = "/user/ann/proxy/8501"


@contextmanager
def stripping_proxy(port, target):
    """As JupyterHub's does. It knows nothing outside `PATH`."""

    async def pipe(reader, writer, change):
        with suppress(OSError):
            while data := await reader.read(65536):
                writer.write(change(data))
        writer.close()

    def strip(data):
        asked = re.match(rb"(GET|POST|PUT) (/\S*)", data)
        path = asked and asked[2].decode()
        inner = path and (path.removeprefix(PATH) if path.startswith(f"{PATH}/") else "/media/none")
        return data.replace(asked[2], inner.encode(), 1) if asked else data

    async def relay(reader, writer):
        far = await asyncio.open_connection("127.0.0.1", target)
        await asyncio.gather(pipe(reader, far[1], strip), pipe(far[0], writer, bytes))

    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    server = asyncio.run_coroutine_threadsafe(asyncio.start_server(relay, "127.0.0.1", port), loop)
    server.result()
    yield
    loop.call_soon_threadsafe(server.result().close)


@pytest.mark.parametrize("proxied", [False, True])
def test_an_owner_invites_a_rater_labels_and_a_download_stays_the_owners(tmp_path, visit, proxied):
    label_study(local_owner(open_database(tmp_path / "d.db")), 2)
    port = free_port()
    env = os.environ | ({"DISQ_URL": f"http://127.0.0.1:{port}{PATH}"} if proxied else {})
    server = QuickServer(tmp_path / "d.db", base="" if proxied else PATH, env=env)
    with server, stripping_proxy(port, server.port) if proxied else nullcontext():
        page = visit(server.owner_link)
        open_page(page, "Label")
        (link,) = invite(page, "Bo")
        rater = visit(link)
        judge(rater, "1")
        assert f"{PATH}/enter/" in link and {
            c["path"] for c in rater.context.cookies() if "disq" in c["name"]
        } == {PATH}
        expect(page.get_by_text("1 of 4 responses")).to_be_visible()
        with page.expect_download() as download:
            page.get_by_role("button", name="Who finished").click()
        assert "Bo" in download.value.path().read_text()
        assert rater.request.get(download.value.url).status == 403
