"""Dialogs for typing a pair, and for correcting a pair's events."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from disq_core.corpus.corrections import EventEdit, edit_of
from disq_core.models.loading import DEFAULT_MODELS
from disq_core.probes.answers import ProbedPair
from disq_core.probes.registry import DEFAULT_PROBE, PROBES
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.correcting import Correction, correct_events
from disq_workflows.runs.listing import known_models
from disq_workflows.runs.own_pairs import Typed, probe_typed, wait_briefly
from pages.components.forms import Form
from pages.components.matrices.pair_view import show_sentences
from pages.components.session import announce, dialog, guard
from pages.components.text import aside, notice


def model_choice(user: User, form: Form, probe: str, default: Sequence[str]) -> list[str]:
    suited = PROBES[probe].capability.suited
    return form.part(probe).choices(
        "Models",
        [*default, *known_models(user, probe)],
        default,
        accept_new_options=True,
        help=f"Pick one, or type the id of {suited} on the Hugging Face hub, or the path "
        "of a folder on the server.",
    )


@dialog("Type a pair of your own", width="medium")
def type_pair(user: User, like: Run | None = None) -> None:
    """With the probe of the run `like`, and on its server if it has one."""
    probe, endpoint = (like.probe, like.endpoint) if like else (DEFAULT_PROBE, None)
    form, models = Form("typed"), [like.model if like else DEFAULT_MODELS[0]]
    first, second = (form.field(st.text_area, f"Sentence {n}", "", height=68) for n in (1, 2))
    if endpoint:
        aside(f"It goes to {models[0]} at {endpoint}.")
    else:
        models = model_choice(user, form, probe, models)
    if st.button("Probe", type="primary"):
        with guard():
            typed = probe_typed(user, first, second, models, probe=probe, endpoint=endpoint)
            with st.spinner("Asking the model"):
                wait_briefly(user, typed.run, typed.pair_id)
            form.clear()
            open_typed(typed)


def open_typed(typed: Typed) -> None:
    if not typed.is_new:
        announce(f"These two sentences were there already, as the pair {typed.pair_id}.")
    open_pair(typed.run, typed.pair_id)


def open_pair(run: Run, pair_id: str | None = None) -> None:
    params = {"run": str(run.id)} | ({"pair": pair_id} if pair_id else {})
    st.switch_page("pages/matrices.py", query_params=params)


@dialog("Correct the events", width="large")
def edit_events(user: User, run: Run, position: int, probed: ProbedPair, plan: Correction) -> None:
    """`plan` stays as it was when the dialog opened, as the edits are to its events."""
    show_sentences(replace(probed, pair=plan.pair, events=plan.events))
    st.caption(
        "An event is a clause, written as it should read inside a question; its words are found "
        "in the sentence. Edit, add or delete rows."
    )
    rows = [vars(edit_of(plan.pair, event)) for event in plan.events]
    edited = st.data_editor(
        rows,
        num_rows="dynamic",
        hide_index=True,
        # A row that lacks a `required` cell would never reach the script, and be lost unsaid.
        column_config={
            "side": st.column_config.SelectboxColumn("Sentence", options=[1, 2], width="small"),
            "text": st.column_config.TextColumn("Event", width="large"),
            "predicate": st.column_config.TextColumn("Predicate (one word)"),
        },
    )
    edits = [
        EventEdit(
            side=int(row["side"]) if row["side"] in (1, 2) else 0,
            text=_typed(row["text"]),
            predicate=_typed(row["predicate"]),
        )
        for row in edited
        if _typed(row["text"])
    ]
    made, *dropped = plan.consequences(edits)
    aside(made)
    for warning in dropped:
        notice(warning, "warning")
    if st.button("Save and probe", type="primary"):
        with guard():
            open_pair(correct_events(user, run, position, edits, plan.events), plan.pair.id)


def _typed(cell: Any) -> str:
    return cell.strip() if isinstance(cell, str) else ""
