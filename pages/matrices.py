"""One run's pairs, each as a heatmap."""

import streamlit as st

from disq_core.models.loading import DEFAULT_MODELS
from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_workflows.access import User
from disq_workflows.datasets import TYPED_NAME
from disq_workflows.records import PairFilter, Run
from disq_workflows.runs.browsing import pair_position, probed_pair, search_pairs
from disq_workflows.runs.correcting import begin_correction
from disq_workflows.runs.figures import read_ahead, run_figures
from disq_workflows.runs.listing import SAMPLE_PAIRS, list_runs
from disq_workflows.runs.starring import pair_stars
from pages.components.choice import pick, view_switch
from pages.components.matrices.filters import OF_ONE_DATASET, pair_filter, show_chosen
from pages.components.matrices.matrix_view import show_pair
from pages.components.matrices.mistakes import show_confusion, show_slices
from pages.components.matrices.navigation import (
    run_status,
    run_title,
    step_through,
    threshold_slider,
)
from pages.components.matrices.own_pair import edit_events, type_pair
from pages.components.matrices.pair_view import heading_html
from pages.components.matrices.stars import show_starred, star_control
from pages.components.matrices.summary import show_summaries
from pages.components.matrices.welcome import welcome
from pages.components.session import go, guard, remembered, require_user, show_outcome
from pages.components.text import aside, notice

VIEWS = ("Pairs", "Summary", "Confusion", "Breakdown", "Starred")


def pairs(user: User, run: Run, wanted: PairFilter) -> None:
    show_chosen(wanted.part, wanted.confused)
    positions = search_pairs(user, run, wanted)
    asked = st.query_params.get("pair")
    position = pair_position(user, run, asked) if asked else None
    if asked and position is None:
        notice(f"The dataset {run.dataset} has no pair {asked!r}, so another is shown.", "warning")
    if wanted.narrows and position not in positions:
        position = None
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
    listed = positions if position in positions else [position, *positions]
    neighbours = step_through(user, run, listed, position)
    heading = heading_html(PROBES[run.probe], probed, run.short_model)
    st.html(f'<div class="disq-above">{heading}</div>')
    if probed.refusal:
        notice(probed.refusal, "warning")
    else:
        show_pair(user, run, position, probed, wanted, neighbours)
        star_control(user, run, position, pair_stars(user, run, position))
    if user.is_owner and st.button("Correct the events", icon=":material/edit:", type="tertiary"):
        with guard():
            edit_events(user, run, position, probed, begin_correction(user, run, position))
    with st.bottom:
        at_end = positions[-1:] == [position]
        run_status(user, run, refresh_when=lambda now: at_end and now.done > run.done)


def _worth_opening(run: Run) -> tuple[bool, bool, bool]:
    """Of equals the newest is opened. Typed pairs and the sample's second model are asides."""
    is_second = (run.dataset, run.model) == (SAMPLE_PAIRS, DEFAULT_MODELS[1])
    is_aside = is_second or run.dataset.startswith(TYPED_NAME)
    return run.done > 0, run.done > 0 or run.active, not is_aside


def main() -> None:
    user = require_user()
    runs = {run.id: run for run in list_runs(user)}
    if not runs:
        welcome(user) if user.is_owner else notice("Your link opens no run of a model.")
        return
    if (asked := st.query_params.get("run")) and asked not in map(str, runs):
        notice(f"There is no run {asked!r} of a probe. It may have been deleted.", "warning")
        st.button("Open the newest run", on_click=go, kwargs=dict.fromkeys(["run", "pair", "cell"]))
        return
    with st.sidebar:
        answered = max(runs.values(), key=_worth_opening).id
        home = runs[int(asked or answered)].dataset_id
        options = {run.id: run_title(run, short=run.dataset_id == home) for run in runs.values()}

        def outdated(chosen: int) -> list[str]:
            stays = chosen in runs and runs[chosen].newest_dataset == run.newest_dataset
            return ["cell"] if stays else OF_ONE_DATASET

        run: Run = runs[pick("Run", "run", options, default=answered, resets=outdated)]
        probe = PROBES[run.probe]
        aside(f"On {run.dataset}")
        if user.is_owner and st.button("Type a pair", icon=":material/add:", width="stretch"):
            type_pair(user, run)
        view = view_switch([view for view in VIEWS if probe.scoring.reads or view != "Confusion"])
        moves = view == "Pairs" or (view in ("Summary", "Breakdown") and probe.asks_every_cell)
        threshold = threshold_slider() if moves else THRESHOLD
        if view == "Pairs":
            wanted = pair_filter(user, run, threshold)
    show_outcome()
    for warning in run.warnings:
        notice(warning, "warning")
    if view == "Pairs":
        pairs(user, run, wanted)
        others = [r for r in runs.values() if r is not run and r.dataset_id == run.dataset_id]
        remembered("read-ahead", (run.id, run.active), lambda: read_ahead(user, [run, *others]))
        return
    run_status(user, run)
    if view == "Summary":
        show_summaries([run], run_figures(user, [run], threshold))
    elif view == "Confusion":
        show_confusion(user, run)
    elif view == "Breakdown":
        show_slices(user, [run], threshold)
    else:
        show_starred(user, run)


main()
