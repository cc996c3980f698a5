"""Starring a pair or a link, and the list of those that are starred."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from disq_core.drawing.readings import reading_html
from disq_core.report.table import counted
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.starring import star, starred_examples, unstar
from pages.components.choice import one_page
from pages.components.downloads import export_buttons
from pages.components.matrices.filters import open_pairs
from pages.components.matrices.pair_view import show_sentences
from pages.components.session import attempt, confirm
from pages.components.text import aside, notice, shorten

_MOST_SHOWN = 50


def star_control(
    user: User, run: Run, position: int, stars: Mapping[str, str], link: str = ""
) -> None:
    """For a link by its name, or for the pair. Once it is starred, a note can be typed."""
    if not user.is_owner:
        if link in stars:
            aside(f"★ {stars[link]}")
        return
    what, whose = "link" if link else "pair", (user, run, position, link)
    key = f"{run.id}-{position}-{link}"
    if link not in stars:
        how: dict[str, Any] = {"icon": ":material/star:", "type": "tertiary", "key": f"star-{key}"}
        st.button(f"Star this {what}", on_click=attempt, args=(star, *whose), **how)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        remove = partial(unstar, *whose)
        if st.button(f"★ Unstar this {what}", type="tertiary", key=f"unstar-{key}"):
            if stars[link]:
                confirm(
                    f"Remove the star, and its note “{shorten(stars[link], 200)}”?",
                    "Remove it",
                    remove,
                    "",
                )
            else:
                attempt(remove)
                st.rerun()
        # Under the stored note's own key, so that a note from another tab replaces what is here.
        field = f"note-{key}-{hash(stars[link])}"
        st.text_input(
            f"Note on this {what}",
            stars[link],
            placeholder="A note, saved on Enter",
            label_visibility="collapsed",
            key=field,
            on_change=lambda: attempt(star, *whose, st.session_state[field]),
        )


def show_starred(user: User, run: Run) -> None:
    if not (examples := starred_examples(user, run)):
        notice("Nothing in this run is starred yet. Under Pairs, star a pair or one of its links.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        export_buttons(user, "starred", run, f"{run.short_model}-run-{run.id}")
        aside(f"{counted(len(examples), 'pair')}, each with its matrix at the threshold 0.5.")
    for position, example in one_page(list(examples.items()), _MOST_SHOWN):
        with st.container(border=True):
            show_sentences(example.probed)
            if example.reading:
                st.html(reading_html(example.reading, run.short_model))
            for link in example.notes:
                if link:
                    aside(link)
                star_control(user, run, position, example.notes, link)
            opened = {"pair": example.probed.pair.id}
            st.button("Open its matrix", key=f"open-{position}", on_click=open_pairs, kwargs=opened)
