"""Streamlit serves each download at an address that asks nobody who they are. This asks."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from disq_core.errors import DisqError
from pages.components.session import base_path, signed_in_as


def owners_downloads(app: ASGIApp) -> ASGIApp:
    """No rater's page has a download or an image."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        asked = (
            scope["type"] == "http"
            and "media" in scope["path"].removeprefix(base_path()).strip("/").split("/")[:1]
        )
        if asked and not await run_in_threadpool(_is_owner, scope):
            await PlainTextResponse("Only the owner can download this.", 403)(scope, receive, send)
        else:
            await app(scope, receive, send)

    return guarded


def _is_owner(scope: Scope) -> bool:
    try:
        user = signed_in_as("owner", HTTPConnection(scope).cookies)
    except DisqError:
        return False
    return bool(user and user.is_owner)
