"""The fields that say where and how a model is run."""

from typing import Any

import streamlit as st

from disq_core.models.spec import ModelSpec
from disq_workflows.access import User
from disq_workflows.jobs.confirmations import is_confirmed
from disq_workflows.jobs.queue import confirm_and_resume
from disq_workflows.records import FAILED, Run
from pages.components.forms import Form
from pages.components.session import attempt


def server_field(form: Form, sent: str) -> dict[str, Any]:
    """The `endpoint`, or nothing for a model that runs here. `sent` names what would go to it."""
    if not form.field(
        st.toggle,
        "On an OpenAI-compatible server",
        False,
        help="vLLM, llama.cpp, Ollama or a hosted API.",
    ):
        return {}
    endpoint = form.field(
        st.text_input,
        "Endpoint",
        "",
        placeholder="http://localhost:8000/v1",
        help=f"The {sent} are sent to this server. If it needs a key, set `DISQ_API_KEY` where "
        "DISQ Studio runs: a key is never typed here, and never stored.",
    )
    return {"endpoint": endpoint}


def confirm_server_button(user: User, run: Run) -> None:
    """For a run that failed because its endpoint is not confirmed. Its message has the address."""
    if not (user.is_owner and run.state == FAILED and run.endpoint):
        return
    if not is_confirmed(user.database, run.endpoint):
        st.button(
            "Trust this server and resume",
            key=f"trust-{run.id}",
            size="medium",
            on_click=attempt,
            args=(confirm_and_resume, user, run, run.endpoint),
        )


def model_fields(form: Form, *, served: bool) -> dict[str, Any]:
    where = ["request"] if served else ["device", "dtype", "chat_template"]
    return form.options_of(ModelSpec, [*where, "thinking_tokens", "fresh"])
