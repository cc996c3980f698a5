"""The form on which an item is judged, and a rater's instructions below it.

It is one component, not Streamlit's buttons: those cannot tell a held key or a double click from
two decisions, and a page of them takes longer to redraw.
"""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any

import streamlit as st

from disq_core.errors import DisqError
from disq_core.studies.registry import KINDS
from disq_workflows.studies.rating import Invitation
from pages.components.text import static, tag

_SCRIPTS = ["form.js", "form_article.js", *(kind.task.form for kind in KINDS.values())]
_form = st.components.v2.component("disq_form", js=static(*_SCRIPTS), isolate_styles=False)

Event = Mapping[str, Any]


def judging_form(key: str, data: Mapping[str, Any], handle: Callable[[Event], None]) -> None:
    """The owner's. `handle` gets each event before the next run; if it fails, the item stays."""

    def receive() -> None:
        event = st.session_state[key].get("event")
        if not isinstance(event, Mapping):
            return
        reply = {"ack": event.get("id"), "error": ""}
        try:
            handle(event)
        except DisqError as error:
            reply["error"] = f"Not saved. {error}"
        st.session_state[f"{key}-reply"] = reply

    reply = st.session_state.pop(f"{key}-reply", {})
    _form(data={**data, **reply}, key=key, on_event_change=receive)


def rate(study: Invitation) -> None:
    """The form fetches its items from the task route by itself."""
    _form(data={"study": study.id, "person": study.person_id}, key=f"task-{study.id}")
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
