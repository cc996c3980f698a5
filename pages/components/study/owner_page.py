"""The page for the studies on articles, or for all others."""

from functools import partial

import streamlit as st

from disq_core.studies.registry import KINDS
from disq_workflows.access import User
from disq_workflows.records import OPEN, Study
from disq_workflows.studies.raters import rate_as_owner, study_progress
from disq_workflows.studies.rating import my_studies, step_away
from disq_workflows.studies.setup import delete_study, list_studies, set_open
from disq_workflows.studies.to_gold import gives_gold, mark_model
from pages.components.choice import pick, view_switch
from pages.components.session import attempt, confirm, go, show_outcome
from pages.components.study.adjudicate import adjudicate_view
from pages.components.study.form import rate
from pages.components.study.items import items_view
from pages.components.study.judge import judge_view
from pages.components.study.raters import raters_view
from pages.components.study.report import report_view
from pages.components.study.setup import setup_view
from pages.components.study.to_gold import gold_view
from pages.components.text import notice


def owner_page(user: User, *, on_articles: bool) -> None:
    kinds = [name for name, kind in KINDS.items() if ("dataset" in kind.sources) == on_articles]
    studies = {study.id: study for study in list_studies(user) if study.kind in kinds}
    view = study = None
    if studies:
        options: dict[int | str, str] = {
            n: s.name + ("" if s.state == OPEN else " (closed)") for n, s in studies.items()
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            options |= {"new": "A new study"} if user.is_owner else {}
            resets = ["clone", "unjudged", "source", "item", "rater", "label", "model", "show"]
            chosen = pick(
                "Study", "study", options, resets=resets, what="study", label_visibility="collapsed"
            )
            study = studies.get(chosen)
            if study:
                view = view_switch(_views(user, study))
            if study and user.is_owner:
                _menu(user, study)
    # The owner's own claim must not keep an item from the raters.
    held = st.session_state.pop("rating-in", None)
    if held is not None and (study is None or view != "Rate" or held != study.id):
        step_away(user, held)
    show_outcome()
    if study and view:
        go(study=study.id)
        _VIEWS[view](user, study)
    elif not user.is_owner:
        notice("There is no such study yet.")
    else:
        clone = {str(n): s for n, s in studies.items()}.get(st.query_params.get("clone", ""))
        if not clone and "clone" in st.query_params:
            notice("The study to clone is not there, so this is a new one.", "warning")
        kind = clone.kind if clone else kinds[0]
        if len(kinds) > 1 and not clone:
            kind = view_switch([kind.capitalize() for kind in kinds], param="kind").lower()
        setup_view(user, KINDS[kind], clone)


def _views(user: User, study: Study) -> list[str]:
    kind = study.contract
    lacking = [] if kind.responses.parse else ["Disagreements"]
    if kind.judging is None:
        lacking += ["Model judge", "Items"]
    if not gives_gold(study):
        lacking.append("Gold")
    return [
        view for view in (_VIEWS if user.is_owner else ("Report", "Items")) if view not in lacking
    ]


def _menu(user: User, study: Study) -> None:
    st.button(
        "New study", icon=":material/add:", on_click=go, kwargs={"study": "new", "clone": None}
    )
    with st.popover("More"):
        meaning = "The same study again, to edit, without this one's items. For after a pilot."
        clone = {"study": "new", "clone": study.id, "source": None}
        st.button("Clone", help=meaning, on_click=go, kwargs=clone, width="stretch")
        is_open = study.state == OPEN
        label = "Close the study" if is_open else "Reopen the study"
        st.button(
            label, on_click=attempt, args=(set_open, user, study, not is_open), width="stretch"
        )
        if st.button("Delete", help="Only while it has no responses.", width="stretch"):
            st.session_state.pop("rating-in", None)
            confirm(f"Delete {study.name}?", "Delete it", partial(_delete, user, study), "Deleted.")


def _delete(user: User, study: Study) -> None:
    delete_study(user, study)
    go(study=None)


def _start_rating(user: User, study: Study, is_model: bool) -> None:
    rate_as_owner(user, study)
    for rater in study_progress(user, study).raters:
        if is_model and rater.enrolment.person_id == user.id:
            mark_model(user, rater)


def _rate_view(user: User, study: Study) -> None:
    enrolled = next(
        (invitation for invitation in my_studies(user) if invitation.id == study.id), None
    )
    with st.container(horizontal_alignment="center"), st.container(width=820):
        if enrolled is None:
            st.markdown(
                "You can be one of the raters. Your responses count like anyone's, and you see "
                "nothing of the models or of the others while you rate."
            )
            # The mark is on the person, so it would also relabel what they rated elsewhere.
            is_model = not my_studies(user) and st.checkbox(
                "A model rates in my place, here and in later studies, and reports must say so"
            )
            start = (_start_rating, user, study, is_model)
            st.button("Start rating", type="primary", on_click=attempt, args=start)
        else:
            st.session_state["rating-in"] = study.id
            rate(enrolled)


_VIEWS = {
    "Raters": raters_view,
    "Rate": _rate_view,
    "Disagreements": adjudicate_view,
    "Model judge": judge_view,
    "Items": items_view,
    "Report": report_view,
    "Gold": gold_view,
}
