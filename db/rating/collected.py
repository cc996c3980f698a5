"""What a study has collected, for its owner."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import Connection, delete, func, insert, select

from db.people import pseudonym
from db.rating.assignments import DONE, STANDING, RaterCount
from db.schema import (
    assignments,
    decisions,
    enrolments,
    items,
    model_responses,
    people,
    responses,
    slots,
)
from db.statements import in_chunks
from db.studies import ATTENTION, MAIN, QUALIFICATION, Enrolment
from disq_core.studies.items import Value


class Response(NamedTuple):
    """The revision that stands. `counted` means that it fills one of the item's k slots."""

    item_id: int
    person_id: int
    value: Value
    revision: int
    seconds: float | None
    submitted_at: float
    locked: bool
    counted: bool


@dataclass(frozen=True, kw_only=True)
class Rater:
    """`obstacle` says in a word or two why an active rater can get no item, where that is known."""

    name: str
    pseudonym: str
    platform: str
    is_model: bool
    enrolment: Enrolment
    main: RaterCount
    qualification: RaterCount
    attention: RaterCount
    mean_seconds: float | None
    obstacle: str = ""


def read_responses(connection: Connection, study_id: int, **wanted: Any) -> list[Response]:
    query = (
        select(
            assignments.c.item_id, assignments.c.person_id, responses.c.value,
            responses.c.revision, responses.c.seconds, responses.c.submitted_at,
            assignments.c.locked, slots.c.id.is_not(None),
        )
        .select_from(assignments)
        .where(assignments.c.study_id == study_id, assignments.c.state == DONE)
        .where(*(assignments.c[name] == value for name, value in wanted.items()))
        .join(responses, STANDING)
        .outerjoin(slots, slots.c.assignment_id == assignments.c.id)
    )  # fmt: skip
    standing = [Response(*row) for row in connection.execute(query)]
    return sorted(standing, key=lambda response: (response.item_id, response.person_id))


def read_by_article(connection: Connection, study_id: int) -> list[tuple[str, int, Value]]:
    """Each response's article, by its `text_hash`, with its rater and its value."""
    query = (
        select(items.c.text_hash, assignments.c.person_id, responses.c.value)
        .select_from(assignments.join(items).join(responses, STANDING))
        .where(assignments.c.study_id == study_id, assignments.c.state == DONE)
    )
    return [tuple(row) for row in connection.execute(query)]


def read_raters(connection: Connection, study_id: int) -> list[Rater]:
    done = (
        select(assignments.c.person_id, assignments.c.role, func.count())
        .add_columns(func.count().filter(assignments.c.passed), func.avg(responses.c.seconds))
        .filter_by(study_id=study_id, state=DONE)
        .join(responses, STANDING)
        .group_by(assignments.c.person_id, assignments.c.role)
    )
    scores: dict[tuple[int, str], RaterCount] = defaultdict(RaterCount)
    pace = {}
    for person_id, role, count, passed, seconds in connection.execute(done):
        scores[person_id, role] = RaterCount(done=count, passed=passed)
        pace[person_id, role] = seconds
    query = (
        select(enrolments, people.c.name, people.c.platform, people.c.is_model)
        .join(people)
        .where(enrolments.c.study_id == study_id)
        .order_by(people.c.id)
    )
    return [
        Rater(
            name=row.name,
            pseudonym=pseudonym(row.person_id),
            platform=row.platform,
            is_model=row.is_model,
            enrolment=Enrolment(
                **{column.name: getattr(row, column.name) for column in enrolments.c}
            ),
            main=scores[row.person_id, MAIN],
            qualification=scores[row.person_id, QUALIFICATION],
            attention=scores[row.person_id, ATTENTION],
            mean_seconds=pace.get((row.person_id, MAIN)),
        )
        for row in connection.execute(query)
    ]


def any_response(connection: Connection, study_id: int) -> bool:
    """Even one that was undone."""
    query = select(assignments.c.id).where(
        assignments.c.study_id == study_id, assignments.c.revision > 0
    )
    return connection.scalar(query.limit(1)) is not None


def count_revisions(connection: Connection, study_id: int) -> int:
    """Grows with every response and every undo."""
    query = select(func.sum(assignments.c.revision)).where(assignments.c.study_id == study_id)
    return connection.scalar(query) or 0


def add_decision(connection: Connection, item_id: int, value: Value | None) -> None:
    connection.execute(
        insert(decisions), {"item_id": item_id, "value": value, "decided_at": time.time()}
    )


def read_decisions(connection: Connection, study_id: int, **only: int) -> dict[int, Value | None]:
    query = select(decisions).filter_by(**only).join(items).where(items.c.study_id == study_id)
    return {row.item_id: row.value for row in connection.execute(query.order_by(decisions.c.id))}


def drop_model_responses(connection: Connection, study_id: int, model: str) -> set[int]:
    """Returns the items that had one."""
    of_study = model_responses.c.item_id.in_(select(items.c.id).filter_by(study_id=study_id))
    dropping = delete(model_responses).filter_by(model=model).where(of_study)
    return set(connection.scalars(dropping.returning(model_responses.c.item_id)))


def model_tally(connection: Connection, study_id: int) -> Counter[tuple[str, bool]]:
    """How many responses there are, by model and by whether they have a label."""
    query = select(model_responses).join(items).where(items.c.study_id == study_id)
    return Counter((row.model, bool(row.value.get("label"))) for row in connection.execute(query))


def put_model_responses(connection: Connection, model: str, values: Mapping[int, Value]) -> None:
    """Beside the model's others."""
    for same in in_chunks(model_responses.c.item_id, values):
        connection.execute(delete(model_responses).filter_by(model=model).where(same))
    rows = [{"item_id": item_id, "model": model, "value": v} for item_id, v in values.items()]
    connection.execute(insert(model_responses), rows)


def model_names(connection: Connection, study_id: int) -> list[str]:
    query = select(model_responses.c.model).join(items).where(items.c.study_id == study_id)
    return sorted(connection.scalars(query.distinct()))


def read_model_responses(
    connection: Connection, study_id: int, role: str = MAIN
) -> dict[int, dict[str, Value]]:
    by_item: dict[int, dict[str, Value]] = defaultdict(dict)
    query = select(model_responses).join(items).where(items.c.study_id == study_id)
    query = query.where(items.c.role == role).order_by(model_responses.c.model)
    for row in connection.execute(query):
        by_item[row.item_id][row.model] = row.value
    return by_item
