"""What a rater's form draws at each stage, from consent to completion code."""

from typing import Any
from urllib.parse import quote

from db.workflows.access import User
from db.workflows.studies.screens import Screen, Ticket

_PANELS = {
    "waiting": (
        "Thank you",
        "The researcher will look at your answers. Open your link again later.",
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


def form_data(user: User, screen: Screen) -> dict[str, Any]:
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
        lead = {"qualification": "Qualification round: ", "review": "Review: "}.get(
            screen.stage, ""
        )
        most = "" if lead else "at most "
        first = not screen.done and screen.stage != "review"
        count = f"{screen.done:,} done, of {most}{screen.total:,}"
        if screen.ticket.revision:
            return data | {"status": f"{lead}{count}. Undone: this one needs an answer again."}
        return data | {"status": lead + count + ". The instructions are below." * first}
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
    if screen.stage == "lock":
        panel["step"] = ["lock", "Lock and go on"]
    if screen.code and user.platform == "Prolific":
        panel["link"] = f"https://app.prolific.com/submissions/complete?cc={quote(screen.code)}"
    return data | {"panel": panel, "status": f"{screen.done:,} done" if screen.done else ""}
