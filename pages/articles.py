"""Whole texts: their maps, and their anchor questions."""

import io
from functools import partial
from typing import Any

import streamlit as st

from disq_core.corpus.article import AnchorQuestion
from disq_core.dcqa.charts import distance_figure
from disq_core.dcqa.checks import checks_finding
from disq_core.dcqa.material import Material
from disq_core.dcqa.profile import distance_profile, type_profile
from disq_core.report.table import counted
from disq_core.studies.registry import KINDS
from disq_workflows.access import User
from disq_workflows.datasets import article_datasets, dataset_material
from disq_workflows.exports import export_dataset
from disq_workflows.jobs.texts import MODEL_WRITTEN
from disq_workflows.records import MAPPING, Dataset, Study
from disq_workflows.runs.listing import list_runs
from disq_workflows.studies.questions import asking_studies, study_material
from pages.components.articles.article_view import article_view
from pages.components.articles.finder_view import finder_view
from pages.components.articles.map_forms import paste_dialog, paste_form
from pages.components.articles.map_view import map_view
from pages.components.choice import link_to, open_page, pick, search_box, view_switch
from pages.components.downloads import download, show_figure, table_downloads
from pages.components.forms import Form
from pages.components.session import go, guard, remembered, require_user, show_outcome
from pages.components.text import aside, findings, notice, paragraph, show_tables

# Typing this many takes a few seconds; more wait for a click.
TYPED_AT_ONCE = 1500
IN_ARTICLE = ["question", "map", "beside", "asking"]
PLACE = ["article", *IN_ARTICLE]


def _is_asked(source: Dataset | Study) -> bool:
    """A model's questions were asked of another dataset, which has the maps."""
    return isinstance(source, Dataset) and source.format == MODEL_WRITTEN


def choose_source(user: User) -> tuple[Dataset | Study, Material] | None:
    sources: dict[str, Dataset | Study] = {f"study-{s.id}": s for s in asking_studies(user)}
    sources |= {f"dataset-{dataset.id}": dataset for dataset in article_datasets(user)}
    if not sources:
        return None
    titles = {
        k: s.title if isinstance(s, Dataset) else f"Study: {s.name}" for k, s in sources.items()
    }
    usual = min(sources, key=lambda key: _is_asked(sources[key]))
    with st.sidebar:
        source = sources[
            pick("Source", "source", titles, default=usual, resets=PLACE, what="source")
        ]
    if isinstance(source, Study):
        return source, study_material(user, source)
    # A dataset never changes, so it is read once.
    return source, remembered("material", source, partial(dataset_material, user, source))


def matching(material: Material, words: list[str]) -> dict[str, list[AnchorQuestion]]:
    """The articles whose id, text or questions have every word, each with its questions that do.

    An article that is found by its text alone comes with all its questions.
    """

    def holds(text: str) -> bool:
        return all(word in text.casefold() for word in words)

    by_article: dict[str, list[AnchorQuestion]] = {
        article.id: []
        for article in material.articles
        if holds(" ".join([article.id, *article.sentences]))
    }
    for question in material.questions:
        if holds(f"{question.article} {question.text}"):
            by_article.setdefault(question.article, []).append(question)
    by_text = {name for name, questions in by_article.items() if not questions}
    for question in material.questions:
        if question.article in by_text:
            by_article[question.article].append(question)
    return by_article


def statistics(questions: list[AnchorQuestion], classifier: str | None, key: str) -> None:
    if not questions:
        notice("There are no questions here yet. A model can ask some, and so can your raters.")
        return
    if faulty := sum(bool(question.fault) for question in questions):
        aside(f"These figures leave out {counted(faulty, 'faulty question')}.")
    show_figure(distance_figure(questions), "distances", "distances")
    tables = [distance_profile(questions).table]
    show_tables(*tables)
    typed = st.session_state.setdefault("typed", set())
    if len(questions) > TYPED_AT_ONCE and key not in typed:
        st.button(
            "Work out the question types",
            on_click=partial(typed.add, key),
            help="About a minute for 30,000.",
        )
    else:
        with guard(), st.spinner("Working out the question types…"):
            tables.append(type_profile(questions, classifier).table)
            show_tables(tables[-1])
    table_downloads(tables, "questions")


def choose_view(user: User, source: Dataset | Study, material: Material) -> str:
    """Texts open on their map, unless they have questions and no map yet."""
    can_map = isinstance(source, Dataset) and bool(material.articles)
    if can_map and not material.questions:
        return "Map"
    views = ["Questions", "Statistics", "Models"]
    is_mapped = can_map and any(run.dataset_id == source.id for run in list_runs(user, MAPPING))
    can_map = is_mapped or (can_map and not _is_asked(source))
    opens_on_map = is_mapped and not {"question", "search"} & set(st.query_params)
    with st.sidebar:
        return view_switch(
            ["Map", *views] if can_map else views, None if opens_on_map else views[0]
        )


def choose_article(titles: dict[str, str]) -> str:
    how: dict[str, Any] = {"resets": IN_ARTICLE, "label_visibility": "collapsed"}
    return str(pick("Article", "article", titles, what="article", **how))


def questions_view(user: User, source: Dataset | Study, material: Material, view: str) -> None:
    with st.sidebar:
        search = search_box("In questions and text", PLACE)
        typed = Form("articles").field(
            st.expander("More options").text_input,
            "Question types by",
            "",
            placeholder="The built-in rules",
            help="Types are automatic. To use a classifier of your own, give its Hugging "
            "Face id or its folder; its labels must be the ten types.",
        )
        classifier = typed.strip() or None
    dataset = source if isinstance(source, Dataset) else None
    if dataset and (checks := checks_finding(material.questions)):
        model_questions(user, dataset, checks)
    by_article = matching(material, search.casefold().split())
    if not by_article:
        notice("No article or question has these words.")
    elif view == "Statistics":
        questions = [question for questions in by_article.values() for question in questions]
        statistics(questions, classifier, f"{material.name} {classifier}")
    else:
        titles = {
            name: f"Article {name}" + (f" · {counted(len(asked), 'question')}" if asked else "")
            for name, asked in by_article.items()
        }
        name = choose_article(titles)
        article_view(user, dataset, material.texts.get(name), by_article[name], classifier)


def model_questions(user: User, dataset: Dataset, checks: str) -> None:
    findings(checks)
    aside(" ".join(dataset.notes))
    with st.container(horizontal=True):
        for kind in KINDS.values():
            if "study" in kind.sources and st.button(kind.introduction.next_step):
                source = f"dataset-{dataset.id}"
                open_page("anchor_questions", study="new", kind=kind.name, source=source)
        download("DCQA JSON", dataset.title, ".json", partial(dcqa_file, user, dataset))


def dcqa_file(user: User, dataset: Dataset) -> bytes:
    export_dataset(user, dataset, ".json", out := io.StringIO())
    return out.getvalue().encode()


def main() -> None:
    user = require_user()
    chosen = choose_source(user)
    if chosen is None:
        with st.container(width=720):
            st.title("Where does a text hold together?", anchor=False)
            paragraph(
                "Paste one. A model ties each sentence to the earlier one whose question it "
                "answers, and shows where the text breaks."
            )
            paste_form(user)
            link_to("data", "Or import articles, with or without questions", view="import")
        return
    source, material = chosen
    if st.sidebar.button("Paste a text", icon=":material/content_paste:"):
        paste_dialog(user)
    view = choose_view(user, source, material)
    show_outcome()
    if view == "Models":
        finder_view(user, source, material)
    elif view == "Map" and isinstance(source, Dataset):
        titles = {name: f"Article {name}" for name in material.texts}
        name = choose_article(titles) if len(titles) > 1 else next(iter(titles))
        # Pinned, so that a text which is pasted meanwhile does not take its place.
        go(source=f"dataset-{source.id}", article=name)
        map_view(user, source, material.texts[name], len(titles) - 1)
    else:
        questions_view(user, source, material, view)


main()
