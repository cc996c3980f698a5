"""Settling the items on which raters differ."""

from dataclasses import replace
from typing import Any

import streamlit as st

from disq_workflows.access import User
from disq_workflows.records import Study
from disq_workflows.studies import adjudication
from pages.components.choice import pick
from pages.components.session import go, guard
from pages.components.study.form import Event, judging_form
from pages.components.text import aside, notice, shorten

_LISTED = 500


def adjudicate_view(user: User, study: Study) -> None:
    disputes = {dispute.item_id: dispute for dispute in adjudication.disagreements(user, study)}
    if not disputes:
        notice("So far, no two raters differ on an item. Where they do, you decide here.")
        return
    with st.container(horizontal_alignment="center"), st.container(width=960):
        _settle(user, study, disputes, [])
        aside(
            "Your decision becomes the item's final answer. The raters' responses stay as they "
            "are, and agreement is measured on those alone."
        )


@st.fragment
def _settle(
    user: User, study: Study, disputes: dict[int, adjudication.Disagreement], decided: list[int]
) -> None:
    """`disputes` and `decided` outlive the fragment's reruns, so a key press reads one item."""
    kind = study.contract

    def handle(event: Event) -> None:
        if event["action"] == "draft":
            return
        item_id, value = event["ticket"][0], event.get("value")
        try:
            value = adjudication.adjudicate(user, study, item_id, value, disputes[item_id])
        except adjudication.DecidedMeanwhileError as error:
            disputes[item_id] = replace(disputes[item_id], decision=error.decision)
            go(item=item_id)
            raise
        disputes[item_id] = replace(disputes[item_id], decision=value)
        if value is None:
            go(item=item_id)
            decided[:] = [other for other in decided if other != item_id]
        else:
            later = (n for n, dispute in disputes.items() if n > item_id and not dispute.decision)
            go(item=next(later, None))
            decided.append(item_id)

    waiting = [item_id for item_id, dispute in disputes.items() if not dispute.decision]
    titles: dict[int | None, str] = {} if waiting else {None: "Look at a decided item…"}
    listed = {*waiting[:_LISTED], *list(disputes)[:_LISTED], *decided[-_LISTED:]}
    for number, (item_id, dispute) in enumerate(disputes.items(), 1):
        if item_id in listed or str(item_id) == st.query_params.get("item"):
            decision = dispute.decision
            state = f" (decided: {kind.responses.worded(decision)})" if decision else ""
            titles[item_id] = f"{number}. “{shorten(dispute.question, 50)}” — {dispute.gist}{state}"
    chosen = pick(
        "Item", "item", titles, default=next(iter(waiting), None), label_visibility="collapsed"
    )
    last = chosen if chosen and disputes[chosen].decision else next(reversed(decided), None)
    data: dict[str, Any] = {
        "kind": study.kind,
        "ticket": None,
        "undo": [last, 0] if last else None,
        "notices": [],
        "status": f"{len(disputes) - len(waiting):,} of {len(disputes):,} decided",
        "fraction": 1 - len(waiting) / len(disputes),
    }
    with guard():
        if chosen is None:
            data["panel"] = {"title": "All decided", "text": "The report uses these decisions."}
        else:
            dispute = disputes[chosen]
            data |= {
                "ticket": [chosen, dispute.decision and kind.responses.describe(dispute.decision)],
                "shown": adjudication.shown_item(user, study, chosen),
                "draft": dispute.decision,
                "opinions": dispute.opinions,
            }
        judging_form(f"adjudicate-{study.id}", data, handle)
