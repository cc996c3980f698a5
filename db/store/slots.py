"""Exactly k raters an item: each of its k slots is free, held on a lease, or filled.

Every function here expects the study to be locked. Slots go out in the items' order, so an item
that one rater has begun is the first that the next rater gets. A response with no slot is extra.
"""

import time
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, exists, func, select, update

from db.store import assignments as assignment_store
from db.store.assignments import DONE, LAPSED, OPEN, Assignment, taken
from db.store.studies import ACTIVE, MAIN, Study
from db.store.tables import assignments, enrolments, items, slots


def _lease(study: Study) -> float:
    return time.time() + 60 * study.settings.lease_minutes


def _set(connection: Connection, which: ColumnElement[bool], **values: Any) -> int:
    return connection.execute(update(slots).where(which).values(values)).rowcount


def claim(connection: Connection, study: Study, person_id: int) -> bool:
    """Leases the first item that the person can take, with the rest of its group."""
    _free(connection, and_(slots.c.study_id == study.id, slots.c.lease_until < time.time()))
    free = (slots.c.assignment_id.is_(None), ~taken(slots.c.item_id, person_id))
    query = select(slots.c.id, slots.c.item_id).where(slots.c.study_id == study.id, *free)
    first = connection.execute(query.order_by(slots.c.position).limit(1)).first()
    if first is None:
        return False
    wanted = {first.item_id: first.id}
    if group := connection.scalar(select(items.c.group_key).where(items.c.id == first.item_id)):
        rest = select(slots.c.item_id, slots.c.id).join(items).where(*free)
        rest = rest.where(items.c.study_id == study.id, items.c.group_key == group)
        wanted = {row.item_id: row.id for row in connection.execute(rest)}
    for item_id, slot_id in sorted(wanted.items()):
        assignment_id = assignment_store.give(connection, study.id, item_id, person_id, MAIN)
        _set(
            connection,
            slots.c.id == slot_id,
            assignment_id=assignment_id,
            lease_until=_lease(study),
        )
    return True


def renew(connection: Connection, study: Study, person_id: int) -> None:
    held = select(assignments.c.id).filter_by(study_id=study.id, person_id=person_id, state=OPEN)
    _set(connection, slots.c.assignment_id.in_(held), lease_until=_lease(study))


def fill(connection: Connection, assignment: Assignment) -> None:
    """Its own slot, else a free one, else one that is only held: work done outranks a claim."""
    if _set(connection, slots.c.assignment_id == assignment.id, lease_until=None):
        return
    unfilled = slots.c.assignment_id.is_(None) | slots.c.lease_until.is_not(None)
    query = select(slots).where(slots.c.item_id == assignment.item_id, unfilled)
    slot = connection.execute(query.order_by(slots.c.lease_until.nulls_first())).first()
    if slot is None:
        return
    _set(connection, slots.c.id == slot.id, assignment_id=assignment.id, lease_until=None)
    if slot.assignment_id is not None:
        assignment_store.change(connection, slot.assignment_id, state=LAPSED)


def release(connection: Connection, study_id: int, person_id: int, *, filled: bool) -> None:
    """Frees the slots that a person holds and, with `filled`, those that they filled."""
    own = select(assignments.c.id).filter_by(study_id=study_id, person_id=person_id)
    _free(connection, slots.c.assignment_id.in_(own if filled else own.filter_by(state=OPEN)))


def _free(connection: Connection, which: ColumnElement[bool]) -> None:
    """An extra response by someone else moves into the slot, if there is one."""
    for slot in connection.execute(select(slots).where(which)).all():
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
            .where(enrolments.c.status == ACTIVE)
            .where(~exists().where(seated.c.assignment_id == assignments.c.id))
            .order_by(assignments.c.done_at)
        )
        heir = connection.scalar(extra.limit(1))
        _set(connection, slots.c.id == slot.id, assignment_id=heir, lease_until=None)


def count(connection: Connection, study_id: int) -> tuple[int, int]:
    """How many slots are filled, and how many are held."""
    taken_slot = slots.c.assignment_id.is_not(None)
    query = select(
        func.count().filter(taken_slot, slots.c.lease_until.is_(None)),
        func.count().filter(slots.c.lease_until >= time.time()),
    )
    filled, held = connection.execute(query.where(slots.c.study_id == study_id)).one()
    return filled, held
