"""The gold of the chosen cell, and the owner's keys to set it."""

from functools import partial
from itertools import product

import streamlit as st

from disq_core.corpus.cells import OWNER, CellPlace
from disq_core.errors import DisqError
from disq_core.probes.answers import ProbedPair
from disq_core.probes.matrix import Place, place_name
from disq_core.probes.relations import LINKING, NONE, RELATIONS
from disq_workflows.access import User
from disq_workflows.records import Run
from disq_workflows.runs.gold import set_gold, undo_gold
from pages.components.choice import switch
from pages.components.session import attempt, go
from pages.components.text import aside, notice

# Streamlit keeps C and R for itself.
_KEYS = {NONE: "0"} | dict(zip(LINKING, "123456789QWETYI", strict=True))


def gold_control(user: User, run: Run, probed: ProbedPair, shown: Place) -> None:
    """`shown` is the chosen cell, in either panel."""
    places = _places(probed)
    place = places.get(place_name(shown))
    if user.is_owner and switch("Set gold", "gold"):
        _keys(user, run, probed, places, place)
    for cell in probed.gold.get(place, ()) if place else ():
        notice(f"Gold: {cell.text}, from {cell.origin}.")


def _keys(
    user: User, run: Run, probed: ProbedPair, places: dict[str, CellPlace], place: CellPlace | None
) -> None:
    def chosen() -> CellPlace | None:
        """By the address, which a key that was pressed just before may have changed."""
        if st.query_params.get("pair") != probed.pair.id:
            raise DisqError("The page had moved on to another pair, so nothing was set.")
        return places.get(st.query_params.get("cell", ""), place)

    def mark(relation: str | None) -> None:
        if now := chosen():
            set_gold(user, run, probed, now, relation)

    def step(by: int) -> None:
        cells = list(dict.fromkeys(places.values()))
        at = cells.index(now) + by if (now := chosen()) else 0
        go(cell=place_name(cells[at % len(cells)]))

    if place:
        first, second = (probed.event(name).text for name in place)
        aside(f"For “{first}”, what is “{second}”?")
    else:
        aside("This answer overlaps no event. Gold is set on a cell between two events.")
    with st.container(horizontal=True, gap="xxsmall", key="gold-keys"):
        for relation, key in _KEYS.items():
            meaning = "No relation" if relation == NONE else RELATIONS[relation].meaning
            press = partial(attempt, mark, relation)
            st.button(relation, help=meaning, shortcut=key, on_click=press, disabled=not place)
    mine = [cell for cell in probed.gold.get(place, ()) if cell.source == OWNER] if place else []
    with st.container(horizontal=True, gap="xxsmall", key="gold-steps"):
        st.button("Previous cell", shortcut="Up", on_click=attempt, args=(step, -1))
        st.button("Next cell", shortcut="Down", on_click=attempt, args=(step, 1))
        st.button(
            "Clear", shortcut="Delete", on_click=attempt, args=(mark, None), disabled=not mine
        )
        st.button(
            "Undo",
            help="Takes back your last mark on this pair.",
            shortcut="U",
            on_click=attempt,
            args=(undo_gold, user, run, probed.pair),
            disabled=all(mark["source"] != OWNER for mark in probed.pair.marks),
        )


def _places(probed: ProbedPair) -> dict[str, CellPlace]:
    """By its name in either panel, each cell from sentence 1 to sentence 2."""
    sides = ([event.id for event in probed.events if event.side == side] for side in (1, 2))
    cells = [(first, second) for first, second in product(*sides)]
    return {place_name(ends): cell for cell in cells for ends in (cell, cell[::-1])}
