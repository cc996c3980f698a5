"""One question's sentences: the gold, the raters' picks and each model's ranking, side by side."""

from collections.abc import Mapping, Sequence
from html import escape

import streamlit as st

from disq_core.corpus.article import AnchorQuestion, Article, gold_answers
from disq_core.dcqa.finder.evaluation import answer_of
from disq_core.dcqa.finder.task import Prediction, highlighted, question_key
from disq_core.dcqa.material import FULL, MODEL
from disq_workflows.access import User
from disq_workflows.runs.finders import finder_names, predictions_on
from disq_workflows.studies.questions import raters_answers
from pages.components.text import aside, tag

RANKS = ("1st", "2nd", "3rd")
NO_ANSWER = 0

Column = Mapping[int, str]
"""The HTML of a column's cells, by sentence."""


def answers_view(user: User, article: Article, question: AnchorQuestion) -> None:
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
