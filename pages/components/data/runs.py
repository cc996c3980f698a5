"""Starting runs, and following their jobs."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from disq_core.errors import DisqError
from disq_core.probes.registry import PROBES, read_wording, spec_options
from disq_core.probes.spec import RunSpec
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.datasets import TYPED_NAME, list_datasets
from disq_workflows.jobs.dry_run import run_cost
from disq_workflows.jobs.queue import progress_text, start_once
from disq_workflows.jobs.registry import JOBS
from disq_workflows.records import (
    ASKING,
    FINDER,
    JUDGING,
    MAPPING,
    PROBING,
    QUESTIONS,
    Dataset,
    Run,
)
from disq_workflows.runs.listing import list_runs
from disq_workflows.runs.own_pairs import check_models
from pages.components.choice import folded, one_page, open_page, pick
from pages.components.data.datasets import dataset_title
from pages.components.forms import Form
from pages.components.matrices.navigation import run_buttons, run_status, run_title
from pages.components.matrices.own_pair import model_choice, open_pair
from pages.components.model_fields import model_fields, server_field
from pages.components.session import go, guard, remembered
from pages.components.text import aside, notice, tag

PAGE = 10
_SAMPLE = 50
_BROWSED = (PROBING, JUDGING, FINDER, MAPPING, ASKING)


def runs_view(user: User) -> None:
    left, right = st.columns([2, 3], gap="large")
    show_costs = None
    with left, guard():
        show_costs = _start(user)
    with right:
        runs = list_runs(user, None)
        st.subheader("Runs", anchor=False)
        none_yet = "None yet. A run goes on in the background, and you can close this page."
        st.caption("Their downloads count links at the threshold 0.5." if runs else none_yet)
        for run in one_page(runs, PAGE):
            _run_card(user, run)
    # Last, as the first count loads the parser.
    if show_costs:
        show_costs()


def _start(user: User) -> Callable[[], None] | None:
    """Returns what shows the cost of the runs as they are set up."""
    st.subheader("Let models answer", anchor=False)
    datasets = {d.id: d for d in list_datasets(user) if d.kind != QUESTIONS}
    if not datasets:
        notice("Import sentence pairs first.")
        return None
    titles = {n: dataset_title(dataset) for n, dataset in datasets.items()}
    usual = min(datasets.values(), key=lambda dataset: dataset.name == TYPED_NAME)
    form, dataset = Form("run"), datasets[pick("Dataset", "dataset", titles, default=usual.id)]
    # Pinned, so that a dataset which is imported meanwhile does not take its place.
    go(dataset=dataset.id)
    probe = form.choice(
        "What to ask for",
        {name: probe.title for name, probe in PROBES.items()},
        widget=st.radio,
        horizontal=True,
        help=" ".join(f"**{probe.title}** {probe.purpose}." for probe in PROBES.values()),
    )
    with st.container():
        models, where = _models(user, form, probe)
    options = where | form.options_of(RunSpec, ["limit"])
    with st.expander("More options"):
        of_probe = form.part(probe)
        options |= of_probe.options_of(RunSpec, spec_options(probe))
        options |= model_fields(form, served=bool(where))
        file = of_probe.upload("Your own wording of the questions (TOML or JSON)")
    # A server may charge for its questions. Otherwise few need the count, which takes seconds.
    cost = st.container() if where else folded("Count the questions first")
    starting = st.button("Start", type="primary")
    if file:
        options["wording"] = read_wording(file, probe)
    specs = [RunSpec(model=model, probe=probe, **options) for model in models]
    if starting:
        with st.spinner("Looking for the models…"):
            check_models(user, specs)
        notice("\n".join(start_once(user, dataset, spec) for spec in specs))
    return partial(_show_costs, cost, user, dataset, specs) if cost and not starting else None


def _show_costs(place: DeltaGenerator, user: User, dataset: Dataset, asked: list[RunSpec]) -> None:
    def count() -> str:
        try:
            return "\n\n".join(run_cost(user, dataset, spec, _SAMPLE).sentence() for spec in asked)
        except DisqError as error:
            return f"No count of the questions: {error}"

    known = [(run.id, run.state) for run in list_runs(user)]
    with place, st.spinner("Counting the questions…"):
        aside(remembered("costs", (dataset, asked, known), count))


def _models(user: User, form: Form, probe: str) -> tuple[list[str], dict[str, Any]]:
    """The models' names, and their endpoint if they are served."""
    if not (where := server_field(form, "pairs")):
        return model_choice(user, form, probe, PROBES[probe].capability.defaults), {}
    hint = "The server's names for them, with commas between"
    names = form.field(st.text_input, "Models", "", placeholder=hint)
    return [name for name in map(str.strip, names.split(",")) if name], where


def _run_card(user: User, run: Run) -> None:
    with st.container(border=True, gap="small", key=f"run-{run.id}"):
        facts = [progress_text(run)]
        if run.job == PROBING:
            facts.append(counted(run.questions, "question"))
        done = "Done: " + ", ".join([*facts, f"{run.seconds:,.0f} s", *run.spent])
        st.html(
            tag("b", run_title(run))
            + tag("span", f" · {JOBS[run.job].describe(run)}", "disq-muted")
            + (tag("p", done, "disq-text disq-muted") if run.done >= run.size else "")
        )
        run_status(user, run)
        with st.container(horizontal=True):
            key, has_view = f"browse-{run.id}", run.job in _BROWSED
            if has_view and st.button("Browse", key=key, icon=":material/grid_on:"):
                _browse(run)
            run_buttons(user, run)


def _browse(run: Run) -> None:
    source = f"dataset-{run.dataset_id}"
    if run.job == PROBING:
        open_pair(run)
    elif run.job == JUDGING:
        open_page("label", study=run.settings["study_id"], view="model-judge")
    elif run.job == FINDER:
        open_page("articles", source=source, view="models")
    else:
        shown = {"map" if run.job == MAPPING else "asking": run.id}
        open_page("articles", source=source, view="map", article=run.settings["article"], **shown)
