"""One article: the arcs of its questions, everyone's answers to one of them, and its text."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from disq_core.corpus.article import (
    MARKED_SENTENCE,
    AnchorQuestion,
    Article,
    distance_of,
    gold_answers,
)
from disq_core.dcqa.charts import arc_figure
from disq_core.dcqa.checks import check_notes
from disq_core.dcqa.finder.evaluation import answer_of
from disq_core.dcqa.finder.task import Prediction, highlighted, question_key
from disq_core.dcqa.material import ASKER, FULL, MODEL
from disq_core.dcqa.question_types import classified_by, question_types
from disq_core.models.loading import DEFAULT_MODELS
from disq_workflows.access import User
from disq_workflows.records import Dataset
from disq_workflows.runs.finders import finder_names, predictions_on
from disq_workflows.runs.own_pairs import probe_typed
from disq_workflows.studies.questions import raters_answers
from pages.components.articles.split_dialog import split_button
from pages.components.choice import pick
from pages.components.downloads import show_figure
from pages.components.matrices.own_pair import open_typed
from pages.components.session import go, guard
from pages.components.text import aside, notice, shorten, tag

RANKS = ("1st", "2nd", "3rd")
NO_ANSWER = 0

Column = Mapping[int, str]
"""The HTML of a column's cells, by sentence."""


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
        _answers(user, article, chosen)
    return chosen


def _actions(
    user: User, dataset: Dataset | None, article: Article, chosen: AnchorQuestion | None
) -> None:
    with st.container(horizontal=True, gap="medium"):
        if chosen and chosen.answers:
            anchor = article.sentences[(chosen.anchor or 1) - 1]
            answer = article.sentences[chosen.answers[0] - 1]
            if st.button(
                "Open its matrix",
                icon=":material/grid_on:",
                type="tertiary",
                help="Runs the default model on the anchor and its answer, as a sentence pair.",
            ):
                open_typed(probe_typed(user, anchor, answer, DEFAULT_MODELS[:1]))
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


def _answers(user: User, article: Article, question: AnchorQuestion) -> None:
    """The gold, the raters' picks and each model's ranking, side by side."""
    key = question_key(article.sentences, question.anchor, question.text)
    columns: dict[str, Column] = {}
    if (gold := gold_answers(question)) is not None:
        title = "Written for" if MODEL in question.meta else "Gold"
        columns[title] = dict.fromkeys(gold or (NO_ANSWER,), "<b>✓</b>")
    answered = raters_answers(user, article, question)
    if answered.picks:
        columns["Raters"] = _raters(list(answered.picks.values()))
    if answered.decided is not None:
        columns["Adjudicated"] = dict.fromkeys(answered.decided or (NO_ANSWER,), "<b>✓</b>")
    predicted = [
        (r, p[key]) for r, p in predictions_on(user, [key]) if r.settings["condition"] == FULL
    ]
    replies = []
    for name, (run, prediction) in zip(
        finder_names([r for r, _ in predicted]), predicted, strict=True
    ):
        columns[f"{name} "] = _model(prediction, run.provenance.threshold)
        if prediction.failed:
            replies.append(f"{name} named no sentence after the anchor: {prediction.reply}")
    st.html(_table(article, question, columns))
    for reply in replies:
        aside(reply)


def _raters(picks: Sequence[Sequence[int]]) -> Column:
    chosen = [number for picked in picks for number in picked or (NO_ANSWER,)]
    return {number: f"{chosen.count(number)} of {len(picks)}" for number in chosen}


def _model(prediction: Prediction, threshold: float | None) -> Column:
    cells = {
        number: tag("b" if rank == RANKS[0] else "span", rank)
        + ("" if share is None else f" <small>{share:.0%}</small>")
        for rank, (number, share) in zip(RANKS, prediction.ranked, strict=False)
    }
    abstains = answer_of(prediction, threshold) is None and not prediction.failed
    return cells | ({NO_ANSWER: "<b>✓</b>"} if abstains else {})


def _table(article: Article, question: AnchorQuestion, columns: Mapping[str, Column]) -> str:
    anchor = question.anchor or 1
    text = article.sentences[anchor - 1]
    start, end = highlighted(question, text) or (0, 0)
    span = tag("mark", text[start:end]) if end else ""
    rows = [
        f'<tr class="anchor"><td>{anchor}</td><td>{escape(text[:start])}{span}{escape(text[end:])}'
        f" <small>anchor</small>{tag('p', question.text)}</td>"
        f"{''.join(tag('th', title) for title in columns)}</tr>"
    ]
    for number in sorted(
        {n for column in columns.values() for n in column}, key=lambda n: (not n, n)
    ):
        text = escape(article.sentences[number - 1]) if number else "<i>No answer</i>"
        cells = "".join(f"<td>{column.get(number, '')}</td>" for column in columns.values())
        rows.append(f"<tr><td>{number or ''}</td><td>{text}</td>{cells}</tr>")
    return f'<div class="disq-answers"><table>{"".join(rows)}</table></div>'
