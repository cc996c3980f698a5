"""A rater's task, from consent to completion code."""

from html import escape
from typing import Any
from urllib.parse import quote

import streamlit as st

from db.workflows import rating
from db.workflows.access import AccessError, User
from db.workflows.rating import Invitation, Screen, Ticket
from disq_core.errors import DisqError
from pages.components.study.form import Event, judging_form
from pages.components.text import notice, tag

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


def rate(user: User, study: Invitation) -> None:
    _task(user, study)
    examples = "".join(
        f'<div class="disq-card">{tag("b", example["label"])}{tag("p", example["text"])}'
        f"<p>{escape(example['question'])} {tag('mark', example['answer'])}</p>"
        f"{tag('p', example['why'], 'disq-muted')}</div>"
        for example in study.examples
    )
    st.html(
        '<details class="disq-guide" open><summary>Instructions</summary>'
        + tag("p", study.instructions, "disq-text")
        + (tag("p", "Model-written examples", "disq-muted") if examples else "")
        + f'<div class="examples">{examples}</div>'
        + "</details>"
    )


@st.fragment
def _task(user: User, study: Invitation) -> None:
    key = f"task-{study.id}"

    def handle(event: Event) -> None:
        # Kept first, so that the item stays on screen if the database cannot even be read.
        st.session_state[f"{key}-next"] = st.session_state.get(f"{key}-last")
        try:
            st.session_state[f"{key}-next"] = _act(user, study.id, event)
        except AccessError:
            del st.session_state[f"{key}-next"]
            raise

    try:
        screen = st.session_state.pop(f"{key}-next", None) or rating.current_screen(user, study.id)
    except DisqError as error:
        notice(str(error), "error")
        return
    st.session_state[f"{key}-last"] = screen
    judging_form(key, _form_data(user, study, screen), handle)


def _act(user: User, study_id: int, event: Event) -> Screen:
    action = event.get("action")
    if action in ("consent", "lock"):
        return (rating.give_consent if action == "consent" else rating.lock_answers)(user, study_id)
    ticket = Ticket(assignment=int(event["ticket"][0]), revision=int(event["ticket"][1]))
    if action == "undo":
        return rating.undo(user, study_id, ticket)
    send = rating.save_draft if action == "draft" else rating.respond
    return send(user, study_id, ticket, dict(event["value"]))


def _form_data(user: User, study: Invitation, screen: Screen) -> dict[str, Any]:
    def pair(ticket: Ticket | None) -> list[int] | None:
        return [ticket.assignment, ticket.revision] if ticket else None

    data = {
        "kind": "review" if screen.stage == "review" else study.kind,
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
        return data | {"status": f"{lead}{screen.done:,} done, of {most}{screen.total:,}"}
    if screen.stage == "consent":
        return data | {
            "panel": {
                "title": "Before you start",
                "text": f"{study.consent}\n\nIf you do not agree, close this page.",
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
