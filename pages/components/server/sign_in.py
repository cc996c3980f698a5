"""The routes that turn a link into a cookie, so that no page's URL ever carries a secret."""

import os
from collections.abc import Mapping
from html import escape
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from disq_core.errors import DisqError
from disq_workflows.access import exchange_owner_link, revoke_link, sign_in
from disq_workflows.records import Study
from disq_workflows.studies.crowd import REVOKED, CrowdedError, join, linked_study
from pages.components.session import base_path, cookie_name, database, signed_in_as

_WORKER_PARAMETERS = {"prolific_pid": "Prolific", "workerid": "MTurk", "worker": "other"}
_YEAR = 365 * 24 * 3600
_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_INVALID = (
    "This link is not valid: it may have expired, or been revoked. Ask the researcher for a new "
    "one. If you are the researcher, run `disq link`."
)
_MTURK = ("https://www.mturk.com", "https://workersandbox.mturk.com")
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
        if (user := sign_in(database(), token)) is None or user.is_owner:
            return _enter_as_owner(request, token)
        study, _ = linked_study(database(), token)
    except DisqError:
        return _page("The server cannot reach its database. Try again in a minute.", 503)
    if study is None:
        return _redirect(request, "../", "rater", token)
    page = study_page(study) if user.is_coauthor else ""
    return _redirect(request, f"../{page}?study={study.id}", "rater", token)


def _enter_as_owner(request: Request, token: str) -> Response:
    if (cookie := exchange_owner_link(database(), token)) is None:
        return _page(_INVALID, 403)
    # The new cookie takes the place of any that this browser had, which would count as another.
    if (earlier := signed_in_as("owner", request.cookies)) and earlier.link_id:
        revoke_link(earlier, earlier.link_id)
    response = _redirect(request, "../", "owner", cookie)
    response.delete_cookie(cookie_name("rater"), _cookie_path(request))
    return response


def study_page(study: Study) -> str:
    return "anchor_questions" if "dataset" in study.contract.sources else "label"


def _framed(query: Mapping[str, str]) -> Response:
    """Inside another site's frame a browser keeps no cookie, so the task opens in a tab.

    MTurk's ExternalQuestion has no button of its own: the frame must post the assignment.
    """
    text = "This task opens in a tab of its own."
    if "turksubmitto" not in query:
        return _page(text, 200, _NEW_TAB)
    if (site := query["turksubmitto"].rstrip("/")) not in _MTURK:
        return _page("This task cannot be submitted: its address is not MTurk's.", 400)
    form = (
        f'<form method="post" action="{site}/mturk/externalSubmit">'
        f'<input type="hidden" name="assignmentId" value="{escape(query.get("assignmentid", ""))}">'
        '<p><label>Completion code <input name="code" required></label> '
        "<button>Submit</button></p></form>"
    )
    return _page(f"{text} It ends on a code, which you submit here.", 200, _NEW_TAB + form)


def _join(request: Request) -> Response:
    token = request.path_params["token"]
    query = {name.lower(): value.strip() for name, value in request.query_params.items()}
    # A platform that only previews the link leaves its placeholder, such as {{%…%}}, unfilled.
    ids = {p: query[n] for n, p in _WORKER_PARAMETERS.items() if query.get(n, "{")[:1] not in "{$"}
    try:
        study, stands = linked_study(database(), token)
        if study is None:
            return _page(_INVALID, 403)
        if query.get("assignmentid") == "ASSIGNMENT_ID_NOT_AVAILABLE":
            return _page("Accept the task first, and then open this link again.", 200)
        if request.headers.get("sec-fetch-dest") in ("iframe", "frame"):
            return _framed(query)
        if not ids and not stands:
            return _page(f"{REVOKED} If you have joined, enter your id.", 403, _ASK_ID)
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
