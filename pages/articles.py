"""Articles with their anchor questions."""

from functools import partial

import streamlit as st

from disq_core.corpus.article import AnchorQuestion
from disq_core.dcqa.charts import distance_figure
from disq_core.dcqa.material import Material
from disq_core.dcqa.profile import distance_profile, type_profile
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.data.datasets import article_datasets, dataset_material
from disq_workflows.records import Dataset, Study
from disq_workflows.studies.questions import asking_studies, study_material
from pages.components.articles.article_view import article_view
from pages.components.articles.finder_view import finder_view
from pages.components.choice import link_to, pick, search_box, view_switch
from pages.components.downloads import show_figure, table_downloads
from pages.components.forms import Form
from pages.components.session import guard, remembered, require_user, show_outcome
from pages.components.text import aside, notice, show_tables

# Typing this many takes a few seconds; more wait for a click.
TYPED_AT_ONCE = 1500
PLACE = ["article", "question"]


def choose_source(user: User) -> tuple[Dataset | Study, Material] | None:
    sources: dict[str, Dataset | Study] = {f"study-{s.id}": s for s in asking_studies(user)}
    sources |= {f"dataset-{dataset.id}": dataset for dataset in article_datasets(user)}
    if not sources:
        return None
    titles = {
        k: s.title if isinstance(s, Dataset) else f"Study: {s.name}" for k, s in sources.items()
    }
    with st.sidebar:
        source = sources[pick("Source", "source", titles, resets=PLACE, what="source")]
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
        notice("There are no questions here yet. An ask study on Anchor questions collects some.")
        return
    faulty = sum(bool(question.fault) for question in questions)
    aside(f"{counted(len(questions), 'question')}, of which {faulty:,} are faulty and left out.")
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


def main() -> None:
    user = require_user()
    chosen = choose_source(user)
    if chosen is None:
        st.title("Articles", anchor=False)
        notice("None yet. Import plain text, numbered sentences, CoNLL-U or DCQA's JSON.")
        link_to("data", "Import", view="import")
        return
    source, material = chosen
    with st.sidebar:
        view = view_switch(["Articles", "Statistics", "Models"])
    if view == "Models":
        show_outcome()
        finder_view(user, source, material)
        return
    with st.sidebar:
        search = search_box("In questions and text", PLACE)
        typed = Form("articles").field(
            st.text_input,
            "Question types by",
            "",
            placeholder="The built-in rules",
            help="Types are automatic. To use a classifier of your own, give its Hugging "
            "Face id or its folder; its labels must be the ten types.",
        )
        classifier = typed.strip() or None
    by_article = matching(material, search.casefold().split())
    show_outcome()
    if not by_article:
        notice("No article or question has these words.")
    elif view == "Statistics":
        questions = [question for questions in by_article.values() for question in questions]
        statistics(questions, classifier, f"{material.name} {classifier}")
    else:
        titles = {
            name: f"Article {name} · {counted(len(questions), 'question')}"
            for name, questions in by_article.items()
        }
        name = pick(
            "Article",
            "article",
            titles,
            resets=["question"],
            what="article",
            label_visibility="collapsed",
        )
        dataset = source if isinstance(source, Dataset) else None
        article_view(user, dataset, material.texts.get(name), by_article[name], classifier)


main()
