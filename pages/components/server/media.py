"""Streamlit serves each download at an address that asks nobody who they are. This asks.

A download's maker is written into its media type, which Streamlit stores with the file and hashes
into its address.
"""

from importlib.resources import files

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.requests import HTTPConnection
from starlette.responses import FileResponse, PlainTextResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from disq_core.errors import DisqError
from disq_workflows.access import User
from pages.components.session import base_path, signed_in_as

_REFUSAL = PlainTextResponse("A download opens only in the browser that made it.", 403)
PLOTLY_ROUTE = Route(
    f"{base_path()}/plotly.min.js",
    lambda _: FileResponse(str(files("plotly") / "package_data" / "plotly.min.js")),
)
"""The library that draws a heatmap's download, from the installed package."""


def media_type_for(maker: User) -> str:
    return f"application/octet-stream; maker={maker.link_id}"


def makers_only(app: ASGIApp) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "").removeprefix(base_path())
        if scope["type"] != "http" or not path.lstrip("/").startswith("media/"):
            await app(scope, receive, send)
            return
        allowed, refused = await run_in_threadpool(_allowed_types, scope), False

        async def screened(message: Message) -> None:
            nonlocal refused
            if message["type"] == "http.response.start":
                refused = Headers(raw=message["headers"]).get("content-type") not in allowed
                if refused:
                    await _REFUSAL(scope, receive, send)
            if not refused:
                await send(message)

        await app(scope, receive, screened)

    return guarded


def _allowed_types(scope: Scope) -> list[str]:
    """An owner who has opened a co-author's link has both cookies."""
    try:
        users = [signed_in_as(role, HTTPConnection(scope).cookies) for role in ("owner", "rater")]
    except DisqError:
        return []
    return [media_type_for(user) for user in users if user]
