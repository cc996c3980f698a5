"""Two to four runs on the same pairs."""

from itertools import combinations

import streamlit as st

from db.workflows.access import User
from db.workflows.browsing import compare_runs, most_different, pair_position, probed_pair
from db.workflows.records import Run
from db.workflows.runs import list_runs, run_names
from disq_core.figures.heatmaps import difference_figure, matrix_figure
from disq_core.probing.answers import ProbedPair
from disq_core.probing.matrix import build_matrix
from disq_core.tables.runs import differences_table, disputed_table
from disq_core.tables.table import counted
from pages.components.browser import relation_choice, run_status, step_through, threshold_slider
from pages.components.charts import show_figure
from pages.components.choice import pick, view_switch
from pages.components.pair_view import show_sentences
from pages.components.session import go, require_user, show_outcome
from pages.components.summaries import show_summaries
from pages.components.text import notice, show_tables, tag

ORDERS = {"different": "Most different first", "file": "File order"}


def choose_runs(runs: list[Run]) -> list[Run]:
    names = [run.dataset for run in runs]
    datasets = {run.dataset_id: run.dataset for run in runs if names.count(run.dataset) > 1}
    dataset = pick("Dataset", "dataset", datasets, resets=["runs", "pair"])
    own = [run for run in reversed(runs) if run.dataset_id == dataset]
    options = {str(run.id): run for run in own}
    titles = dict(zip(options, run_names(own), strict=True))
    asked = st.query_params.get("runs")
    latest = list({run.model: str(run.id) for run in own if run.done or run.active}.values())
    default = latest[-4:] if len(latest) > 1 else list(options)[-2:]
    chosen = (
        default
        if asked is None
        else [key for key in dict.fromkeys(asked.split("-")) if key in options]
    )
    st.session_state["compared"] = chosen[:4]
    st.multiselect(
        "Models",
        list(options),
        format_func=lambda key: titles.get(key, key),
        max_selections=4,
        select_all=False,
        key="compared",
        on_change=lambda: go(runs="-".join(st.session_state["compared"]), pair=None),
    )
    return [options[key] for key in chosen[:4]]


def heatmaps(probed: dict[str, ProbedPair], threshold: float, relation: str | None) -> None:
    matrices = {name: build_matrix(one, threshold, relation) for name, one in probed.items()}
    pair = next(iter(probed.values())).pair
    columns = [column for _ in range(len(probed) // 2 + 1) for column in st.columns(2)]
    for index, (name, matrix) in enumerate(matrices.items()):
        with columns[index]:
            st.html(tag("h3", name, "disq-heading"))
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
    show_tables(disputed_table(probed, threshold, relation))


def pairs(user: User, runs: list[Run], threshold: float) -> None:
    with st.sidebar:
        relation = relation_choice()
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
        name: one
        for name, run in zip(run_names(runs), runs, strict=True)
        if (one := probed_pair(user, run, position))
    }
    first = next(iter(probed.values()))
    go(pair=first.pair.id)
    show_sentences(first)
    heatmaps(probed, threshold, relation)


def main() -> None:
    user = require_user()
    runs = list_runs(user)
    if len({run.dataset_id for run in runs}) == len(runs):
        st.title("Compare models")
        notice("A comparison needs two runs on the same dataset.")
        st.page_link(
            "pages/data.py",
            label="Start a run",
            query_params={"view": "runs"},
            icon=":material/arrow_forward:",
        )
        return
    with st.sidebar:
        chosen = choose_runs(runs)
        view, threshold = view_switch(["Pairs", "Summary"]), threshold_slider()
    show_outcome()
    for warning in (warning for run in chosen for warning in run.warnings):
        notice(warning, "warning")
    if len(chosen) < 2:
        notice("Choose two to four models on the left.")
    elif view == "Pairs":
        pairs(user, chosen, threshold)
    else:
        matched = st.sidebar.toggle(
            "Match link rates",
            key="match",
            bind="query-params",
            help="Gives each later model the threshold at which its links per pair come closest to "
            "the first model's, so that being surer does not count as understanding more.",
        )
        found = compare_runs(user, chosen, threshold, match_links=matched)
        show_summaries(chosen, found.summaries, differences_table(found))


main()
