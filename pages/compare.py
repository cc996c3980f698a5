"""Runs on the same pairs: the verdict and its leaderboard, pair by pair, and figure by figure."""

from collections import Counter

import streamlit as st

from disq_core.probes.answers import THRESHOLD
from disq_core.probes.registry import PROBES
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.figures import run_figures
from disq_workflows.runs.listing import (
    comparison_notes,
    list_runs,
    main_runs,
    run_names,
    run_warnings,
    unlike_notes,
)
from pages.components.choice import link_to, pick, switch, view_switch
from pages.components.compare.leaderboard import show_leaderboard
from pages.components.compare.pairs import show_pairs
from pages.components.matrices.filters import OF_ONE_DATASET
from pages.components.matrices.mistakes import show_slices
from pages.components.matrices.navigation import run_status, threshold_slider
from pages.components.matrices.summary import show_summaries
from pages.components.session import go, require_user, show_outcome
from pages.components.text import notice

VIEWS = ("Leaderboard", "Pairs", "Summary", "Breakdown")


def choose_runs(groups: dict[tuple[int, str], list[Run]]) -> list[Run]:
    """Those named in the URL, else each model's main run on the newest dataset."""
    asked = st.query_params.get("runs")
    named = [] if asked is None else list(dict.fromkeys(asked.split("-")))
    home = next(
        (key for key, group in groups.items() if any(str(r.id) in named for r in group)), None
    )
    datasets = {dataset: group[0].dataset for (dataset, _), group in groups.items()}
    resets = ["runs", "by", "study", *OF_ONE_DATASET]
    dataset = pick("Dataset", "dataset", datasets, default=home and home[0], resets=resets)
    probes = {probe: PROBES[probe].title for dataset_id, probe in groups if dataset_id == dataset}
    probe = next(iter(probes))
    if len(probes) > 1:
        probe = pick("What was asked", "probe", probes, default=home and home[1], resets=resets)
    runs = groups[dataset, probe][::-1]
    # Those on the dataset's other versions can be added, and are chosen only where they must be.
    offered = [
        run
        for group in groups.values()
        for run in group[::-1]
        if (run.newest_dataset, run.probe) == (runs[0].newest_dataset, probe)
    ]
    options = {str(run.id): run for run in offered}
    titles = {
        str(run.id): name if run in runs else f"{name} on {run.dataset}"
        for run, name in zip(offered, run_names(offered), strict=True)
    }
    runs = runs if len(runs) > 1 else offered
    # A run that is still waiting would leave the others no pair in common.
    begun = [run for run in runs if run.done]
    live = begun if len(begun) > 1 else runs
    latest = [str(run.id) for run in main_runs(live)]
    default = latest if len(latest) > 1 else [str(run.id) for run in live[-2:]]
    chosen = default if asked is None else [key for key in named if key in options]
    st.session_state["compared"] = chosen
    st.multiselect(
        "Models",
        list(options),
        format_func=lambda key: titles.get(key, key),
        key="compared",
        on_change=lambda: go(
            runs="-".join(st.session_state["compared"]), pair=None, dataset=dataset, probe=probe
        ),
    )
    return [options[key] for key in chosen]


def show_figures(user: User, runs: list[Run], view: str) -> None:
    threshold, matched = THRESHOLD, False
    if PROBES[runs[0].probe].asks_every_cell:
        with st.sidebar:
            threshold = threshold_slider()
            matched = switch(
                "Even out the number of links",
                "match",
                help="A model that is surer makes more links, without understanding more. This "
                "moves each model's threshold until they make about as many. If they do "
                "already, none moves.",
            )
    for run in runs:
        run_status(user, run)
    if view == "Breakdown":
        show_slices(user, runs, threshold, match_links=matched)
        return
    figures = run_figures(user, runs, threshold, match_links=matched)
    if not figures.whole.pairs:
        notice("These runs have no scored pair in common yet.")
    elif view == "Leaderboard":
        show_leaderboard(user, runs, figures)
    else:
        show_summaries(runs, figures)


def main() -> None:
    user = require_user()
    everything: dict[tuple[int, str], list[Run]] = {}
    for run in list_runs(user):
        # One that stopped before its first pair has nothing to compare.
        if run.done or run.active:
            everything.setdefault((run.dataset_id, run.probe), []).append(run)
    sizes = Counter((run.newest_dataset, run.probe) for runs in everything.values() for run in runs)
    groups = {k: runs for k, runs in everything.items() if sizes[runs[0].newest_dataset, k[1]] > 1}
    if not groups:
        st.title("Compare models")
        notice("A comparison needs two runs that asked the same of one dataset.")
        if user.is_owner:
            link_to("data", "Start a run", view="runs")
        return
    with st.sidebar:
        chosen = choose_runs(groups)
        view = view_switch(VIEWS)
    show_outcome()
    if len(chosen) < 2:
        notice("Choose two or more models on the left.")
        return
    # The leaderboard opens with its verdict, and says these things after it.
    notes = [*unlike_notes(chosen), *comparison_notes(chosen), *run_warnings(chosen)]
    if notes and view != "Leaderboard":
        notice(" ".join(notes), "warning")
    if view == "Pairs":
        show_pairs(user, chosen)
    else:
        show_figures(user, chosen, view)


main()
