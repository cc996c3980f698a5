"""The datasets, each with its counts and exports."""

from functools import partial

import streamlit as st

from disq_core.report.table import Cell, Table, counted
from disq_workflows.access import User
from disq_workflows.datasets import dataset_stats, list_datasets
from disq_workflows.records import QUESTIONS, Dataset
from disq_workflows.studies.picks import delete_dataset
from pages.components.choice import open_page, pick
from pages.components.downloads import export_buttons
from pages.components.session import confirm, go
from pages.components.text import aside, notice, show_tables


def dataset_title(dataset: Dataset) -> str:
    rows = counted(dataset.size, "question" if dataset.kind == QUESTIONS else "pair")
    return f"{dataset.title} · {rows}"


def datasets_view(user: User) -> None:
    datasets = {dataset.id: dataset for dataset in list_datasets(user)}
    if not datasets:
        notice("There are no datasets yet. Import a file, or try the sample under Browse matrices.")
        return
    left, right = st.columns([2, 3], gap="large")
    rows: list[list[Cell]] = [
        [d.title, "questions" if d.kind == QUESTIONS else "pairs", d.size]
        for d in datasets.values()
    ]
    with left:
        show_tables(Table(title="Datasets", columns=["Name", "Holds", "Rows"], rows=rows))
    with right:
        titles = {number: dataset_title(dataset) for number, dataset in datasets.items()}
        _details(user, datasets[pick("Dataset", "dataset", titles)])


def _details(user: User, dataset: Dataset) -> None:
    questions, stats = dataset.kind == QUESTIONS, dataset_stats(user, dataset)
    events = not questions and st.checkbox("Export with each pair's events")
    with st.container(horizontal=True):
        if not questions:
            runs = {"view": "runs", "dataset": dataset.id}
            st.button("Run a model", type="primary", on_click=go, kwargs=runs)
        elif st.button("Open a study", type="primary"):
            source = f"dataset-{dataset.id}"
            open_page("anchor_questions", study="new", kind="answer", source=source)
        export_buttons(user, "dataset with events" if events else "dataset", dataset, dataset.title)
        if st.button("Delete", icon=":material/delete:"):
            name, delete = dataset.title, partial(delete_dataset, user, dataset)
            question = f"Delete {name}, its runs and their stars? Studies keep their copies."
            confirm(question, "Delete it", delete, f"Deleted {name}.")
    rows: list[list[Cell]] = [[sense, count] for sense, count in (stats.senses or {}).items()]
    if questions:
        rows = [
            ["Questions", stats.count],
            ["… faulty, and left out of figures", stats.skipped],
            ["Articles with their text", stats.articles],
        ]
    if rows:
        columns = ["Figure", "Value"] if questions else ["Sense", "Pairs"]
        show_tables(
            Table(title=f"What it holds (format: {dataset.format})", columns=columns, rows=rows)
        )
    if dataset.notes:
        aside("\n".join(dataset.notes[:20]))
