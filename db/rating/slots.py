"""Exactly k raters an item: each of its k slots is free, held on a lease, or filled.

Every function here expects the study to be locked. A response with no slot is extra.
"""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, and_, bindparam, exists, func, select, update

from db.rating import assignments as assignment_store
from db.rating.assignments import DONE, LAPSED, OPEN, Assignment
from db.schema import assignments, enrolments, slots
from db.statements import change_rows
from db.studies import ACTIVE, MAIN, Study

_EXPIRED = select(slots).where(
    slots.c.study_id == bindparam("study"), slots.c.lease_until < bindparam("now")
)


def _lease(study: Study) -> float:
    return time.time() + 60 * study.settings.lease_minutes


def expire(connection: Connection, study_id: int) -> None:
    _free(connection, connection.execute(_EXPIRED, {"study": study_id, "now": time.time()}).all())


def seat(
    connection: Connection, study: Study, slot_id: int, assignment_id: int, *, done: bool
) -> None:
    lease = None if done else _lease(study)
    change_rows(connection, slots, {"id": slot_id}, assignment_id=assignment_id, lease_until=lease)


def unseat(connection: Connection, slot_ids: list[int]) -> None:
    """Makes room at once for another rater; the responses in these slots become extra."""
    connection.execute(update(slots).where(slots.c.id.in_(slot_ids)).values(assignment_id=None))


def renew(connection: Connection, study: Study, person_id: int) -> None:
    held = select(assignments.c.id).filter_by(study_id=study.id, person_id=person_id, state=OPEN)
    query = update(slots).where(slots.c.assignment_id.in_(held))
    connection.execute(query.values(lease_until=_lease(study)))


def fill(connection: Connection, assignment: Assignment, *, displace: bool) -> None:
    """Its own slot, else a free one, else with `displace` one that another only holds."""
    if change_rows(connection, slots, {"assignment_id": assignment.id}, lease_until=None):
        return
    unfilled = slots.c.assignment_id.is_(None) | slots.c.lease_until.is_not(None)
    query = select(slots).where(slots.c.item_id == assignment.item_id, unfilled)
    slot = connection.execute(query.order_by(slots.c.lease_until.nulls_first())).first()
    if slot is None or (slot.assignment_id is not None and not displace):
        return
    change_rows(connection, slots, {"id": slot.id}, assignment_id=assignment.id, lease_until=None)
    if slot.assignment_id is not None:
        assignment_store.change(connection, slot.assignment_id, state=LAPSED)


def release(connection: Connection, study_id: int, person_id: int, *, filled: bool) -> None:
    """Frees the slots that a person holds and, with `filled`, those that they filled."""
    theirs = select(assignments.c.id).filter_by(study_id=study_id, person_id=person_id)
    which = slots.c.assignment_id.in_(theirs if filled else theirs.filter_by(state=OPEN))
    _free(connection, connection.execute(select(slots).where(which)).all())


def _free(connection: Connection, freed: Sequence[Any]) -> None:
    """An extra response by someone else moves into the slot, if there is one."""
    for slot in freed:
        if slot.lease_until is not None:
            assignment_store.change(connection, slot.assignment_id, state=LAPSED)
        same = and_(
            enrolments.c.study_id == assignments.c.study_id,
            enrolments.c.person_id == assignments.c.person_id,
        )
        seated = slots.alias()
        extra = (
            select(assignments.c.id)
            .join(enrolments, same)
            .where(assignments.c.item_id == slot.item_id, assignments.c.state == DONE)
            .where(enrolments.c.status == ACTIVE, assignments.c.role == MAIN)
            .where(~exists().where(seated.c.assignment_id == assignments.c.id))
            .order_by(assignments.c.done_at)
        )
        heir = connection.scalar(extra.limit(1))
        change_rows(connection, slots, {"id": slot.id}, assignment_id=heir, lease_until=None)


def count(connection: Connection, study_id: int) -> tuple[int, int]:
    """How many slots are filled, and how many are held."""
    taken_slot = slots.c.assignment_id.is_not(None)
    query = select(
        func.count().filter(taken_slot, slots.c.lease_until.is_(None)),
        func.count().filter(slots.c.lease_until >= time.time()),
    )
    filled, held = connection.execute(query.where(slots.c.study_id == study_id)).one()
    return filled, held
