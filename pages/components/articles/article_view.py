"""One article: the arcs of its questions, its text, and what can be done with them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from html import escape

import streamlit as st

from disq_core.corpus.article import MARKED_SENTENCE, AnchorQuestion, Article, distance_of
from disq_core.dcqa.charts import arc_figure
from disq_core.dcqa.checks import check_notes
from disq_core.dcqa.material import ASKER
from disq_core.dcqa.question_types import classified_by, question_types
from disq_core.models.loading import DEFAULT_MODELS
from disq_workflows.access import User
from disq_workflows.records import Dataset
from disq_workflows.runs.own_pairs import probe_typed
from pages.components.articles.answers_view import answers_view
from pages.components.articles.split_dialog import split_button
from pages.components.choice import pick
from pages.components.downloads import show_figure
from pages.components.matrices.own_pair import open_typed
from pages.components.session import go, guard
from pages.components.text import aside, notice, shorten, tag


def article_view(
    user: User,
    dataset: Dataset | None,
    article: Article | None,
    questions: Sequence[AnchorQuestion],
    classifier: str | None,
) -> None:
    sentences = article.sentences if article else ()
    sound = (question for question in questions if question.anchor and not question.fault)
    anchored = {q.id: q for q in sorted(sound, key=lambda q: (q.anchor, q.answers))}
    chosen = _question(user, anchored, article) if anchored else None
    if article is None:
        notice("This article's text was not imported, so only its questions are shown.")
    else:
        _actions(user, dataset, article, chosen)
    if questions:
        where = "under the sentence" if article else "by the number of the sentence"
        aside(f"Each question stands {where} that answers it. {classified_by(classifier)}")
    # The first types take seconds, as the parser loads, and the text does not wait for them.
    problems, text = st.container(), st.empty()
    if not st.session_state.get("has-types"):
        text.html(_text(sentences, questions, [""] * len(questions), chosen))
    types: Sequence[str] = [""] * len(questions)
    with problems, guard():
        types = question_types([question.text for question in questions], classifier)
    st.session_state["has-types"] = bool(questions)
    text.html(_text(sentences, questions, types, chosen))


def _question(
    user: User, anchored: dict[str, AnchorQuestion], article: Article | None
) -> AnchorQuestion:
    sentences, diagram = article.sentences if article else (), st.container()
    titles = {
        key: f"{q.anchor} → {', '.join(map(str, q.answers)) or '?'} · {shorten(q.text, 110)}"
        for key, q in anchored.items()
    }
    with st.container(horizontal=True):
        chosen = anchored[pick("Question", "question", titles, label_visibility="collapsed")]
        keys = list(anchored)
        for label, key, step in (("Previous", "Left", -1), ("Next", "Right", 1)):
            target = keys[(keys.index(chosen.id) + step) % len(keys)]
            st.button(label, shortcut=key, on_click=go, kwargs={"question": target})
    if any(map(distance_of, anchored.values())):
        with diagram:
            figure = arc_figure(list(anchored.values()), sentences, chosen.id)
            name = f"arcs-{chosen.article}"
            show_figure(figure, "arcs", name, lambda key: go(question=key))
    if article:
        answers_view(user, article, chosen)
    return chosen


def _actions(
    user: User, dataset: Dataset | None, article: Article, chosen: AnchorQuestion | None
) -> None:
    with st.container(horizontal=True, gap="medium"):
        if chosen and chosen.answers:
            pair = (article.sentences[n - 1] for n in (chosen.anchor or 1, chosen.answers[0]))
            if st.button(
                "Open its matrix",
                icon=":material/grid_on:",
                type="tertiary",
                help="Runs the default model on the anchor and its answer, as a sentence pair.",
            ):
                open_typed(probe_typed(user, next(pair), next(pair), DEFAULT_MODELS[:1]))
        if dataset:
            split_button(user, dataset, article)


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
        known = (anchor, kind, question.meta.get(ASKER), fault, *check_notes(question))
        facts = " · ".join(str(fact) for fact in known if fact)
        line = (
            tag("mark" if question == chosen else "span", question.text) + " " + tag("small", facts)
        )
        if not sentences and (marked := question.meta.get(MARKED_SENTENCE)):
            quoted = re.sub("&lt; ?(.*?) ?&gt;", r"<u>\1</u>", escape(str(marked)), count=1)
            line += f'<p class="disq-text disq-muted">Asked at: {quoted}</p>'
        for answer in question.answers if question.answers and not question.fault else (0,):
            under[answer].append(f"<li>{line}</li>")
    rows = []
    for number in sorted({*range(1, len(sentences) + 1), *under}, key=lambda n: (n == 0, n)):
        if number == 0:
            text = "With no answer, or faulty"
        else:
            text = sentences[number - 1] if number <= len(sentences) else ""
        listed = f"<ul>{''.join(under[number])}</ul>" if number in under else ""
        side = tag("span", str(number or ""), "disq-side")
        rows.append(f"<div>{side}<div>{escape(text)}{listed}</div></div>")
    return f'<div class="disq-article">{"".join(rows)}</div>'
