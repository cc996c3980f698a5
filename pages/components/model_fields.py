"""The fields that say where and how a model is run."""

from typing import Any

import streamlit as st

from disq_core.models.contract import DTYPES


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
