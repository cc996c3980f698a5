"""A pair's heatmap beside the answers in the chosen cell, and its probe's tables."""

from collections.abc import Callable, Mapping
from functools import partial

import streamlit as st

from disq_core.drawing.panels import Stripes, link_stripes
from disq_core.probes.answers import Answer, ProbedPair
from disq_core.probes.contract import Probe
from disq_core.probes.matrix import Matrix, Place, build_matrix, link_name, of_relation, place_name
from disq_core.probes.registry import PROBES
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.records import PairFilter, Run
from disq_workflows.runs.browsing import probed_pair
from disq_workflows.runs.own_pairs import matrix_run, request_matrix
from disq_workflows.runs.starring import pair_stars
from disq_workflows.studies.labelled import Labelled, link_labels
from pages.components.choice import pick, switch
from pages.components.matrices.gold_control import act_on_gold, show_gold
from pages.components.matrices.heatmap import heatmap_preview, show_heatmap
from pages.components.matrices.navigation import run_status
from pages.components.matrices.pair_view import heading_html, show_link, show_prompts, show_weak
from pages.components.matrices.stars import star_control
from pages.components.session import attempt
from pages.components.text import aside, notice, show_tables

_GOLD_HELP = "Say which relation really holds in a cell. Every run on this dataset is scored on it."
_KEY = (
    "The solid outline is the chosen cell, and the dotted one is the same cell asked the other way "
    "round. The reading above is scored apart from the cells, on the whole sentences, so the two "
    "can disagree."
)
_MASKED = (
    "A masked model reads “Sentence 1. ___, sentence 2.”, with a blank where a word like “because” "
    "or “then” would stand. For the lower matrix, it reads the sentences in the other order."
)
_READOUT = (
    " The reading and the cells both come from the read-out, a small classifier that was trained "
    "on labelled pairs. It mainly sees the model's hidden states at the blank, and for a cell also "
    "at the verbs of the two events."
)


def label_marks(labels: Labelled) -> Callable[[Answer], str]:
    """For a link's stripe."""
    return lambda answer: " ".join(f"· raters: {label.final}" for label in labels.get(answer, ()))


def _chosen_cell(matrix: Matrix, flag: str | None) -> Place:
    """At first the one with the strongest link, of those that raise the `flag`."""
    places = {place_name(place): place for place in matrix.places()}
    titles = {
        name: f"{source} → {target or 'no event'}"
        + (
            f" · {counted(len(cell), 'link')}"
            if (cell := matrix.cells.get((source, target)))
            else ""
        )
        for name, (source, target) in places.items()
    }
    links = sorted(matrix.links, key=lambda link: (flag not in link.flags, -link.answer.strength))
    # Gold is set cell by cell, from the top.
    links = [] if st.query_params.get("gold") == "true" else links
    first = next((place_name((k.answer.source, k.answer.target)) for k in links), None)
    return places[pick("Cell", "cell", titles, default=first, label_visibility="collapsed")]


def _stripes(
    probed: ProbedPair, matrix: Matrix, labels: Labelled, stars: Mapping[str, str]
) -> Stripes:
    marks = label_marks(labels)
    return link_stripes(
        probed, matrix, lambda a: marks(a) + (" ★" if link_name(a) in stars else "")
    )


def _previews(
    user: User, run: Run, neighbours: Mapping[str, int], wanted: PairFilter
) -> dict[str, dict[str, str]]:
    """The browser shows one at the key press, as Streamlit takes 0.2 s to redraw the page."""
    previews = {}
    for way, position in neighbours.items():
        probed = probed_pair(user, run, position)
        if probed and not probed.refusal:
            matrix = build_matrix(probed, wanted.threshold, of_relation(probed, wanted.relation))
            labels, stars = link_labels(user, probed), pair_stars(user, run, position)
            previews[way] = {
                "heading": heading_html(PROBES[run.probe], probed, run.short_model),
                "heatmap": heatmap_preview(probed, _stripes(probed, matrix, labels, stars)),
            }
    return previews


def _show_matrix(
    user: User,
    run: Run,
    position: int,
    probed: ProbedPair,
    wanted: PairFilter,
    neighbours: Mapping[str, int],
) -> None:
    shown = of_relation(probed, wanted.relation)
    matrix, labels = build_matrix(probed, wanted.threshold, shown), link_labels(user, probed)
    stars = pair_stars(user, run, position)
    left, right = st.columns([5, 3])
    with right:
        place = _chosen_cell(matrix, wanted.flag)
        can_set = user.is_owner and PROBES[run.probe].asks_every_cell
        is_setting = can_set and switch("Set gold", "gold", help=_GOLD_HELP)
        with st.container():
            show_gold(probed, place)
        links = matrix.cells.get(place, ())
        for number, link in enumerate(links):
            with st.container(key=f"link-{number}", gap=None):
                show_link(probed, link, labels.get(link.answer, ()))
                star_control(user, run, position, stars, link_name(link.answer))
        main = probed.in_wording(0).answers
        here = (a for a in main if (a.source, a.target) == place and shown(a))
        weak = [a for a in here if a.can_link and not a.is_link(wanted.threshold)]
        show_weak(probed, sorted(weak, key=lambda a: -a.strength), labels, alone=not links)
    with left:
        on_gold = partial(act_on_gold, user, run) if is_setting else None
        show_heatmap(
            probed,
            _stripes(probed, matrix, labels, stars),
            run.short_model,
            wanted.threshold,
            key="matrix",
            selected=place,
            on_gold=on_gold,
            # A pair that looked ready would invite gold keys before it can take them.
            previews=None if is_setting else _previews(user, run, neighbours, wanted),
        )
        is_masked = run.provenance.family == "masked"
        if is_masked:
            aside("This masked model never sees the questions, which only illustrate its links.")
        with st.expander("How to read the matrix"):
            aside(_KEY)
            if is_masked:
                aside(_MASKED + (_READOUT if run.provenance.readout else ""))


def show_pair(
    user: User,
    run: Run,
    position: int,
    probed: ProbedPair,
    wanted: PairFilter,
    neighbours: Mapping[str, int],
) -> None:
    """Its matrix, and what its probe adds."""
    probe = PROBES[run.probe]
    if probe.asks_every_cell:
        _show_matrix(user, run, position, probed, wanted, neighbours)
    else:
        _on_demand(user, run, position, probed, wanted)
    show_pair_tables(probe, {run.short_model: probed}, wanted.threshold, wanted.relation)
    if not probe.asks_every_cell:
        show_prompts(probed)


def show_pair_tables(
    probe: Probe, probed: Mapping[str, ProbedPair], threshold: float, relation: str | None
) -> None:
    first = next(iter(probed.values()))
    if first.answers:
        show_tables(*probe.pair_tables(probed, threshold, relation))
    elif first.pair.sense:
        aside(
            f"The {probe.name} probe does not test this sense, so the score leaves this pair out."
        )
    else:
        aside("This pair has no sense to be scored on, so the score leaves it out.")


def _on_demand(user: User, run: Run, position: int, probed: ProbedPair, wanted: PairFilter) -> None:
    job = matrix_run(user, run, position)
    whole = probed_pair(user, job, position) if job else None
    if job is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Fill the whole matrix",
                icon=":material/grid_on:",
                on_click=attempt,
                args=(request_matrix, user, run, position),
                disabled=not user.is_owner,
            )
            cells = sum(a.side != b.side for a in probed.events for b in probed.events)
            questions = counted(cells * len(run.spec.relations), "question")
            aside(f"Every event pair, relation and direction: {questions}, and their controls.")
    elif whole is None:
        run_status(user, job, refresh_when=lambda now: now.done > 0)
    elif whole.refusal:
        notice(whole.refusal, "warning")
    else:
        _show_matrix(user, run, position, whole, wanted, {})
