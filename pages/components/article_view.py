"""One article: the arcs of its questions, its text, and what can be done with them."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape

import streamlit as st

from db.workflows.access import User
from db.workflows.articles import fix_split
from db.workflows.own_pairs import probe_typed
from db.workflows.records import Dataset
from disq_core.corpus.article import AnchorQuestion, Article
from disq_core.dcqa.profile import distance_of
from disq_core.dcqa.question_types import classified_by, question_types
from disq_core.figures.articles import arc_figure
from disq_core.models.loading import DEFAULT_MODELS
from disq_core.studies.articles import ASKER
from pages.components.charts import show_figure
from pages.components.choice import pick
from pages.components.own_pair import open_pair
from pages.components.session import announce, go, guard
from pages.components.text import aside, notice, shorten, tag


def article_view(
    user: User,
    dataset: Dataset | None,
    article: Article | None,
    questions: Sequence[AnchorQuestion],
    classifier: str | None,
) -> None:
    sentences = article.sentences if article else ()
    placed = {question.id: question for question in questions if distance_of(question)}
    chosen = _arcs(user, placed, sentences) if placed else None
    if article is None:
        notice("This article's text was not imported, so only its questions are shown.")
    elif dataset and st.button("Fix the sentence split", icon=":material/edit:", type="tertiary"):
        _edit_split(user, dataset, article)
    types: Sequence[str] = [""] * len(questions)
    with guard(), st.spinner("Working out the question types…"):
        types = question_types([question.text for question in questions], classifier)
    if questions:
        aside(
            f"Each question stands under the sentence that answers it. {classified_by(classifier)}"
        )
    st.html(_text(sentences, questions, types, chosen))


def _arcs(
    user: User, placed: dict[str, AnchorQuestion], sentences: Sequence[str]
) -> AnchorQuestion:
    def clicked() -> None:
        for point in st.session_state["arcs"]["selection"]["points"]:
            if "customdata" in point:
                go(question=point["customdata"])

    diagram = st.container()
    titles = {
        key: f"{q.anchor} → {q.answers[0]} · {shorten(q.text, 110)}" for key, q in placed.items()
    }
    with st.container(horizontal=True):
        chosen = placed[pick("Question", "question", titles, label_visibility="collapsed")]
        probing = st.button(
            "Open in Matrices",
            icon=":material/grid_on:",
            disabled=not sentences,
            help="Probes the anchor and its answer as a sentence pair.",
        )
    with diagram:
        figure = arc_figure(list(placed.values()), sentences, chosen.id)
        show_figure(
            figure, "arcs", f"arcs-{chosen.article}", on_select=clicked, selection_mode="points"
        )
    if sentences:
        numbers = (chosen.anchor or 1, chosen.answers[0])
        rows = (
            f'<p><span class="disq-side">{n}</span>{tag("span", sentences[n - 1])}</p>'
            for n in numbers
        )
        st.html(f'<div class="disq-pair">{"".join(rows)}</div>')
        if probing:
            open_pair(
                *probe_typed(
                    user, sentences[numbers[0] - 1], sentences[numbers[1] - 1], DEFAULT_MODELS[:1]
                )
            )
    return chosen


def _text(
    sentences: Sequence[str],
    questions: Sequence[AnchorQuestion],
    types: Sequence[str],
    chosen: AnchorQuestion | None,
) -> str:
    under: dict[int, list[str]] = defaultdict(list)
    for question, kind in zip(questions, types, strict=True):
        anchor = question.anchor and f"anchor {question.anchor}"
        fault = question.fault and f"faulty: {question.fault}"
        facts = " · ".join(
            str(fact) for fact in (anchor, kind, question.meta.get(ASKER), fault) if fact
        )
        line = (
            tag("mark" if question == chosen else "span", question.text) + " " + tag("small", facts)
        )
        for answer in question.answers if question.answers and not question.fault else (0,):
            under[answer].append(f"<li>{line}</li>")
    rows = []
    for number in sorted({*range(1, len(sentences) + 1), *under}, key=lambda n: (n == 0, n)):
        text = (
            sentences[number - 1]
            if 0 < number <= len(sentences)
            else ""
            if number
            else "With no answer, or faulty"
        )
        listed = f"<ul>{''.join(under[number])}</ul>" if number in under else ""
        side = tag("span", str(number or ""), "disq-side")
        rows.append(f"<div>{side}<div>{escape(text)}{listed}</div></div>")
    return f'<div class="disq-article">{"".join(rows)}</div>'


@st.dialog("Fix the sentence split", width="large")
def _edit_split(user: User, dataset: Dataset, article: Article) -> None:
    st.caption(
        "One sentence a line: move, add or remove line breaks. Saving makes a new version of the "
        "dataset, in which anchors and answers follow their text. Open studies keep the old split."
    )
    with st.form("split", border=False):
        text = st.text_area(
            "Sentences", "\n\n".join(article.sentences), height=400, label_visibility="collapsed"
        )
        if st.form_submit_button("Save", type="primary"):
            with guard():
                new = fix_split(user, dataset, article.id, text)
                announce(f"Saved as {new.title}.")
                go(source=f"dataset-{new.id}", article=article.id, question=None)
                st.rerun()
