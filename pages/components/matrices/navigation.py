"""Moving through a run's pairs, and waiting for those that are not finished."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from disq_core.probes.answers import THRESHOLD, THRESHOLDS
from disq_core.probes.relations import RELATIONS
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.jobs.queue import cancel_run, delete_run, find_job, progress_text, resume_run
from disq_workflows.jobs.registry import JOBS
from disq_workflows.records import FAILED, QUEUED, Run
from disq_workflows.runs.browsing import pair_headings
from disq_workflows.runs.listing import shared_relations
from pages.components.choice import pick
from pages.components.downloads import export_buttons
from pages.components.model_fields import confirm_server_button
from pages.components.session import attempt, confirm, go, guard, refresh
from pages.components.text import notice, progress_bar, shorten

# The list offers this many pairs on each side of the open one; search reaches the rest.
_NEARBY = 100


def run_title(run: Run, *, short: bool = False) -> str:
    return f"{run.short_model} · {'' if short else f'{run.dataset} · '}run {run.id}"


def file_name(what: str, runs: Sequence[Run]) -> str:
    return f"{what}-run{'s' if len(runs) > 1 else ''}-{'-'.join(str(run.id) for run in runs)}"


def threshold_slider() -> float:
    """Its value lives in the address alone, so that Back returns to the one before."""
    try:
        asked = float(st.query_params.get("threshold", THRESHOLD))
    except ValueError:
        asked = THRESHOLD
    value = st.session_state["threshold"] = min(THRESHOLDS, key=lambda step: abs(step - asked))
    st.slider(
        "Threshold",
        THRESHOLDS[0],
        THRESHOLDS[-1],
        step=THRESHOLDS[0],
        key="threshold",
        on_change=lambda: go(threshold=round(st.session_state["threshold"], 2)),
        help="Each answer has a strength from 0 to 1, which is how sure the model is of it. An "
        "answer counts as a **link** when its strength is above this.",
    )
    return value


def relation_choice(runs: list[Run]) -> str | None:
    shared = shared_relations(runs)
    asked = {
        name: f"{name}: 2 {relation.meaning} 1"
        for name, relation in RELATIONS.items()
        if name in shared or relation.converse in shared
    }
    meaning = "Shows only the links with this relation. 1 and 2 are the two sentences."
    options = {None: "All relations"} | asked
    relation: str | None = pick("Relation", "relation", options, resets=["cell"], help=meaning)
    return relation


def step_through(
    user: User,
    run: Run,
    positions: Sequence[int],
    current: int,
    note: Callable[[int], str] = lambda _: "",
) -> dict[str, int]:
    """Previous, next, and a list of the pairs nearby. Returns where the two buttons lead."""
    index, neighbours = positions.index(current), {}
    nearby = positions[max(0, index - _NEARBY) : index + _NEARBY + 1]
    headings = pair_headings(user, run, nearby)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        for label, key, step in (("Previous", "Left", -1), ("Next", "Right", 1)):
            target = None
            if 0 <= index + step < len(positions):
                neighbours[label.lower()] = positions[index + step]
                target = headings[positions[index + step]][0]
            st.button(
                label,
                key=f"{label.lower()}-pair",
                shortcut=key,
                disabled=target is None,
                on_click=go,
                kwargs={"pair": target, "cell": None},
            )
        options = {
            headings[position][0]: f"{number:,} of {len(positions):,} · {note(position)}"
            + shorten(headings[position][1], 90)
            for number, position in enumerate(nearby, max(0, index - _NEARBY) + 1)
        }
        pick(
            "Pair",
            "pair",
            options,
            default=headings[current][0],
            resets=["cell"],
            label_visibility="collapsed",
        )
    return neighbours


def run_status(
    user: User, run: Run, *, refresh_when: Callable[[Run], bool] = lambda _: False
) -> None:
    """An unfinished run's progress, kept fresh. The page reruns when it ends, or `refresh_when`."""

    # Someone is waiting for an urgent run, which takes about a second.
    pace = 0.2 if run.urgent else 1

    @st.fragment(run_every=pace if run.active else None)
    def status() -> None:
        with guard():
            now = find_job(user, run.id)
            if now.active != run.active or refresh_when(now):
                refresh()
            _status_row(user, now)

    if run.done < run.size:
        status()


def _status_row(user: User, run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.state == FAILED:
            size = counted(run.size, JOBS[run.job].unit)
            notice(f"Run {run.id} failed after {run.done:,} of {size}. {run.message}", "error")
        else:
            state = {QUEUED: "waiting its turn"}.get(run.state, run.state)
            fraction = run.fraction if run.active and run.message else run.done / run.size
            progress_bar(fraction, f"{run.short_model}, {state}: {progress_text(run)}")
        confirm_server_button(user, run)
        label, action = ("Cancel", cancel_run) if run.active else ("Resume", resume_run)
        st.button(
            label,
            key=f"{label}-{run.id}",
            size="medium",
            on_click=attempt,
            args=(action, user, run),
            disabled=not user.is_owner,
        )


def run_buttons(user: User, run: Run) -> None:
    """Its deletion, and its exports, of which a run of one step has none before its end."""
    if run.done or run.size > 1:
        export_buttons(user, "run", run, f"run-{run.id}")
    if st.button("Delete", key=f"delete-{run.id}", icon=":material/delete:"):
        asked = f"Delete run {run.id}? {JOBS[run.job].on_delete}"
        confirm(asked, "Delete it", partial(delete_run, user, run), f"Deleted run {run.id}.")
