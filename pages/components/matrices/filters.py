"""Which of a run's pairs are listed. It stands in the address, so a list can be linked to."""

from typing import Any

import streamlit as st

from disq_core.drawing.readings import VERDICTS
from disq_core.probes.flags import FLAGS
from disq_core.probes.readings import WRONG
from disq_core.probes.registry import PROBES
from disq_core.results.findings import mistake_text
from disq_workflows.access import User
from disq_workflows.datasets import count_senses
from disq_workflows.records import PairFilter, Run
from pages.components.choice import pick, search_box
from pages.components.matrices.navigation import relation_choice
from pages.components.session import go
from pages.components.text import aside

ORDERS = {"file": "File order", "flags": "Most flagged first", "links": "Most links first"}
_START_OVER = ["pair", "cell"]
_CHOSEN = ["slice", "value", "people", "model"]
_FILTERS = ["search", "sense", "flag", "relation", "outcome", *_CHOSEN]
OF_ONE_DATASET = [*_START_OVER, *_FILTERS, "order", "by_column"]
"""The parameters that mean nothing in another dataset."""


def open_pairs(**params: Any) -> None:
    """The list of just these, whatever was filtered before."""
    go(**dict.fromkeys([*_FILTERS, *_START_OVER]) | {"view": "pairs"} | params)


def _both(first: str, second: str) -> tuple[str, str] | None:
    given = st.query_params
    return (given[first], given[second]) if first in given and second in given else None


def chosen_part() -> tuple[str, str] | None:
    return _both("slice", "value")


def pair_filter(user: User, run: Run, threshold: float) -> PairFilter:
    probe = PROBES[run.probe]
    text = search_box("Words, an id, a column's value", _START_OVER)
    orders, outcome = ORDERS, None
    if probe.scoring.reads:
        orders = orders | {WRONG: "Surest mistakes first"}
        meaning = (
            "The model's **reading** is the relation that it sees between the two whole sentences. "
            "It matches when it is the one that most people chose, or the pair's sense."
        )
        outcomes = {None: "Any reading"} | VERDICTS
        outcome = pick("Reading", "outcome", outcomes, resets=_START_OVER, help=meaning)
    senses = {name: name.partition(".")[2] or name for name in count_senses(user, run.dataset_id)}
    flags = {None: "Any pair"} | {flag: flag for flag in probe.scoring.flags}
    meanings = "\n\n".join(f"**{flag}**: {FLAGS[flag]}." for flag in probe.scoring.flags)
    counting = "Links and flags are counted at the threshold 0.5."
    return PairFilter(
        text=text,
        outcome=outcome,
        sense=pick("Sense", "sense", {None: "Any sense"} | senses, resets=_START_OVER)
        if senses
        else None,
        flag=pick("Flag", "flag", flags, resets=_START_OVER, help=meanings),
        relation=relation_choice([run]),
        order=pick("Order", "order", orders, resets=_START_OVER, help=counting),
        threshold=threshold,
        confused=_both("people", "model"),
        part=chosen_part(),
    )


def show_chosen(part: tuple[str, str] | None, confused: tuple[str, str] | None = None) -> None:
    """What a click on a chart has narrowed the list to."""
    said = [f"{part[0]} is “{part[1]}”"] if part else []
    if said := said + ([mistake_text(*confused)] if confused else []):
        with st.container(horizontal=True, vertical_alignment="center"):
            aside(f"Only the pairs where {', and '.join(said)}.")
            how: dict[str, Any] = {"on_click": go, "kwargs": dict.fromkeys(_CHOSEN)}
            st.button("Show all pairs", icon=":material/close:", type="tertiary", **how)
