"""One rater's dealings with one item, and the responses that come of them."""

import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, and_, bindparam, func, select, update

from db.schema import assignments, items, responses
from db.statements import add_row, change_rows, find_rows
from db.studies import MAIN
from disq_core.studies.items import Value

OPEN, LAPSED, DONE = "open", "lapsed", "done"

STANDING = and_(
    responses.c.assignment_id == assignments.c.id, responses.c.revision == assignments.c.revision
)
"""Joins an assignment to its latest response."""

_DONE = and_(
    assignments.c.study_id == bindparam("study"),
    assignments.c.person_id == bindparam("person"),
    assignments.c.state == DONE,
)
_SCORES = (
    select(assignments.c.role, func.count(), func.count().filter(assignments.c.passed))
    .where(_DONE)
    .group_by(assignments.c.role)
)
_LAST_DONE = select(assignments).where(_DONE).order_by(assignments.c.done_at.desc()).limit(1)


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """`shown_at` is set only on the one that is on the rater's screen, or last was.

    A `locked` one can no longer change, as its rater may have seen gold answers since.
    """

    id: int
    study_id: int
    item_id: int
    person_id: int
    role: str
    state: str
    revision: int
    draft: Value | None
    condition: str | None
    locked: bool
    passed: bool | None
    shown_at: float | None
    done_at: float | None


@dataclass(frozen=True, kw_only=True)
class RaterCount:
    done: int = 0
    passed: int = 0

    def reaches(self, mark: float) -> bool:
        return self.passed >= mark * self.done - 1e-9


def find(connection: Connection, **wanted: Any) -> list[Assignment]:
    matching = [
        Assignment(**row) for row in find_rows(connection, assignments, **wanted).mappings()
    ]
    return sorted(matching, key=lambda assignment: assignment.item_id)


def change(connection: Connection, assignment_id: int, **values: Any) -> None:
    change_rows(connection, assignments, {"id": assignment_id}, **values)


def give(
    connection: Connection,
    study_id: int,
    item_id: int,
    person_id: int,
    role: str,
    condition: str | None = None,
) -> int:
    """An assignment that lapsed is opened again, with its draft."""
    key: dict[str, Any] = {"item_id": item_id, "person_id": person_id, "role": role}
    for lapsed in find(connection, **key):
        change(connection, lapsed.id, state=OPEN, shown_at=None)
        return lapsed.id
    new = {"study_id": study_id, "state": OPEN, "revision": 0, "condition": condition}
    return int(add_row(connection, assignments, key | new | {"locked": False}))


def untaken(item_id: Any, person_id: Any, role: str) -> ColumnElement[bool]:
    """Whether the person neither holds the item nor has responded to it.

    A subquery and not a join: with the statistics of a new study, PostgreSQL plans that badly.
    """
    theirs = assignments.alias()
    state = select(theirs.c.state).where(
        theirs.c.item_id == item_id, theirs.c.person_id == person_id, theirs.c.role == role
    )
    return func.coalesce(state.scalar_subquery(), LAPSED) == LAPSED


def untaken_item(connection: Connection, study_id: int, person_id: int, role: str) -> int | None:
    query = select(items.c.id).filter_by(study_id=study_id, role=role)
    query = query.where(untaken(items.c.id, person_id, role)).order_by(items.c.position)
    return connection.scalar(query.limit(1))


def scores(connection: Connection, study_id: int, person_id: int) -> dict[str, RaterCount]:
    """By the assignments' role."""
    rows = connection.execute(_SCORES, {"study": study_id, "person": person_id})
    return {role: RaterCount(done=n, passed=passed) for role, n, passed in rows}


def last_done(connection: Connection, study_id: int, person_id: int) -> Assignment | None:
    who = {"study": study_id, "person": person_id}
    row = connection.execute(_LAST_DONE, who).mappings().first()
    return Assignment(**row) if row else None


def unlocked_groups(connection: Connection, study_id: int, person_id: int) -> list[str]:
    """The groups in which the person has responses that they have not locked."""
    theirs = {"study_id": study_id, "person_id": person_id, "role": MAIN, "state": DONE}
    ids = select(assignments.c.item_id).filter_by(**theirs, locked=False)
    return list(connection.scalars(select(items.c.group_key).where(items.c.id.in_(ids)).distinct()))


def lock_groups(
    connection: Connection, study_id: int, person_id: int, groups: list[str]
) -> list[Assignment]:
    """Returns the assignments with a response among those locked."""
    ids = select(items.c.id).where(items.c.study_id == study_id, items.c.group_key.in_(groups))
    query = update(assignments).filter_by(person_id=person_id, role=MAIN, locked=False)
    rows = connection.execute(
        query.where(assignments.c.item_id.in_(ids)).values(locked=True).returning(assignments)
    )
    return [Assignment(**row) for row in rows.mappings() if row["state"] == DONE]


def standing_value(connection: Connection, assignment: Assignment) -> Value | None:
    query = select(responses.c.value).filter_by(
        assignment_id=assignment.id, revision=assignment.revision
    )
    return connection.scalar(query)


def add_revision(
    connection: Connection, assignment: Assignment, value: Value | None, **changes: Any
) -> None:
    now, revision = time.time(), assignment.revision + 1
    seconds = None
    if value is not None and assignment.shown_at is not None:
        seconds = round(now - assignment.shown_at, 3)
    row = {"assignment_id": assignment.id, "revision": revision, "value": value}
    add_row(connection, responses, row | {"seconds": seconds, "submitted_at": now})
    state = {"state": OPEN, "shown_at": now} if value is None else {"state": DONE, "done_at": now}
    change(connection, assignment.id, revision=revision, **state, **changes)
