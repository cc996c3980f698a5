"""One run's pairs, each as a heatmap."""

import streamlit as st

from db.workflows.access import User
from db.workflows.data.datasets import count_senses
from db.workflows.records import PairFilter, Run
from db.workflows.runs.browsing import pair_position, probed_pair, run_summary, search_pairs
from db.workflows.runs.listing import list_runs
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.flags import FLAGS
from disq_core.probes.registry import PROBES
from pages.components.choice import pick, search_box, view_switch
from pages.components.matrices.matrix_view import show_pair
from pages.components.matrices.navigation import (
    relation_choice,
    run_status,
    run_title,
    step_through,
    threshold_slider,
)
from pages.components.matrices.own_pair import edit_events, type_pair
from pages.components.matrices.pair_view import show_sentences
from pages.components.matrices.summary import show_summaries
from pages.components.matrices.welcome import welcome
from pages.components.session import go, require_user, show_outcome
from pages.components.text import aside, notice

ORDERS = {"file": "File order", "flags": "Most flagged first", "links": "Most links first"}


def pair_filter(user: User, run: Run, threshold: float) -> PairFilter:
    start_over = ["pair", "cell"]
    text = search_box("Words or a pair's id", start_over)
    senses = {
        sense: sense.partition(".")[2] or sense for sense in count_senses(user, run.dataset_id)
    }
    flags = PROBES[run.probe].flags
    meanings = "\n\n".join(f"**{flag}**: {FLAGS[flag]}." for flag in flags)
    return PairFilter(
        text=text,
        sense=pick("Sense", "sense", {None: "Any sense"} | senses, resets=start_over),
        flag=pick(
            "Flag",
            "flag",
            {None: "Any pair"} | {f: f for f in flags},
            resets=start_over,
            help=meanings,
        ),
        order=pick(
            "Order", "order", ORDERS, resets=start_over, help="Counted at the threshold 0.5."
        ),
        threshold=threshold,
    )


def pairs(user: User, run: Run, wanted: PairFilter, relation: str | None) -> None:
    positions = search_pairs(user, run, wanted)
    asked = st.query_params.get("pair")
    position = pair_position(user, run, asked) if asked else None
    if asked and position is None:
        notice(f"The dataset {run.dataset} has no pair {asked!r}.", "warning")
    if position is None and positions:
        position = positions[0]
    probed = None if position is None else probed_pair(user, run, position)
    if position is None or probed is None:
        if run.done and position is None:
            notice("No finished pair matches. Clear the search or a filter on the left.")
        elif run.active:
            notice("The matrix appears here as soon as the model has answered.")
        elif position is not None:
            notice(f"Run {run.id} has not reached this pair.")
        run_status(
            user,
            run,
            refresh_when=lambda now: (
                now.done > run.done
                and (position is None or probed_pair(user, run, position) is not None)
            ),
        )
        return
    # Pinned, so that the view stays put while a run adds pairs that sort ahead of it.
    go(run=run.id, pair=probed.pair.id)
    step_through(
        user, run, positions if position in positions else [position, *positions], position
    )
    show_sentences(probed)
    if probed.refusal:
        notice(probed.refusal, "warning")
    else:
        show_pair(user, run, position, probed, wanted.threshold, relation)
    if st.button("Correct the events", icon=":material/edit:", type="tertiary"):
        edit_events(user, run, position, probed)
    with st.bottom:
        at_end = positions[-1:] == [position]
        run_status(user, run, refresh_when=lambda now: at_end and now.done > run.done)


def main() -> None:
    user = require_user()
    runs = {run.id: run for run in list_runs(user)}
    if not runs:
        welcome(user)
        return
    with st.sidebar:
        answered = next((run.id for run in runs.values() if run.done), None)
        options = {run.id: run_title(run) for run in runs.values()}
        run = runs[pick("Run", "run", options, default=answered, resets=["cell"])]
        aside(f"Run {run.id}, on {run.dataset}: {PROBES[run.probe].title.lower()}")
        view = view_switch(["Pairs", "Summary"])
        fixed = PROBES[run.probe].one_threshold and view == "Summary"
        threshold = THRESHOLD if fixed else threshold_slider()
        if view == "Pairs":
            relation, wanted = relation_choice([run]), pair_filter(user, run, threshold)
        if st.button("Type a pair", icon=":material/add:", width="stretch"):
            type_pair(user, run)
    show_outcome()
    for warning in run.warnings:
        notice(warning, "warning")
    if view == "Pairs":
        pairs(user, run, wanted, relation)
    else:
        run_status(user, run)
        show_summaries([run], {run.short_model: run_summary(user, run, threshold)})


main()
