"""Pasting a text, and choosing the model that maps it or asks its questions."""

from typing import Any

import streamlit as st

from disq_core.corpus.article import Article
from disq_core.models.loading import ANSWERING, MASKED_MODEL, WRITING
from disq_core.probes.registry import DEFAULT_PROBE
from disq_core.texts.reading import LIMITS, MapSpec
from disq_workflows.access import User
from disq_workflows.datasets import datasets_by_name
from disq_workflows.jobs.texts import AskSpec
from disq_workflows.records import Dataset, Run
from disq_workflows.runs.listing import known_models
from disq_workflows.runs.maps import PASTED, check_reader, paste_text, start_reading
from pages.components.forms import Form
from pages.components.model_fields import model_fields, server_field
from pages.components.session import dialog, go, guard
from pages.components.text import aside


def _model(form: Form, titles: dict[str, str], suited: str) -> dict[str, Any]:
    """Its name, and how it is run."""
    with st.container():
        if where := server_field(form, "sentences"):
            name = form.field(st.text_input, "The server's name for the model", "")
        else:
            hint = f"Pick one, or type the Hugging Face id or the folder of {suited}."
            name = form.choice("Model", titles, accept_new_options=True, help=hint)
    with st.popover("How it is run", type="tertiary"):
        return {"model": name, **where, **model_fields(form, served=bool(where))}


def _map_options(user: User, form: Form) -> dict[str, Any]:
    known = {name: name for name in known_models(user, DEFAULT_PROBE)}
    return form.options_of(MapSpec, ["window"]) | _model(form, known, ANSWERING.suited)


def _show(run: Run, beside: Run | None) -> None:
    """`beside` has mapped the article that the page shows now."""
    shown = st.query_params.get("article")
    go(source=f"dataset-{run.dataset_id}", article=run.settings["article"], view="map")
    go(map=run.id, beside=beside and f"{beside.id}-{shown}", question=None, search=None)
    st.rerun()


def paste_form(user: User, text: str = "", name: str = "", earlier: Run | None = None) -> None:
    """The map of an `earlier` version stands beside the new one, and lends it its model."""
    form = Form(f"paste-{earlier and earlier.id}")
    text = form.field(st.text_area, "Text", text, height=240, placeholder=f"English, {LIMITS}")
    hint = "Under the name of an earlier text, this becomes its next version."
    name = form.field(st.text_input, "Name", name, placeholder="Its first words", help=hint)
    options: dict[str, Any]
    if earlier:
        options = earlier.settings | {"model": earlier.model, "article": None, "fresh": False}
    else:
        with st.expander("Another model, and more options"):
            options = _map_options(user, form)
    if st.button("Map the text", type="primary"):
        with guard(), st.spinner("Splitting the text into sentences…"):
            check_reader(user, spec := MapSpec(**options))
            dataset, article = paste_text(user, text, name)
            run = start_reading(user, dataset, spec.changed(article=article.id))
            form.clear()
            _show(run, earlier)


paste_dialog = dialog("Paste a text", width="large")(paste_form)


@dialog("Edit the text", width="large")
def edit_dialog(user: User, dataset: Dataset, article: Article, run: Run) -> None:
    aside("The new version is mapped by the same model, and stands beside this one.")
    name = dataset.name if dataset.format == PASTED else f"{article.id[:80]}, edited"
    paste_form(user, "\n\n".join(article.sentences), name, run)


def map_form(user: User, dataset: Dataset, article: Article, beside: Run | None = None) -> None:
    with st.container() if beside else st.expander("Another model, and more options"):
        options = _map_options(user, Form("map"))
    if st.button("Map this text", type="primary"):
        with guard():
            check_reader(user, spec := MapSpec(article=article.id, **options))
            _show(start_reading(user, dataset, spec), beside)


model_dialog = dialog("Set another model beside this one", width="medium")(map_form)


@dialog("Have a model ask the anchor questions", width="medium")
def ask_dialog(
    user: User, dataset: Dataset, article: Article, others: int, run: Run | None
) -> None:
    """`others` counts the dataset's other articles, and `run` is the map that is shown."""
    aside(
        "A generative model reads one sentence at a time, and writes the question that each one "
        "answers. Without one, the map's anchors and questions stand in. They are stored as a "
        "dataset, which people can then answer and rate."
    )
    form = Form(f"ask-{dataset.id}")
    stand_in = run.model if run and run.provenance.family in ANSWERING.families else MASKED_MODEL
    titles = {stand_in: "None: the map's own questions"} | {n: n for n in WRITING.suggested}
    options = _model(form, titles, WRITING.suited)
    if not (others and form.field(st.checkbox, f"Also the other {others:,} articles", False)):
        options["article"] = article.id
    if run:
        options["window"] = run.settings["window"]
    taken, usual = datasets_by_name(user), f"{dataset.name[:70]}, model's questions"
    names = (usual, *(f"{usual} {number}" for number in range(2, len(taken) + 2)))
    name = form.field(st.text_input, "Name", next(name for name in names if name not in taken))
    if st.button("Ask", type="primary"):
        with guard():
            check_reader(user, spec := AskSpec(name=name, **options))
            go(asking=start_reading(user, dataset, spec).id)
            form.clear()
            st.rerun()
