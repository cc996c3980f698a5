"""A study's figures, and every way to take them away."""

from functools import partial

import streamlit as st

from disq_core.report.charts import ranking_chart
from disq_core.report.table import Share, Table, with_values
from disq_core.studies.registry import KINDS
from disq_core.studies.report_files import report_html, report_latex, report_zip
from disq_workflows.access import SIGN_IN_DAYS, User, coauthor_path, revoke_coauthors
from disq_workflows.records import Study
from disq_workflows.studies.exports import unsettled_note
from disq_workflows.studies.reports import study_report
from disq_workflows.studies.setup import open_follow_up
from pages.components.choice import link_to
from pages.components.downloads import download, export_buttons, show_figure
from pages.components.session import announce, attempt, go, whole_link
from pages.components.text import aside, findings, notice, paragraph, show_tables

_DRAWN_ROWS = 20


def report_view(user: User, study: Study) -> None:
    with st.spinner("Working out the figures…"):
        report = study_report(user, study)
    if report.responses:
        findings(*report.lead)
        if user.is_owner and study.contract.responses.parse:
            aside("Where raters differ, you can decide under Disagreements.")
        main_figures(report.findings.main, study.name)
    else:
        notice("There are no responses yet. Invite people under Raters, or begin under Rate.")
    if study.contract.asks and report.responses and user.is_owner:
        _next_steps(user, study)
    with st.container(horizontal=True):
        download("Report as HTML", study.name, ".html", partial(report_html, report), primary=True)
        download("LaTeX", study.name, ".tex", partial(report_latex, report))
        download("All, with CSV tables", study.name, ".zip", partial(report_zip, report))
        export_buttons(user, "report", study, study.name)
    if report.responses:
        if note := unsettled_note(user, study):
            aside(note)
        with st.expander("Every table"):
            show_tables(*map(with_values, report.findings.tables))
    with st.expander("Methods, as a paragraph for a paper"):
        paragraph(report.methods)
    if user.is_owner:
        _share(user, study)


def main_figures(table: Table, name: str) -> None:
    """The table, beside a picture of its first column of shares."""
    left, right = st.columns([3, 2], gap="large")
    with left:
        show_tables(with_values(table))
    for place, title in enumerate(table.columns):
        cells = {str(row[0]): row[place] for row in table.rows[:_DRAWN_ROWS]}
        shares = {
            row: cell.estimate
            for row, cell in cells.items()
            if isinstance(cell, Share) and cell.estimate.value is not None
        }
        if shares:
            with right:
                show_figure(ranking_chart(shares, title, yardsticks={}, share=True), "main", name)
            return


def _next_steps(user: User, study: Study) -> None:
    def feed(kind: str) -> None:
        new, word = open_follow_up(user, study, kind)
        announce(word)
        go(study=new.id, view="raters")

    meaning = (
        "Opens a study on the questions so far, two raters each. For other settings, use New study."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        for kind in (kind for kind in KINDS.values() if kind.introduction.next_step):
            st.button(
                kind.introduction.next_step, help=meaning, on_click=attempt, args=(feed, kind.name)
            )
        link_to("articles", "Read the questions", source=f"study-{study.id}")


def _share(user: User, study: Study) -> None:
    key = f"co-author-{study.id}"
    with st.expander("A link for a co-author"):
        st.caption(
            f"For {SIGN_IN_DAYS} days it opens this study's report, with raters under pseudonyms, "
            "and the runs that the study drew from. They can change nothing, and start no job."
        )
        with st.container(horizontal=True):
            if st.button("Make a co-author's link"):
                st.session_state[key] = whole_link(user, coauthor_path(user, study.id))
            if st.button("Revoke this study's co-author links"):
                st.session_state.pop(key, None)
                revoke_coauthors(user, study_id=study.id)
                notice("They no longer work.", "success")
        if url := st.session_state.get(key):
            st.code(url, language=None, wrap_lines=True)
