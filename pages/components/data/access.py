"""The browsers that are signed in as the owner, and the co-authors' links."""

import time

import streamlit as st

from disq_workflows.access import User, coauthor_links, owner_browsers, revoke_link, sign_out_others
from disq_workflows.records import SignInLink
from disq_workflows.studies.setup import list_studies
from pages.components.session import attempt
from pages.components.text import aside, paragraph


def access_view(user: User) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Signed in as the owner", anchor=False)
        for link in owner_browsers(user):
            title = "This browser" if link.id == user.link_id else "Another browser"
            _row(user, link, title, "Sign out")
        st.button(
            "Sign out everywhere else",
            help="It also ends the owner's links that have not expired yet.",
            on_click=attempt,
            args=(sign_out_others, user),
            kwargs={"done": "Only this browser is signed in."},
        )
    with right:
        st.subheader("Co-authors' links", anchor=False)
        names = {study.id: study.name for study in list_studies(user)}
        for link in (links := coauthor_links(user)):
            opened = [f"Study {names[link.study_id]}"] if link.study_id else []
            opened += [f"Run {run_id}" for run_id in link.run_ids or ()]
            _row(user, link, ", ".join(opened) or "A deleted study", "Revoke")
        if not links:
            aside("None. Make one under a study's Report.")


def _row(user: User, link: SignInLink, title: str, verb: str) -> None:
    since = time.strftime("%d %b %Y, %H:%M %Z", time.localtime(link.created_at))
    until = time.strftime("%d %b %Y", time.localtime(link.expires_at))
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        paragraph(f"{title}\nSince {since}, until {until}")
        st.button(verb, key=f"end-{link.id}", on_click=attempt, args=(revoke_link, user, link.id))
