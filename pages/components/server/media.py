"""Streamlit serves each download at an address that asks nobody who they are. This asks."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from db.workflows.access import User
from disq_core.errors import DisqError
from pages.components.session import base_path, signed_in_as

NAMES_RATERS = "-payments"
"""Ends the name of a download that is not for co-authors."""
_REFUSAL = PlainTextResponse("Only the owner can download this.", 403)


def owners_downloads(app: ASGIApp) -> ASGIApp:
    """No rater's page has a download or an image."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(base_path())
        if scope["type"] != "http" or not path.lstrip("/").startswith("media/"):
            await app(scope, receive, send)
            return
        user, refused = await run_in_threadpool(_reader, scope), False

        async def screened(message: Message) -> None:
            nonlocal refused
            named = dict(message.get("headers", ())).get(b"content-disposition", b"").decode()
            if f"{NAMES_RATERS}." in named and not (user and user.is_owner):
                refused = True
                await _REFUSAL(scope, receive, send)
            elif not refused:
                await send(message)

        await (app(scope, receive, screened) if user else _REFUSAL(scope, receive, send))

    return guarded


def _reader(scope: Scope) -> User | None:
    try:
        users = [signed_in_as(role, HTTPConnection(scope).cookies) for role in ("owner", "rater")]
    except DisqError:
        return None
    return next((user for user in users if user and (user.is_owner or user.is_coauthor)), None)
