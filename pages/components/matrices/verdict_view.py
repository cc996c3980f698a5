"""A pair in a true/false run: the claims that it is scored on, and on demand its whole matrix."""

from collections.abc import Mapping

import streamlit as st

from db.workflows.access import User
from db.workflows.records import Run
from db.workflows.runs.browsing import probed_pair
from db.workflows.runs.own_pairs import matrix_run, request_matrix
from disq_core.probes.answers import ProbedPair
from disq_core.probes.true_false.questions import matrix_questions
from disq_core.probes.true_false.tables import verdict_tables
from disq_core.report.words import counted
from pages.components.matrices.matrix_view import show_matrix
from pages.components.matrices.navigation import run_status
from pages.components.matrices.pair_view import show_prompts
from pages.components.session import attempt
from pages.components.text import aside, notice, show_tables


def show_verdicts(probed: Mapping[str, ProbedPair]) -> None:
    first = next(iter(probed.values()))
    if first.answers:
        show_tables(*verdict_tables(probed))
    elif first.pair.sense:
        aside("The true/false probe does not test this sense, so the score leaves this pair out.")
    else:
        aside("This pair has no sense to be scored on, so the score leaves it out.")


def show_true_false(
    user: User, run: Run, position: int, probed: ProbedPair, threshold: float, relation: str | None
) -> None:
    job = matrix_run(user, run, position)
    whole = probed_pair(user, job, position) if job else None
    if job is None:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Fill the whole matrix",
                icon=":material/grid_on:",
                on_click=attempt,
                args=(request_matrix, user, run, position),
            )
            questions = counted(len(list(matrix_questions(probed.events))), "question")
            aside(f"Every event pair, relation and direction: {questions}, and their controls.")
    elif whole is None:
        run_status(user, job, refresh_when=lambda now: now.done > 0)
    elif whole.refusal:
        notice(whole.refusal, "warning")
    else:
        show_matrix(run, whole, threshold, relation)
    show_verdicts({run.short_model: probed})
    show_prompts(probed)
