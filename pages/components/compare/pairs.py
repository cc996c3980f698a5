"""One pair at a time: each run's reading over its heatmap, and where they differ."""

from itertools import combinations, permutations

import streamlit as st

from disq_core.drawing.panels import difference_stripes, link_stripes
from disq_core.probes.answers import THRESHOLD, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.matrix import Matrix, build_matrix, of_relation
from disq_core.probes.readings import RIGHT, WRONG
from disq_core.probes.registry import PROBES
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.browsing import most_different, pair_position, probed_pair
from disq_workflows.runs.listing import run_names, shared_relations
from disq_workflows.studies.labelled import link_labels
from pages.components.choice import link_to, pick
from pages.components.matrices.filters import chosen_part, show_chosen
from pages.components.matrices.heatmap import show_heatmap
from pages.components.matrices.matrix_view import label_marks, show_pair_tables
from pages.components.matrices.navigation import (
    relation_choice,
    run_status,
    step_through,
    threshold_slider,
)
from pages.components.matrices.pair_view import show_reading, show_sentences
from pages.components.session import go
from pages.components.text import notice, tag

ORDERS = {"different": "Most different first", "file": "File order"}


def _outcomes(runs: list[Run]) -> dict[int, str]:
    """What each run is to be on the listed pairs, by its id."""
    names = dict(zip((run.id for run in runs), run_names(runs), strict=True))
    choices: dict[str | None, tuple[str, dict[int, str]]] = {None: ("Any reading", {})}
    for a, b in permutations(names, 2):
        choices[f"{a}-{b}"] = f"{names[a]} right, {names[b]} wrong", {a: RIGHT, b: WRONG}
    choices |= {
        verdict: (f"All {verdict}", dict.fromkeys(names, verdict)) for verdict in (RIGHT, WRONG)
    }
    titles = {key: title for key, (title, _) in choices.items()}
    return choices[pick("Reading", "outcome", titles, resets=["pair"])][1]


def _difference(probed: ProbedPair, matrices: dict[str, Matrix], threshold: float) -> None:
    contrasts = dict(enumerate(combinations(matrices, 2)))
    titles = {index: f"Difference: {a} and {b}" for index, (a, b) in contrasts.items()}
    if len(contrasts) > 1:
        names = contrasts[pick("Difference", "difference", titles, label_visibility="collapsed")]
    else:
        names = contrasts[0]
        st.html(tag("h3", titles[0], "disq-heading"))
    stripes = difference_stripes(probed, {name: matrices[name] for name in names})
    show_heatmap(probed, stripes, " and ".join(names), threshold, key="difference")


def _side_by_side(
    user: User,
    runs: list[Run],
    whole: dict[str, ProbedPair],
    threshold: float,
    relation: str | None,
) -> None:
    probe: Probe = PROBES[runs[0].probe]
    probed = {name: pair.only(shared_relations(runs)) for name, pair in whole.items()}
    matrices = {
        n: build_matrix(pair, threshold, of_relation(pair, relation)) for n, pair in probed.items()
    }
    alike = len({pair.events for pair in probed.values()}) == 1
    used = {place for matrix in matrices.values() for place in matrix.cells} if alike else ()
    spots = [column for _ in range(len(probed) // 2 + 1) for column in st.columns(2)]
    for index, (run, (name, answered)) in enumerate(zip(runs, probed.items(), strict=True)):
        with spots[index]:
            st.html(tag("h3", name, "disq-heading"))
            # Where the shared relations leave no right answer, the run's own reading says more.
            reading = probe.reading(answered)
            show_reading(probe, whole[name] if reading and reading.unasked else answered, name)
            if probe.asks_every_cell:
                stripes = link_stripes(
                    answered, matrices[name], label_marks(link_labels(user, answered))
                )
                show_heatmap(answered, stripes, name, threshold, key=f"model-{index}", beside=used)
            link_to("matrices", "Open its answers", run=str(run.id), pair=answered.pair.id)
    if not alike:
        notice("These runs found different events in this pair, so their cells do not line up.")
    elif probe.asks_every_cell:
        with spots[len(probed)]:
            _difference(next(iter(probed.values())), matrices, threshold)


def show_pairs(user: User, runs: list[Run]) -> None:
    probe, threshold, relation = PROBES[runs[0].probe], THRESHOLD, None
    with st.sidebar:
        outcomes, part = _outcomes(runs) if probe.scoring.reads else {}, chosen_part()
        if probe.asks_every_cell:
            threshold, relation = threshold_slider(), relation_choice(runs)
        meaning = "A link is disputed if only some of the models make it, at the threshold 0.5."
        order = pick("Order", "order", ORDERS, resets=["pair"], help=meaning)
    show_chosen(part)
    disputed, before = most_different(user, runs, outcomes, part), {r.id: r.done for r in runs}
    for run in runs:
        run_status(user, run, refresh_when=lambda now: not disputed and now.done > before[now.id])
    if not disputed:
        none_yet = "These runs have no finished pair in common yet."
        notice("No shared pair matches. Clear a filter." if outcomes or part else none_yet)
        return
    positions = list(disputed) if order == "different" else sorted(disputed)
    asked = pair_position(user, runs[0], st.query_params.get("pair", ""))
    position = asked if asked is not None and asked in disputed else positions[0]
    step_through(
        user,
        runs[0],
        positions,
        position,
        lambda at: f"{counted(disputed[at], 'disputed link')} · ",
    )
    probed = {
        name: pair
        for name, run in zip(run_names(runs), runs, strict=True)
        if (pair := probed_pair(user, run, position))
    }
    first = next(iter(probed.values()))
    go(pair=first.pair.id)
    show_sentences(first)
    _side_by_side(user, runs, probed, threshold, relation)
    alike = len({pair.events for pair in probed.values()}) == 1
    for group in [probed] if alike else [{name: pair} for name, pair in probed.items()]:
        show_pair_tables(probe, group, threshold, relation)
