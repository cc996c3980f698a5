"""Letting models find the answers of a dataset's questions, and how well they did."""

import streamlit as st

from disq_core.dcqa.finder.loading import DEFAULT_FINDER
from disq_core.dcqa.finder.tables import finder_tables
from disq_core.dcqa.material import CONDITIONS, Material
from disq_core.report.table import Table, counted
from disq_workflows.access import User
from disq_workflows.jobs.finder import FinderSpec
from disq_workflows.jobs.queue import progress_text, start_once
from disq_workflows.jobs.training import trained_finders
from disq_workflows.records import FINDER, Dataset, Run, Study
from disq_workflows.runs.finders import evaluate_runs, finder_names, finder_warnings, seen_articles
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.questions import save_questions
from pages.components.choice import pick
from pages.components.downloads import table_downloads
from pages.components.matrices.navigation import run_buttons, run_status
from pages.components.session import finish, guard, remembered
from pages.components.text import aside, notice, show_tables, tag

COMPARED = 4


def finder_view(user: User, source: Dataset | Study, material: Material) -> None:
    if not material.usable():
        advice = "A model can ask some, and so can your raters."
        if material.questions:
            advice = "Import these questions again with their articles."
        notice(f"A model needs questions together with the text of their articles. {advice}")
    elif isinstance(source, Study):
        _save(user, source)
    else:
        with guard():
            _start(user, source, list_runs(user, FINDER))
        runs = [run for run in list_runs(user, FINDER) if run.dataset_id == source.id]
        for run in runs:
            run_status(user, run)
        if finished := [run for run in runs if run.done == run.size]:
            _figures(user, finished)
        if runs:
            _manage(user, runs)


def _save(user: User, study: Study) -> None:
    notice("A model runs on a dataset. Its answers then show beside this study's questions too.")
    if st.button("Save the questions as a dataset", type="primary"):
        with guard():
            dataset = save_questions(user, study)
            finish(f"Saved as {dataset.title}.", source=f"dataset-{dataset.id}")


def _start(user: User, dataset: Dataset, known: list[Run]) -> None:
    used = (run.model for run in known if run.done and not run.endpoint)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = st.selectbox(
            "Model",
            list(dict.fromkeys([DEFAULT_FINDER, *trained_finders(user), *used])),
            format_func=lambda name: "The default model" if name == DEFAULT_FINDER else name,
            accept_new_options=True,
            help="The default is a search reranker, weighed with distance and length. "
            "Or type the path of a folder from `disq train` on "
            "the server, or the Hugging Face id of a generative model.",
        )
        condition = st.selectbox("It sees", list(CONDITIONS), format_func=CONDITIONS.__getitem__)
        starting = st.button("Find the answers", type="primary")
    if starting:
        notice(start_once(user, dataset, FinderSpec(model=model or "", condition=condition)))
    elif not any(run.dataset_id == dataset.id for run in known):
        aside(
            "Given a question and its anchor, a model ranks the later sentences. It runs in the "
            "background. Its picks then show beside each question, and in answer studies' reports."
        )


def _chosen(finished: list[Run]) -> list[Run]:
    """Runs on the same questions; at first, the latest on the most."""
    groups: dict[str, list[Run]] = {}
    for run in sorted(finished, key=lambda run: -run.size):
        cut = f", cut at {run.settings['cut']}" if run.settings["cut"] else ""
        groups.setdefault(counted(run.size, "question") + cut, []).append(run)
    titles = {name: name for name in groups}
    alike = groups[pick("Runs on", "on", titles) if len(groups) > 1 else next(iter(groups))]
    # A finder's own training articles leave the figures of all that it is compared with.
    if len(alike) == 1 or (len(alike) <= COMPARED and not any(map(seen_articles, alike))):
        return alike
    names = dict(zip((run.id for run in alike), finder_names(alike), strict=True))
    ids = st.multiselect(
        "Compared", list(names), list(names)[:COMPARED], names.__getitem__, select_all=False
    )
    return [run for run in alike if run.id in ids] or alike[:1]


def _figures(user: User, finished: list[Run]) -> None:
    def score() -> tuple[list[str], list[Table]]:
        with st.spinner("Scoring…"):
            return finder_warnings(user, shown), finder_tables(evaluate_runs(user, shown))

    shown = _chosen(finished)
    warnings, tables = remembered("finder-figures", shown, score)
    for warning in warnings:
        notice(warning, "warning")
    show_tables(*tables)
    table_downloads(tables, "answer-finders")


def _manage(user: User, runs: list[Run]) -> None:
    st.subheader("Runs", anchor=False)
    for run in runs:
        with st.container(horizontal=True, vertical_alignment="center", key=f"run-{run.id}"):
            cut = f", cut at {run.settings['cut']}" if run.settings["cut"] else ""
            title = tag("b", f"Run {run.id} · {finder_names([run])[0]}{cut}")
            state = progress_text(run) if run.done == run.size else "unfinished"
            st.html(f"{title} {tag('span', state, 'disq-muted')}")
            run_buttons(user, run)
