"""Runs on the same pairs: pair by pair, as a leaderboard, and figure by figure."""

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
)
from pages.components.choice import link_to, pick, view_switch
from pages.components.compare.leaderboard import show_leaderboard
from pages.components.compare.pairs import show_pairs
from pages.components.matrices.mistakes import show_slices
from pages.components.matrices.navigation import (
    run_status,
    threshold_slider,
)
from pages.components.matrices.summary import show_summaries
from pages.components.session import go, require_user, show_outcome
from pages.components.text import aside, notice

VIEWS = ("Pairs", "Leaderboard", "Summary", "Slices")
# With more runs than this, the page opens on the leaderboard.
SIDE_BY_SIDE = 4


def choose_runs(groups: dict[tuple[int, str], list[Run]]) -> list[Run]:
    """Those named in the URL, else each model's main run on the newest dataset."""
    asked = st.query_params.get("runs")
    named = [] if asked is None else list(dict.fromkeys(asked.split("-")))
    home = next(
        (key for key, group in groups.items() if any(str(r.id) in named for r in group)), None
    )
    datasets = {dataset: group[0].dataset for (dataset, _), group in groups.items()}
    resets = ["runs", "pair", "by", "study", "slice", "value"]
    dataset = pick("Dataset", "dataset", datasets, default=home and home[0], resets=resets)
    probes = {probe: PROBES[probe].title for dataset_id, probe in groups if dataset_id == dataset}
    probe = next(iter(probes))
    if len(probes) > 1:
        probe = pick("Probe", "probe", probes, default=home and home[1], resets=resets)
    runs = groups[dataset, probe][::-1]
    options = {str(run.id): run for run in runs}
    titles = dict(zip(options, run_names(runs), strict=True))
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
            matched = st.toggle(
                "Match link rates",
                key="match",
                bind="query-params",
                help="Moves the models' thresholds until they make about as many links, so that "
                "being surer does not count as understanding more.",
            )
    for run in runs:
        run_status(user, run)
    if view == "Slices":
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
    groups = {key: group for key, group in everything.items() if len(group) > 1}
    if not groups:
        st.title("Compare models")
        notice("A comparison needs two runs of the same probe on the same dataset.")
        if user.is_owner:
            link_to("data", "Start a run", view="runs")
        return
    with st.sidebar:
        chosen = choose_runs(groups)
        drawn = all(PROBES[run.probe].asks_every_cell for run in chosen)
        side_by_side = drawn and len(chosen) <= SIDE_BY_SIDE
        view = view_switch(VIEWS, "Pairs" if side_by_side else "Leaderboard")
    show_outcome()
    for warning in run_warnings(chosen):
        notice(warning, "warning")
    if len(chosen) < 2:
        notice("Choose two or more models on the left.")
        return
    # The leaderboard has them in its own note.
    if view != "Leaderboard" and (notes := comparison_notes(chosen)):
        aside(" ".join(notes))
    if view == "Pairs":
        show_pairs(user, chosen)
    else:
        show_figures(user, chosen, view)


main()
