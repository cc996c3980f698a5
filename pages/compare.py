"""Runs on the same pairs: pair by pair, as a leaderboard, and figure by figure."""

from itertools import combinations

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Run
from db.workflows.runs.browsing import compare_runs, most_different, pair_position, probed_pair
from db.workflows.runs.listing import (
    comparison_notes,
    list_runs,
    run_names,
    run_warnings,
    shared_relations,
)
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.heatmaps import difference_figure, matrix_figure
from disq_core.probes.leaderboard import Leaderboard
from disq_core.probes.matrix import build_matrix
from disq_core.probes.registry import PROBES
from disq_core.report.table import counted
from pages.components.choice import link_to, pick, view_switch
from pages.components.compare.leaderboard import show_leaderboard
from pages.components.downloads import show_figure
from pages.components.matrices.matrix_view import show_pair_tables
from pages.components.matrices.navigation import (
    relation_choice,
    run_status,
    step_through,
    threshold_slider,
)
from pages.components.matrices.pair_view import show_sentences
from pages.components.matrices.summary import show_summaries
from pages.components.session import go, require_user, show_outcome
from pages.components.text import aside, notice, tag

ORDERS = {"different": "Most different first", "file": "File order"}
VIEWS = ("Pairs", "Leaderboard", "Summary")
# With more runs than this, the page opens on the leaderboard.
SIDE_BY_SIDE = 4


def choose_runs(groups: dict[tuple[int, str], list[Run]]) -> list[Run]:
    """Those named in the URL, else each model's latest run on the newest dataset."""
    asked = st.query_params.get("runs")
    named = [] if asked is None else list(dict.fromkeys(asked.split("-")))
    home = next((key for key, own in groups.items() if any(str(r.id) in named for r in own)), None)
    datasets = {dataset: own[0].dataset for (dataset, _), own in groups.items()}
    resets = ["runs", "pair", "by", "study"]
    dataset = pick("Dataset", "dataset", datasets, default=home and home[0], resets=resets)
    probes = {probe: PROBES[probe].title for own, probe in groups if own == dataset}
    probe = next(iter(probes))
    if len(probes) > 1:
        probe = pick("Probe", "probe", probes, default=home and home[1], resets=resets)
    own = groups[dataset, probe][::-1]
    options = {str(run.id): run for run in own}
    titles = dict(zip(options, run_names(own), strict=True))
    latest = list({run.model: str(run.id) for run in own if run.done or run.active}.values())
    default = latest if len(latest) > 1 else list(options)[-2:]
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


def heatmaps(
    probe: Probe, probed: dict[str, ProbedPair], threshold: float, relation: str | None
) -> None:
    matrices = {name: build_matrix(one, threshold, relation) for name, one in probed.items()}
    pair = next(iter(probed.values())).pair
    columns = [column for _ in range(len(probed) // 2 + 1) for column in st.columns(2)]
    for index, (name, matrix) in enumerate(matrices.items()):
        with columns[index]:
            st.html(tag("h3", name, "disq-heading"))
            aside(probe.pair_note(probed[name]))
            show_figure(
                matrix_figure(pair, matrix, full_labels=False),
                f"model-{index}",
                f"{name}-{pair.id}",
            )
    if len({matrix.events for matrix in matrices.values()}) > 1:
        notice("These runs found different events in this pair, so their cells do not line up.")
        return
    with columns[len(probed)]:
        contrasts = dict(enumerate(combinations(matrices, 2)))
        titles = {index: f"Difference: {a} − {b}" for index, (a, b) in contrasts.items()}
        if len(contrasts) > 1:
            first, second = contrasts[
                pick("Difference", "difference", titles, label_visibility="collapsed")
            ]
        else:
            first, second = contrasts[0]
            st.html(tag("h3", titles[0], "disq-heading"))
        show_figure(
            difference_figure(pair, matrices[first], matrices[second]),
            "difference",
            f"difference-{pair.id}",
        )


def pairs(user: User, runs: list[Run]) -> None:
    probe, threshold, relation = PROBES[runs[0].probe], THRESHOLD, None
    with st.sidebar:
        if not probe.matrix_on_demand:
            threshold, relation = threshold_slider(), relation_choice(runs)
        meaning = (
            "By the links, at the threshold 0.5, that some of the models make and others do not."
        )
        order = pick("Order", "order", ORDERS, resets=["pair"], help=meaning)
    disputed, before = most_different(user, runs), {run.id: run.done for run in runs}
    for run in runs:
        run_status(user, run, refresh_when=lambda now: not disputed and now.done > before[now.id])
    if not disputed:
        notice("These runs have no finished pair in common yet.")
        return
    positions = list(disputed) if order == "different" else sorted(disputed)
    asked = pair_position(user, runs[0], st.query_params.get("pair", ""))
    position = asked if asked is not None and asked in disputed else positions[0]
    notes = {place: f"{counted(count, 'disputed link')} · " for place, count in disputed.items()}
    step_through(user, runs[0], positions, position, notes)
    probed = {
        name: one.only(shared_relations(runs))
        for name, run in zip(run_names(runs), runs, strict=True)
        if (one := probed_pair(user, run, position))
    }
    first = next(iter(probed.values()))
    go(pair=first.pair.id)
    show_sentences(first)
    if not probe.matrix_on_demand:
        heatmaps(probe, probed, threshold, relation)
    alike = len({one.events for one in probed.values()}) == 1
    for group in [probed] if alike else [{name: one} for name, one in probed.items()]:
        show_pair_tables(probe, group, threshold, relation)


def figures(user: User, runs: list[Run], view: str) -> None:
    threshold, matched = THRESHOLD, False
    if not PROBES[runs[0].probe].one_threshold:
        with st.sidebar:
            threshold = threshold_slider()
            matched = st.toggle(
                "Match link rates",
                key="match",
                bind="query-params",
                help="Gives each later model the threshold at which its links per pair come "
                "closest to the first model's, so that being surer does not count as "
                "understanding more.",
            )
    for run in runs:
        run_status(user, run)
    found = compare_runs(user, runs, threshold, match_links=matched)
    if not found.overall.pairs:
        notice("These runs have no scored pair in common yet.")
    elif view == "Leaderboard":
        show_leaderboard(user, runs, found)
    else:
        board = Leaderboard(found)
        show_summaries(runs, found.summaries, board.tests(*board.figures))


def main() -> None:
    user = require_user()
    everything: dict[tuple[int, str], list[Run]] = {}
    for run in list_runs(user):
        everything.setdefault((run.dataset_id, run.probe), []).append(run)
    groups = {key: own for key, own in everything.items() if len(own) > 1}
    if not groups:
        st.title("Compare models")
        notice("A comparison needs two runs of the same probe on the same dataset.")
        link_to("data", "Start a run", view="runs")
        return
    with st.sidebar:
        chosen = choose_runs(groups)
        drawn = not any(PROBES[run.probe].matrix_on_demand for run in chosen)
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
        pairs(user, chosen)
    else:
        figures(user, chosen, view)


main()
