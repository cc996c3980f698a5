"""Inviting raters, watching their progress, and acting on one of them."""

import time
from collections.abc import Callable
from functools import partial

import streamlit as st

from disq_core.errors import DisqError
from disq_core.report.agreement import agreement_finding, confusion_table, reliability_table
from disq_core.report.table import Cell, Table, with_values
from disq_core.statistics.agreement import Reliability
from disq_workflows.access import User
from disq_workflows.records import ACTIVE, ATTENTION, QUALIFICATION, Rater, Study
from disq_workflows.studies import crowd, raters, to_gold
from disq_workflows.studies.adjudication import qualification_round
from disq_workflows.studies.reports import rater_reliability, study_agreement
from pages.components.choice import pick
from pages.components.downloads import export_buttons
from pages.components.forms import Form
from pages.components.session import attempt, confirm, finish, guard, refresh, whole_link
from pages.components.text import aside, notice, paragraph, progress_bar, show_tables, tag

REFRESH_SECONDS = 5
SHOWN = 200
_NAMES = "Invite raters by name"
_ACTIONS: dict[str, tuple[Callable[[User, Rater], None], str]] = {
    "Let back in": (raters.admit, "They go on, and their responses count where an item has room."),
    "Pass": (raters.admit, "They go on to the study's own items."),
    "Screen out": (raters.screen_out, "They get the code for those screened out."),
    "Exclude": (
        raters.exclude,
        "Their rows stay but enter no figure, their items reopen, and "
        "their code is the one for those screened out.",
    ),
    "Mark as a model": (to_gold.mark_model, "Their labels are now called model-labelled."),
    "Mark as a person": (
        partial(to_gold.mark_model, is_model=False),
        "Reports count them as a person.",
    ),
    "Revoke links": (raters.revoke, "Their links stop working. Their responses still count."),
    "Release id": (raters.release, "The next browser to bring this worker id gets it."),
}


def raters_view(user: User, study: Study) -> None:
    left, right = st.columns([3, 2], gap="large")
    with right, guard():
        _invitations(user, study)
    with left:
        everyone = {rater.pseudonym: rater for rater in raters.study_progress(user, study).raters}
        _progress(user, study, len(everyone))
        if everyone:
            titles = {None: "Choose a rater to message, exclude or mark as a model"} | {
                key: f"{r.name} ({key})" for key, r in everyone.items()
            }
            if chosen := pick("Rater", "rater", titles, label_visibility="collapsed"):
                _manage(user, study, everyone[chosen])
            export_buttons(user, "raters", study, study.name)


def _invite(user: User, study: Study, typed: str, links: dict[str, str]) -> str:
    """Adds the links to those `links`. Returns the names that were refused, to be corrected."""
    if not (names := [name.strip() for name in typed.splitlines() if name.strip()]):
        raise DisqError("Type a name first. Only you see it; exports use a pseudonym.")
    for name in names:
        with guard():
            links[name] = whole_link(user, raters.invite(user, study, name)[1])
    return "\n".join(name for name in names if name not in links)


def _invitations(user: User, study: Study) -> None:
    links = st.session_state.setdefault(f"links-{study.id}", {})
    form, field = Form(f"invite-{study.id}"), st.container()
    if st.button("Make their links", type="primary"):
        with guard():
            form.put(_NAMES, _invite(user, study, form.entered.get(_NAMES, ""), links))
    form.field(field.text_area, _NAMES, "", placeholder="One name a line", height=80)
    for name, url in links.items():
        with st.container(gap=None):
            st.html(tag("b", name))
            st.code(url, language=None, wrap_lines=True)
    if links:
        aside("Copy the links now, as they are not shown again. Invite a name again for a new one.")
        if any(host in next(iter(links.values())) for host in ("//127.0.0.1", "//localhost")):
            aside("They work on this computer only. For remote raters, see docs/deployment.md.")
    with st.expander("Prolific or Mechanical Turk"):
        with st.container(horizontal=True):
            if st.button("Make a study link"):
                st.session_state[f"crowd-{study.id}"] = whole_link(
                    user, crowd.study_link(user, study)
                )
            if st.button("Revoke study links"):
                st.session_state.pop(f"crowd-{study.id}", None)
                crowd.revoke_study_links(user, study)
                notice("Nobody new can join. Those who have joined go on.", "success")
        if url := st.session_state.get(f"crowd-{study.id}"):
            st.caption("For Prolific")
            st.code(url + crowd.PROLIFIC_PARAMETER, language=None, wrap_lines=True)
            st.caption(
                "For MTurk or elsewhere: it reads `workerId` from the URL, or asks for an id"
            )
            st.code(url, language=None, wrap_lines=True)
        codes = study.settings
        paragraph(
            f"Completion code: {codes.completion_code}\nScreened out: {codes.screened_out_code}"
        )


@st.fragment(run_every=REFRESH_SECONDS)
def _progress(user: User, study: Study, known: int) -> None:
    with guard():
        progress = raters.study_progress(user, study)
        if len(progress.raters) != known:
            refresh()
        progress_bar(
            progress.filled / progress.needed,
            f"{progress.filled:,} of {progress.needed:,} responses, {progress.held:,} in progress",
        )
        if not progress.raters:
            notice("No raters yet. Invite some, or be one yourself under Rate.")
            return
        by_rater = _headline(user, study, progress.stamp)
        checks = [role for role in (QUALIFICATION, ATTENTION) if study.sizes[role]]
        scored = study.contract.responses.parse is not None
        rows: list[list[Cell]] = [
            [
                rater.name + (" (a model)" if rater.is_model else ""),
                rater.pseudonym,
                raters.standing(rater, study),
                rater.main.done,
                None if rater.mean_seconds is None else f"{rater.mean_seconds:.1f}",
                *(
                    f"{s.passed} of {s.done}" if scored else s.done
                    for s in (getattr(rater, role) for role in checks)
                ),
            ]
            for rater in progress.raters[-SHOWN:]
        ]
        columns = ["Rater", "Pseudonym", "Status", "Items", "Mean seconds an item"]
        columns += [f"{role.capitalize()}: {'right' if scored else 'done'}" for role in checks]
        more = f"The last {SHOWN} to join; the download has everyone." if known > SHOWN else ""
        if any(rater.obstacle == "barred" for rater in progress.raters):
            more += " Barred: what is left is their own work, or on articles that they have met."
        table = Table(title="Raters", columns=columns, rows=rows, note=more.strip())
        show_tables(with_values(table))
        if any(reliability.agreement.n for reliability in by_rater.values()):
            names = {rater.pseudonym: rater.name for rater in progress.raters}
            # The table above has their pace.
            show_tables(with_values(reliability_table(by_rater, names).only(range(4))))
            chosen = st.query_params.get("rater", "")
            if chosen in by_rater and by_rater[chosen].confusion:
                show_tables(confusion_table(names[chosen], by_rater[chosen]))


def _headline(user: User, study: Study, stamp: object) -> dict[str, Reliability]:
    """In a large study under way, it takes no more than a twentieth of the server's time."""
    key = f"headline-{study.id}"
    before, text, by_rater, rest_until = st.session_state.get(key, (None, "", {}, 0.0))
    if stamp != before and (began := time.monotonic()) >= rest_until:
        agreement, by_rater = study_agreement(user, study), rater_reliability(user, study)
        took = time.monotonic() - began
        text = agreement_finding(agreement, has_foils=bool(study.design.foils))
        rest_until = began + 20 * took if took > 0.5 else began
        st.session_state[key] = (stamp, text, by_rater, rest_until)
    paragraph(text)
    return dict(by_rater)


def _manage(user: User, study: Study, rater: Rater) -> None:
    def offer(label: str) -> None:
        action, meaning = _ACTIONS[label]
        done = {"done": f"{rater.name}: {meaning}"}
        st.button(label, help=meaning, on_click=attempt, args=(action, user, rater), kwargs=done)

    enrolment, kind = rater.enrolment, study.contract
    with st.container(horizontal=True):
        if enrolment.status != ACTIVE:
            offer("Let back in")
        elif not enrolment.qualified:
            offer("Pass")
            offer("Screen out")
        else:
            offer("Exclude")
        offer("Mark as a person" if rater.is_model else "Mark as a model")
        if enrolment.person_id != user.id:
            offer("Revoke links")
            if rater.platform:
                offer("Release id")
            if st.button("Erase", icon=":material/delete:"):
                question = f"Erase {rater.name} and all that they gave, in every study?"
                erase = partial(raters.erase, user, rater)
                confirm(question, "Erase them", erase, "The rater was erased.")
    form = Form(f"message-{study.id}-{rater.pseudonym}")
    message = form.field(st.text_input, "Message, shown above their task", enrolment.message)
    if st.button("Save message"):
        with guard():
            raters.leave_message(user, rater, message)
            form.clear()
            finish("The message is saved.")
    if trial := qualification_round(user, study, rater):
        rows: list[list[Cell]] = [
            [
                kind.task.summarise(item.shown),
                kind.responses.describe(value),
                kind.responses.describe(item.gold) if item.gold else None,
            ]
            for item, value in trial
        ]
        columns = ["Item", "Their response", "Gold"]
        show_tables(with_values(Table(title="Qualification round", columns=columns, rows=rows)))
