"""The route that a rater's form talks to, and what it sends for each stage.

A key press is one request and one transaction. A Streamlit rerun for each would double the wait,
and cost the server several times as much when many people rate.
"""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from disq_core.errors import DisqError
from disq_workflows.access import AccessError, User
from disq_workflows.studies import rating
from disq_workflows.studies.screens import Screen, Ticket
from pages.components.session import base_path, require_user, signed_in_as

MAX_BYTES = 200_000
_LARGEST_ID = 2**31 - 1


async def _task(request: Request) -> Response:
    # Another site's page cannot send this type unasked, so it cannot answer in a rater's name.
    if request.headers.get("content-type") != "application/json":
        return _reply({"error": "Send JSON."}, 415)
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BYTES:
            return _reply({"error": "That is too much text to keep. Shorten it."}, 413)
    return await run_in_threadpool(_answer, request.cookies, body)


_PANELS = {
    "waiting": (
        "Thank you",
        "The researcher will look at your answers. Keep this page open, or open your link again "
        "later.",
    ),
    "held": (
        "Please wait",
        "What is left for you is with other raters at present. If they leave it, it comes to you, "
        "and this page goes on by itself.",
    ),
    "finished": ("You are done", "There is nothing left for you in this study. Thank you."),
    "full": ("This study is full", "Every item has its raters. Thank you for coming."),
    "barred": (
        "There is nothing for you here",
        "What is left in this study is your own work, or on articles that you have seen before.",
    ),
    "lock": (
        "Lock your answers?",
        "You have been through this article. Once your answers are locked, you see the gold answer "
        "wherever it differs from yours. Until then, Undo still works.",
    ),
    "closed": ("This study is closed", "It takes no more responses. Thank you."),
    "screened out": ("Thank you for your time", "Your part in this study ends here."),
    "excluded": ("Thank you for your time", "Your part in this study has ended."),
}


def _answer(cookies: Mapping[str, str], body: bytes) -> Response:
    try:
        event = _event(body)
        user = _sender(cookies, event.get("person"))
        return _reply(form_data(user, event["study"], _act(user, event)), 200)
    except DisqError as error:
        return _reply({"error": str(error)}, 403 if isinstance(error, AccessError) else 400)


def _sender(cookies: Mapping[str, str], person_id: Any) -> User:
    """Whom the form was drawn for: another tab may have opened someone else's link since."""
    for role in ("rater", "owner"):
        if (user := signed_in_as(role, cookies)) and user.id == person_id:
            return user
    require_user(cookies)
    raise AccessError("Someone else has signed in with this browser. Open your own link again.")


def _reply(content: Mapping[str, Any], status: int) -> Response:
    return JSONResponse(content, status, {"Cache-Control": "no-store"})


def _event(body: bytes) -> Mapping[str, Any]:
    try:
        event = {"ticket": [0, 0], "value": {}} | json.loads(body)
        numbers = [event["study"], *event["ticket"]]
        sound = len(numbers) == 3 and all(type(n) is int and 0 <= n <= _LARGEST_ID for n in numbers)
        if sound and isinstance(event["value"], dict):
            return event
    except (ValueError, TypeError, KeyError, RecursionError):
        pass
    raise DisqError("The page sent something that the server cannot read. Reload it.")


def _act(user: User, event: Mapping[str, Any]) -> Screen:
    study_id, (assignment, revision) = event["study"], event["ticket"]
    ticket = Ticket(assignment=assignment, revision=revision)
    match event.get("action"):
        case "consent":
            return rating.give_consent(user, study_id)
        case "lock":
            return rating.lock_answers(user, study_id)
        case "undo":
            return rating.undo(user, study_id, ticket)
        case "draft":
            return rating.save_draft(user, study_id, ticket, event["value"])
        case "respond":
            return rating.respond(user, study_id, ticket, event["value"])
    return rating.current_screen(user, study_id)


TASK_ROUTE = Route(f"{base_path()}/task", _task, methods=["POST"])


def form_data(user: User, study_id: int, screen: Screen) -> dict[str, Any]:
    def pair(ticket: Ticket | None) -> list[int] | None:
        return [ticket.assignment, ticket.revision] if ticket else None

    data = {
        "kind": screen.kind,
        "review": screen.stage == "review",
        "ticket": pair(screen.ticket),
        "undo": pair(screen.undo),
        "shown": screen.shown,
        "draft": screen.draft,
        "notices": [screen.notice, screen.message and f"From the researcher: {screen.message}"],
        "fraction": screen.done / screen.total if screen.total else 0,
    }
    if screen.ticket:
        leads = {"qualification": "Qualification round: ", "review": "Review: "}
        lead = leads.get(screen.stage, "")
        first = not screen.done and screen.stage != "review"
        count = (
            f"{screen.done:,} done, {'' if lead else 'up to '}{screen.total - screen.done:,} to go"
        )
        if screen.ticket.revision:
            return data | {"status": f"{lead}{count}. Undone: this one needs an answer again."}
        return data | {"status": lead + count + (". The instructions are below." if first else "")}
    if screen.stage == "consent":
        return data | {
            "panel": {
                "title": "Before you start",
                "text": f"{screen.consent}\n\nIf you do not agree, close this page.",
                "step": ["consent", "I agree"],
            }
        }
    title, text = _PANELS[screen.stage]
    panel: dict[str, Any] = {"title": title, "text": text, "code": screen.code}
    if screen.stage in ("waiting", "held"):
        data["asksAgain"] = True
    if screen.stage == "held" and screen.code:
        panel["text"] += " If you cannot wait, you may stop here."
    if screen.stage == "lock":
        panel["step"] = ["lock", "Lock and go on"]
    if user.is_owner and screen.stage != "lock":
        panel |= {"code": "", "link": ["See the report", f"?study={study_id}&view=report"]}
    elif screen.code and user.platform == "Prolific":
        address = f"https://app.prolific.com/submissions/complete?cc={quote(screen.code)}"
        panel["link"] = ["Return to Prolific", address]
    return data | {"panel": panel, "status": f"{screen.done:,} done" if screen.done else ""}
