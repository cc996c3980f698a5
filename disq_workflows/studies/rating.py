"""What a rater does. Each call is one transaction, and returns what they see next."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from db import people, studies
from db.rating import assignments, slots
from db.rating.assignments import DONE
from db.studies import ATTENTION, MAIN, QUALIFICATION, REVIEW
from disq_core.errors import DisqError
from disq_core.studies.items import Value
from disq_workflows.access import User
from disq_workflows.studies.screens import RaterState, Screen, Ticket, locked_state

MAX_DRAFT = 20_000


@dataclass(frozen=True, kw_only=True)
class Invitation:
    """All that a rater may know of a study."""

    id: int
    person_id: int
    name: str
    instructions: str
    examples: list[dict[str, Any]]
    finished: bool


def my_studies(user: User) -> list[Invitation]:
    with user.read(raters_too=True) as connection:
        return [
            Invitation(
                id=study.id,
                person_id=user.id,
                name=study.name,
                instructions=study.settings.instructions,
                examples=study.examples,
                finished=study.state != studies.OPEN or enrolment.finished_at is not None,
            )
            for study in studies.visible(connection, user.id)
            if (enrolment := studies.enrolment(connection, study.id, user.id))
        ]


def current_screen(user: User, study_id: int) -> Screen:
    """The first browser to get this far has the worker id from then on."""
    with _rater_state(user, study_id) as state:
        if user.platform and user.link_id:
            people.keep_only_link(state.connection, user.id, user.link_id)
        return state.screen()


def give_consent(user: User, study_id: int) -> Screen:
    with _rater_state(user, study_id) as state:
        state.change(consented_at=state.enrolment.consented_at or time.time())
        return state.screen()


def respond(user: User, study_id: int, ticket: Ticket, value: Value) -> Screen:
    """Sending twice stores once. Work sent after its lease has expired is kept."""
    with _rater_state(user, study_id) as state:
        connection, kind = state.connection, state.study.contract
        assignment = state.assignment(ticket)
        item, shown = state.presented(assignment)
        reviewing = kind.task.review if assignment.role == REVIEW else None
        value = reviewing.check(value) if reviewing else kind.task.check(shown, value)
        if assignment.condition:
            value = {**value, "condition": assignment.condition}
        if assignment.state == DONE or assignment.revision != ticket.revision:
            if assignments.standing_value(connection, assignment) == value:
                return state.screen()
            notice = (
                "You had already answered that item, perhaps in another tab; that answer stands."
            )
            return replace(state.screen(), notice=notice)
        if not state.working or assignment.locked:
            return replace(state.screen(), notice="Your last answer came too late to be saved.")
        checked = assignment.role in (QUALIFICATION, ATTENTION) and item.gold is not None
        passed = kind.responses.passes(value, item.gold or {}) if checked else None
        assignments.add_revision(connection, assignment, value, passed=passed, draft=None)
        if assignment.role == MAIN:
            slots.fill(connection, assignment, displace=not kind.task.in_order)
        return state.screen()


def undo(user: User, study_id: int, ticket: Ticket) -> Screen:
    """Withdraws a response with a new revision, and brings its item back."""
    with _rater_state(user, study_id) as state:
        connection, assignment = state.connection, state.assignment(ticket)
        if assignment.revision == ticket.revision and state.can_undo(assignment):
            for other in state.open_assignments():
                assignments.change(connection, other.id, shown_at=None)
            before = assignments.standing_value(connection, assignment)
            assignments.add_revision(connection, assignment, None, passed=None, draft=before)
        return state.screen()


def lock_answers(user: User, study_id: int) -> Screen:
    """Ends the blind work on an article, so that its gold answers can be shown."""
    with _rater_state(user, study_id) as state:
        connection, review = state.connection, state.study.contract.task.review
        if review and state.screen().stage == "lock":
            groups = assignments.unlocked_groups(connection, study_id, user.id)
            for done in assignments.lock_groups(connection, study_id, user.id, groups):
                item, _ = studies.read_item(connection, done.item_id)
                if review.needed(item, assignments.standing_value(connection, done) or {}):
                    assignments.give(connection, study_id, done.item_id, user.id, REVIEW)
        return state.screen()


def save_draft(user: User, study_id: int, ticket: Ticket, draft: Value) -> Screen:
    if len(json.dumps(draft)) > MAX_DRAFT:
        raise DisqError("This draft is too long to keep. Shorten it.")
    with _rater_state(user, study_id) as state:
        assignment = state.assignment(ticket)
        if assignment.state != DONE and assignment.revision == ticket.revision:
            assignments.change(state.connection, assignment.id, draft=draft)
        return state.screen()


def step_away(user: User, study_id: int) -> None:
    """Hands back what the user holds without waiting for the lease. Drafts stay."""
    with _rater_state(user, study_id) as state:
        slots.release(state.connection, study_id, user.id, filled=False)


@contextmanager
def _rater_state(user: User, study_id: int) -> Iterator[RaterState]:
    with user.write(raters_too=True) as connection:
        yield locked_state(connection, study_id, user.id)
