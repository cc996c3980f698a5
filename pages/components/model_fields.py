"""The fields that say where and how a model is run."""

from typing import Any

import streamlit as st

from disq_workflows.access import User
from disq_workflows.jobs.confirmations import is_confirmed
from disq_workflows.jobs.queue import confirm_and_resume
from disq_workflows.records import FAILED, Run
from disq_core.models.contract import DTYPES
from pages.components.session import attempt


def server_field(sent: str) -> dict[str, Any]:
    """The `endpoint`, or nothing for a model that runs here. `sent` names what would go to it."""
    if not st.toggle(
        "On an OpenAI-compatible server", help="vLLM, llama.cpp, Ollama or a hosted API."
    ):
        return {}
    endpoint = st.text_input(
        "Endpoint",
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


def model_fields(*, served: bool) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if served:
        example = '{"reasoning_effort": "low"}'
        fields["request"] = st.text_input("More fields of the request", placeholder=example)
    else:
        devices = ["cuda", "mps", "cpu"]
        fields["device"] = st.selectbox("Device", devices, None, placeholder="The fastest there is")
        fields["dtype"] = st.selectbox("Number type", DTYPES, None, placeholder="As suits it")
        fields["chat_template"] = not st.checkbox("Leave out a generative model's chat template")
    unless = "None, unless the model always thinks"
    thinking = st.number_input("Tokens to think first", 0, value=None, step=256, placeholder=unless)
    fresh = st.checkbox("Ask anew what an earlier run has answered")
    return fields | {"thinking_tokens": thinking, "fresh": fresh}
