"""The routes that turn a link into a cookie, so that no page's URL ever carries a secret."""

import os
from html import escape
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from db.workflows.access import sign_in
from db.workflows.studies.crowd import CrowdedError, join, linked_study
from disq_core.errors import DisqError
from pages.components.session import base_path, cookie_name, database, signed_in_as

_WORKER_PARAMETERS = {"prolific_pid": "Prolific", "workerid": "MTurk", "worker": "other"}
_YEAR = 365 * 24 * 3600
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_INVALID = "This link is not valid, or has been revoked. Ask the researcher for a new one."
_NEW_TAB = '<p><a href="" target="_blank">Open the task</a></p>'
_ASK_ID = (
    '<form><p><label>Your worker id <input name="worker" required maxlength="100" autofocus>'
    "</label> <button>Start</button></p></form>"
)


def _page(text: str, status: int, extra: str = "") -> Response:
    return HTMLResponse(
        '<!doctype html><html lang="en"><title>DISQ Studio</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<meta name="color-scheme" content="light dark">'
        '<body style="font:17px/1.5 system-ui;max-width:32rem;margin:15vh auto;padding:0 1rem">'
        f"<h1>DISQ Studio</h1><p>{escape(text)}</p>{extra}</body></html>",
        status,
        _PRIVATE,
    )


def _cookie_path(request: Request) -> str:
    """On a shared host, such as a JupyterHub, other people's servers must not get the cookie."""
    public = urlsplit(os.environ.get("DISQ_URL", "")).path
    return (request.headers.get("x-forwarded-prefix") or public or base_path()).rstrip("/") or "/"


def _redirect(request: Request, target: str, role: str, token: str | None) -> Response:
    """`target` is relative, as only the browser knows what a proxy has put in front of the app."""
    response = RedirectResponse(target, 303, _PRIVATE)
    if token:
        secure = request.headers.get("x-forwarded-proto", request.url.scheme) == "https"
        how: dict[str, Any] = {"httponly": True, "secure": secure}
        response.set_cookie(cookie_name(role), token, _YEAR, path=_cookie_path(request), **how)
    return response


def _enter(request: Request) -> Response:
    token = request.path_params["token"]
    try:
        user, study = sign_in(database(), token), linked_study(database(), token)
    except DisqError:
        return _page("The server cannot reach its database. Try again in a minute.", 503)
    if user is None:
        return _page(_INVALID, 403)
    if user.is_coauthor:
        page = study and ("anchor_questions" if "dataset" in study.own_kind.sources else "label")
        return _redirect(request, f"../{page}?study={study.id}" if study else "../", "rater", token)
    if not user.is_owner:
        return _redirect(request, f"../?study={study.id}" if study else "../", "rater", token)
    response = _redirect(request, "../", "owner", token)
    response.delete_cookie(cookie_name("rater"), _cookie_path(request))
    return response


def _join(request: Request) -> Response:
    token = request.path_params["token"]
    given = {name.lower(): value.strip() for name, value in request.query_params.items()}
    # A platform that only previews the link leaves its placeholder, such as {{%…%}}, unfilled.
    ids = {p: given[n] for n, p in _WORKER_PARAMETERS.items() if given.get(n, "{")[:1] not in "{$"}
    try:
        study = linked_study(database(), token)
        if study is None:
            return _page(_INVALID, 403)
        if given.get("assignmentid") == "ASSIGNMENT_ID_NOT_AVAILABLE":
            return _page("Accept the task first, and then open this link again.", 200)
        if request.headers.get("sec-fetch-dest") in ("iframe", "frame"):
            # Inside another site's frame, a browser keeps no cookie.
            return _page("This task opens in a tab of its own.", 200, _NEW_TAB)
        if not ids or request.method == "HEAD":
            return _page("Enter the id that your platform knows you by.", 200, _ASK_ID)
        known = signed_in_as("rater", request.cookies)
        personal = join(database(), token, *next(iter(ids.items())), known)
    except CrowdedError as error:
        return _page(str(error), 429)
    except DisqError as error:
        return _page(str(error), 403)
    return _redirect(request, f"../?study={study.id}", "rater", personal)


def _leave(request: Request) -> Response:
    """Ends an owner's visit to a rater's view. A crowd worker's cookie is all they have."""
    response = RedirectResponse("./", 303, _PRIVATE)
    if signed_in_as("owner", request.cookies):
        response.delete_cookie(cookie_name("rater"), _cookie_path(request))
    return response


ROUTES = [
    Route(base_path() + path, answer)
    for path, answer in (("/enter/{token}", _enter), ("/join/{token}", _join), ("/leave", _leave))
]
