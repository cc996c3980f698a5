"""Navigation and sign-in."""

import time
from collections.abc import Iterable

import streamlit as st
from starlette.middleware import Middleware

from disq_workflows.access import User
from disq_workflows.studies.setup import list_studies
from pages.components.server.lifecycle import lifespan
from pages.components.server.media import PLOTLY_ROUTE, makers_only
from pages.components.server.sign_in import ROUTES, study_page
from pages.components.session import OPEN_DIALOG, current_user, guard, show_failure, visiting
from pages.components.study.task_route import TASK_ROUTE
from pages.components.text import apply_style

OWNER_PAGES = {
    "matrices": "Browse matrices",
    "compare": "Compare models",
    "articles": "Map a text",
    "data": "Data and runs",
    "label": "Label the models' answers",
    "anchor_questions": "Write and answer anchor questions",
    "agreement": "Agreement in a file from elsewhere",
}
WITH_RATERS = ("label", "anchor_questions", "agreement")
_FETCH_SECONDS = 0.15


def menu(names: Iterable[str]) -> dict[str, list[st.Page]]:
    """By what a person came to do. Pages under the empty title stand in the bar itself."""
    groups: dict[str, list[st.Page]] = {}
    for name in dict.fromkeys(names):
        page = st.Page(f"pages/{name}.py", title=OWNER_PAGES[name])
        groups.setdefault("Work with raters" if name in WITH_RATERS else "", []).append(page)
    return groups


def coauthor_pages(user: User) -> list[str]:
    return ["matrices", "compare", *map(study_page, list_studies(user))]


def show_page() -> None:
    st.set_page_config(page_title="DISQ Studio", page_icon=":material/grid_on:", layout="wide")
    apply_style()
    # A run of the whole page closes any dialog.
    st.session_state.pop(OPEN_DIALOG, None)
    with guard():
        user = current_user()
        if user and (user.is_owner or user.is_coauthor):
            names = OWNER_PAGES if user.is_owner else coauthor_pages(user)
            if user.is_coauthor:
                visiting("You are a co-author here: you can read and download, and change nothing.")
            st.navigation(menu(names), position="top").run()
            return
        # Whatever page the URL names, anyone else gets their own one.
        script = "pages/tasks.py" if user else "pages/signed_out.py"
        paths = ["home", *OWNER_PAGES]
        pages = [st.Page(script, title="DISQ Studio", url_path=path) for path in paths]
        st.navigation(pages, position="hidden").run()


def main() -> None:
    show_page()
    # The browser fetches the code of each kind of element when it first meets one, and then React
    # holds it back for 300 ms, unless something redraws the page. The end of this run does.
    if "has-run" not in st.session_state:
        st.session_state["has-run"] = True
        time.sleep(_FETCH_SECONDS)


# With a callable as the entry point, Streamlit never runs a file of pages/ on its own.
app = st.App(
    main,
    routes=[*ROUTES, TASK_ROUTE, PLOTLY_ROUTE],
    middleware=[Middleware(makers_only)],
    lifespan=lifespan,
    on_script_error=show_failure,
)
