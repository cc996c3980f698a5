"""One rater's dealings with one item, and the responses that come of them."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, and_, exists, func, insert, select, update

from db.store.tables import assignments, items, responses
from disq_core.studies.items import Value

OPEN, LAPSED, DONE = "open", "lapsed", "done"

STANDING = and_(
    responses.c.assignment_id == assignments.c.id, responses.c.revision == assignments.c.revision
)
"""Joins an assignment to its latest response."""


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """`shown_at` is set only on the one that is on the rater's screen, or last was."""

    id: int
    study_id: int
    item_id: int
    person_id: int
    role: str
    state: str
    revision: int
    draft: Value | None
    passed: bool | None
    shown_at: float | None
    done_at: float | None


@dataclass(frozen=True, kw_only=True)
class Score:
    done: int = 0
    passed: int = 0


def find(connection: Connection, **wanted: Any) -> list[Assignment]:
    query = select(assignments).filter_by(**wanted)
    found = [Assignment(**row) for row in connection.execute(query).mappings()]
    return sorted(found, key=lambda assignment: assignment.item_id)


def change(connection: Connection, assignment_id: int, **values: Any) -> None:
    connection.execute(update(assignments).where(assignments.c.id == assignment_id).values(values))


def give(connection: Connection, study_id: int, item_id: int, person_id: int, role: str) -> int:
    """An assignment that lapsed is opened again, with its draft."""
    key = {"item_id": item_id, "person_id": person_id}
    again = update(assignments).filter_by(**key).values(state=OPEN, shown_at=None)
    row = key | {"study_id": study_id, "role": role, "state": OPEN, "revision": 0}
    return (
        connection.scalar(again.returning(assignments.c.id))
        or connection.execute(insert(assignments).returning(assignments.c.id), row).scalar_one()
    )


def taken(item_id: Any, person_id: int) -> Any:
    """Whether the person holds the item or has responded to it."""
    return exists().where(
        assignments.c.item_id == item_id,
        assignments.c.person_id == person_id,
        assignments.c.state != LAPSED,
    )


def untaken_item(connection: Connection, study_id: int, person_id: int, role: str) -> int | None:
    query = select(items.c.id).filter_by(study_id=study_id, role=role)
    query = query.where(~taken(items.c.id, person_id)).order_by(items.c.position)
    return connection.scalar(query.limit(1))


def scores(connection: Connection, study_id: int, person_id: int) -> dict[str, Score]:
    """By the items' role."""
    query = (
        select(assignments.c.role, func.count(), func.count().filter(assignments.c.passed))
        .filter_by(study_id=study_id, person_id=person_id, state=DONE)
        .group_by(assignments.c.role)
    )
    return {role: Score(done=n, passed=passed) for role, n, passed in connection.execute(query)}


def last_done(connection: Connection, study_id: int, person_id: int) -> Assignment | None:
    query = select(assignments).filter_by(study_id=study_id, person_id=person_id, state=DONE)
    row = (
        connection.execute(query.order_by(assignments.c.done_at.desc()).limit(1)).mappings().first()
    )
    return Assignment(**row) if row else None


def standing_value(connection: Connection, assignment: Assignment) -> Value | None:
    query = select(responses.c.value).filter_by(
        assignment_id=assignment.id, revision=assignment.revision
    )
    return connection.scalar(query)


def add_revision(
    connection: Connection, assignment: Assignment, value: Value | None, **changes: Any
) -> None:
    now, revision = time.time(), assignment.revision + 1
    timed = value is not None and assignment.shown_at is not None
    connection.execute(
        insert(responses),
        {
            "assignment_id": assignment.id,
            "revision": revision,
            "value": value,
            "seconds": round(now - (assignment.shown_at or now), 3) if timed else None,
            "submitted_at": now,
        },
    )
    state = {"state": OPEN, "shown_at": now} if value is None else {"state": DONE, "done_at": now}
    change(connection, assignment.id, revision=revision, **state, **changes)
