"""Which item a rater gets next. The study must be locked.

Slots go out in the items' order, so an item that one rater has begun is the first that the next
rater gets, and a claim is one indexed query.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Select, bindparam, select

from db.rating import assignments as assignment_store
from db.rating import slots as slot_store
from db.rating.assignments import DONE, LAPSED, OPEN, untaken
from db.schema import assignments, authors, items, slots, studies
from db.studies import MAIN, Study
from db.studies import OPEN as STUDY_OPEN
from disq_core.studies.registry import KINDS

IDLE_MINUTES = 5


def _of_item(column: Any) -> Any:
    return select(column).where(items.c.id == slots.c.item_id).correlate(slots).scalar_subquery()


_AUTHOR = select(authors.c.item_id).where(
    authors.c.item_id == slots.c.item_id, authors.c.person_id == bindparam("person")
)
_MAY_TAKE = select(slots.c.id, slots.c.item_id).where(
    untaken(slots.c.item_id, bindparam("person"), MAIN), _AUTHOR.scalar_subquery().is_(None)
)
_FREE = _MAY_TAKE.add_columns(_of_item(items.c.group_key).label("group_key")).where(
    slots.c.assignment_id.is_(None)
)
_FIRST_FREE = (
    _FREE.where(slots.c.study_id == bindparam("study")).order_by(slots.c.position).limit(1)
)
_LONGEST_IDLE = (
    _MAY_TAKE.add_columns(slots.c.assignment_id, slots.c.lease_until)
    .where(slots.c.study_id == bindparam("study"), slots.c.lease_until.is_not(None))
    .order_by(slots.c.lease_until)
    .limit(1)
)


def _first(
    connection: Connection,
    query: Select[Any],
    study: Study,
    person_id: int,
    within: Sequence[str] = (),
) -> Row[Any] | None:
    rules, who = _allowed(connection, study, person_id), {"study": study.id, "person": person_id}
    if within:
        rules.append(_of_item(items.c.group_key).in_(within))
    return connection.execute(query.where(*rules) if rules else query, who).first()


def longest_idle(
    connection: Connection, study: Study, person_id: int, within: Sequence[str] = ()
) -> Row[Any] | None:
    """Of the slots that others hold, and that the person could take."""
    return _first(connection, _LONGEST_IDLE, study, person_id, within)


def first_free(
    connection: Connection, study: Study, person_id: int, within: Sequence[str] = ()
) -> Row[Any] | None:
    """The first slot that the person may take. If there is none, an idle hold is taken back.

    An article that has to be done whole is not, as its rater's work so far would stop counting.
    """
    slot_store.expire(connection, study.id)
    idle_since = time.time() - 60 * IDLE_MINUTES
    while (free := _first(connection, _FIRST_FREE, study, person_id, within)) is None:
        held = longest_idle(connection, study, person_id, within)
        if held is None or study.contract.task.in_order:
            return None
        # Each of a rater's requests renews their lease, so it tells when they were last there.
        if held.lease_until - 60 * study.settings.lease_minutes > idle_since:
            return None
        (assignment,) = assignment_store.find(connection, id=held.assignment_id)
        slot_store.release(connection, study.id, assignment.person_id, filled=False)
    return free


def claim(connection: Connection, study: Study, person_id: int, within: Sequence[str] = ()) -> bool:
    """Leases the first item that the person may take, with the rest of its group.

    `within` limits the choice to some groups.
    """
    kind, who = study.contract, {"study": study.id, "person": person_id}
    if (first := first_free(connection, study, person_id, within)) is None:
        return False
    wanted, done, condition = {first.item_id: first.id}, {}, None
    if first.group_key is not None:
        in_group = (items.c.study_id == study.id, items.c.group_key == first.group_key)
        taken = select(assignments).join(items).where(*in_group)
        theirs = connection.execute(
            taken.where(assignments.c.person_id == person_id, assignments.c.role == MAIN)
        ).all()
        if kind.task.in_order:
            wanted = _make_room(connection, in_group, person_id)
            done = {row.item_id: row.id for row in theirs if row.state == DONE}
        else:
            rest = _FREE.where(slots.c.item_id.in_(select(items.c.id).where(*in_group)))
            wanted = {row.item_id: row.id for row in connection.execute(rest, who)}
        if "conditions" in kind.rules:
            condition = (
                theirs[0].condition
                if theirs
                else _rarest_condition(connection, study, first.item_id)
            )
    for item_id, slot_id in sorted(wanted.items()):
        assignment_id = done.get(item_id) or assignment_store.give(
            connection, study.id, item_id, person_id, MAIN, condition
        )
        slot_store.seat(connection, study, slot_id, assignment_id, done=item_id in done)
    return True


def is_barred(connection: Connection, study: Study, person_id: int) -> bool:
    """Whether the study has free items, and none that the person holds or could come to take."""
    free = select(slots.c.id).where(slots.c.study_id == study.id, slots.c.assignment_id.is_(None))
    return (
        connection.scalar(free.limit(1)) is not None
        and not _first(connection, _FIRST_FREE, study, person_id)
        and not longest_idle(connection, study, person_id)
        and not assignment_store.find(
            connection, study_id=study.id, person_id=person_id, state=OPEN
        )
    )


def _allowed(connection: Connection, study: Study, person_id: int) -> list[ColumnElement[bool]]:
    kind, is_theirs = study.contract, assignments.c.person_id == person_id
    rules: list[ColumnElement[bool]] = []
    if "fresh_raters" in kind.rules and study.settings.fresh_raters:
        seen = (assignments.c.revision > 0) | assignments.c.shown_at.is_not(None)
        met = select(items.c.text_hash).join(assignments).where(is_theirs, seen).distinct()
        met = met.where(assignments.c.study_id != study.id, items.c.text_hash.is_not(None))
        rules.append(_of_item(items.c.text_hash).not_in(connection.scalars(met).all()))
    if kind.task.shows_answers:
        blind = select(items.c.text_hash).join(assignments).where(is_theirs, ~assignments.c.locked)
        picking = [name for name, other in KINDS.items() if other.responses.picks]
        answering = select(studies.c.id).filter_by(state=STUDY_OPEN)
        answering = answering.where(studies.c.kind.in_(picking))
        blind = blind.where(assignments.c.study_id.in_(answering), assignments.c.role == MAIN)
        begun = blind.where((assignments.c.state != LAPSED) | (assignments.c.revision > 0))
        rules.append(_of_item(items.c.text_hash).not_in(connection.scalars(begun.distinct()).all()))
    if kind.task.review:
        locked = select(items.c.group_key).join(assignments).where(is_theirs, assignments.c.locked)
        locked = locked.where(assignments.c.study_id == study.id).distinct()
        rules.append(_of_item(items.c.group_key).not_in(connection.scalars(locked).all()))
    return rules


def _make_room(
    connection: Connection, in_group: Sequence[ColumnElement[bool]], person_id: int
) -> dict[int, int]:
    """A slot on each item of the group that the person has none on, by item.

    Whoever left the group unfinished gives way where it is full, so that one rater does it all.
    """
    query = select(slots.c.id, slots.c.item_id, assignments.c.person_id, assignments.c.state)
    query = query.select_from(
        slots.join(items).outerjoin(assignments, assignments.c.id == slots.c.assignment_id)
    )
    seats: dict[int | None, list[Any]] = defaultdict(list)
    for row in connection.execute(query.where(*in_group)):
        seats[row.person_id].append(row)
    everything = {row.item_id for rows in seats.values() for row in rows}
    needed = everything - {row.item_id for row in seats.pop(person_id, [])}
    room = {row.item_id: row.id for row in seats.pop(None, [])}
    for rows in sorted(seats.values(), key=len):
        left = len(rows) < len(everything) and all(row.state != OPEN for row in rows)
        if left and any(row.item_id in needed and row.item_id not in room for row in rows):
            slot_store.unseat(connection, [row.id for row in rows])
            room |= {row.item_id: row.id for row in rows}
    return {item_id: slot_id for item_id, slot_id in room.items() if item_id in needed}


def _rarest_condition(connection: Connection, study: Study, item_id: int) -> str:
    """The one that this item has least of, and of those the one that the study has least of."""
    conditions = study.settings.conditions
    if len(conditions) == 1:
        return conditions[0]
    seated = select(assignments.c.condition, slots.c.item_id).join(
        slots, slots.c.assignment_id == assignments.c.id
    )
    rows = connection.execute(seated.where(slots.c.study_id == study.id)).all()
    overall = Counter(row.condition for row in rows)
    here = Counter(row.condition for row in rows if row.item_id == item_id)
    return min(conditions, key=lambda condition: (here[condition], overall[condition]))
