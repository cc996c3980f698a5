"""What happens when the server starts and stops."""

import os
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import streamlit as st

from disq_workflows import access
from disq_workflows.supervision import supervised_worker
from pages.components.session import base_path, database


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    owner = access.local_owner(database())
    host = st.get_option("server.address") or "127.0.0.1"
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    elif ":" in host:
        host = f"[{host}]"
    access.remember_address(owner, f"http://{host}:{st.get_option('server.port')}{base_path()}")
    url = access.link_url(owner, access.owner_path(owner))
    print(
        f"DISQ Studio is running on {database()}. Sign in as the owner:\n\n  {url}\n\n"
        f"The link works for {access.OWNER_LINK_MINUTES} minutes, and `disq link` prints another.",
        flush=True,
    )
    if "--open" in sys.argv:
        threading.Thread(target=_open_browser, args=(url,), daemon=True).start()
    with nullcontext() if "--no-worker" in sys.argv else supervised_worker(database()):
        yield


def _open_browser(url: str) -> None:
    # With no screen, Python would fall back on a text browser, which cannot run the app.
    if sys.platform != "linux" or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        webbrowser.open(url)
