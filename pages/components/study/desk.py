"""The owner's page for one kind of study."""

import streamlit as st

from db.workflows.access import User
from db.workflows.raters import rate_as_owner
from db.workflows.rating import my_studies, step_away
from db.workflows.records import OPEN, Study
from db.workflows.studies import list_studies, set_open
from pages.components.choice import pick, view_switch
from pages.components.session import attempt, go, show_outcome
from pages.components.study.adjudicate import adjudicate_view
from pages.components.study.rate import rate
from pages.components.study.raters import raters_view
from pages.components.study.report import report_view
from pages.components.study.setup import setup_view


def study_desk(user: User, kind: str) -> None:
    studies = {study.id: study for study in list_studies(user) if study.kind == kind}
    view = study = None
    if studies:
        options: dict[int | str, str] = {
            n: s.name + ("" if s.state == OPEN else " (closed)") for n, s in studies.items()
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            options["new"] = "A new study"
            study = studies.get(
                pick(
                    "Study",
                    "study",
                    options,
                    resets=["clone", "item", "rater"],
                    label_visibility="collapsed",
                )
            )
            if study:
                view = view_switch(list(_VIEWS))
                _menu(user, study)
    # The owner's own claim must not keep an item from the raters.
    held = st.session_state.pop("rating-in", None)
    if held is not None and (study is None or view != "Rate" or held != study.id):
        step_away(user, held)
    show_outcome()
    if study and view:
        _VIEWS[view](user, study)
    else:
        clone = {str(n): s for n, s in studies.items()}.get(st.query_params.get("clone", ""))
        setup_view(user, kind, clone)


def _menu(user: User, study: Study) -> None:
    st.button(
        "New study", icon=":material/add:", on_click=go, kwargs={"study": "new", "clone": None}
    )
    st.button(
        "Clone",
        help="The same study again, to edit, without this one's items. For after a pilot.",
        on_click=go,
        kwargs={"study": "new", "clone": study.id},
    )
    is_open = study.state == OPEN
    st.button(
        "Close study" if is_open else "Reopen",
        on_click=attempt,
        args=(set_open, user, study, not is_open),
    )


def _rate_view(user: User, study: Study) -> None:
    own = next((mine for mine in my_studies(user) if mine.id == study.id), None)
    with st.container(horizontal_alignment="center"), st.container(width=820):
        if own is None:
            st.markdown(
                "You can be one of the raters. Your responses count like anyone's, and you see "
                "nothing of the models or of the others while you rate."
            )
            st.button(
                "Start rating", type="primary", on_click=attempt, args=(rate_as_owner, user, study)
            )
        else:
            st.session_state["rating-in"] = study.id
            rate(user, own)


_VIEWS = {
    "Raters": raters_view,
    "Rate": _rate_view,
    "Adjudicate": adjudicate_view,
    "Report": report_view,
}
