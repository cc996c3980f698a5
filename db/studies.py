"""Studies, their frozen items, and who takes part."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, literal, select, update

from db.people import person_id_of
from db.schema import authors, enrolments, item_groups, items, links, slots, studies
from db.scope import scope_of
from db.statements import find_rows
from disq_core.studies.contract import Kind
from disq_core.studies.items import Design, Item
from disq_core.studies.registry import kind_under
from disq_core.studies.spec import StudySettings

PREPARING, OPEN, CLOSED = "preparing", "open", "closed"
MAIN, QUALIFICATION, ATTENTION = "main", "qualification", "attention"
REVIEW = "review"
"""Not a role of items, but of a rater's second look at a main one."""
REST = "rest"
"""Items that the sample was drawn from and did not take, which only a model judges."""
ACTIVE, SCREENED_OUT, EXCLUDED = "active", "screened out", "excluded"

_LOCK = select(studies).where(studies.c.id == bindparam("study")).with_for_update(key_share=True)


@dataclass(frozen=True, kw_only=True)
class Study:
    """`sizes` counts the items of each role, and `erased` the raters who withdrew."""

    id: int
    name: str
    kind: str
    state: str
    settings: StudySettings
    examples: list[dict[str, Any]]
    design: Design
    sizes: dict[str, int]
    erased: int
    created_at: float

    @property
    def contract(self) -> Kind:
        """Its kind, with any labels of its own."""
        return kind_under(self.kind, self.settings)

    @property
    def run_ids(self) -> tuple[int, ...]:
        """The runs that it drew from."""
        return tuple(run.id for run in self.design.runs)


@dataclass(frozen=True, kw_only=True)
class Enrolment:
    """A rater whom the owner has let back in is `pardoned`: no check screens them out again.

    `code` is the one that they are shown at the end.
    """

    study_id: int
    person_id: int
    status: str
    qualified: bool
    pardoned: bool
    message: str
    consented_at: float | None
    finished_at: float | None
    code: str | None


def create(
    connection: Connection, *, settings: StudySettings, design: Design, **values: Any
) -> int:
    row = {"state": PREPARING, "erased": 0, "created_at": time.time()}
    row |= {"settings": settings.model_dump(mode="json"), "design": design.record()}
    return connection.execute(insert(studies).returning(studies.c.id), row | values).scalar_one()


def change(connection: Connection, study_id: int, **values: Any) -> None:
    connection.execute(update(studies).where(studies.c.id == study_id).values(values))


def change_design(connection: Connection, study_id: int, new: Callable[[Design], Design]) -> None:
    """For what is settled after a study has opened: its judges, and their test's ε."""
    if study := lock(connection, study_id):
        change(connection, study_id, design=new(study.design).record())


def remove_unfinished(connection: Connection, name: str) -> None:
    connection.execute(delete(studies).filter_by(name=name, state=PREPARING))


def remove(connection: Connection, study_id: int) -> None:
    connection.execute(delete(slots).filter_by(study_id=study_id))
    # A personal link outlives the study that it first led to.
    personal = links.c.person_id.is_not(None)
    connection.execute(
        update(links).filter_by(study_id=study_id).where(personal).values(study_id=None)
    )
    connection.execute(delete(studies).filter_by(id=study_id))


def _study(row: Mapping[Any, Any]) -> Study:
    settings, design = StudySettings(**row["settings"]), Design(**row["design"])
    return Study(**{**row, "settings": settings, "design": design})


def visible(connection: Connection, person_id: int | None = None) -> list[Study]:
    """Newest first: every study, or those that a person takes part in."""
    query = select(studies).where(studies.c.state != PREPARING).order_by(studies.c.id.desc())
    if person_id is not None:
        query = query.join(enrolments).where(enrolments.c.person_id == person_id)
    if scope := scope_of(connection):
        query = query.where(studies.c.id == scope.study_id)
    return [_study(row) for row in connection.execute(query).mappings()]


def find(connection: Connection, study_id: int | None) -> Study | None:
    return next((study for study in visible(connection) if study.id == study_id), None)


def lock(connection: Connection, study_id: int) -> Study | None:
    """Changes to one study's slots take turns, on PostgreSQL as on SQLite."""
    row = connection.execute(_LOCK, {"study": study_id}).mappings().first()
    return _study(row) if row else None


def add_groups(connection: Connection, study_id: int, groups: Mapping[str, Any]) -> None:
    rows = [{"study_id": study_id, "key": key, "shown": shown} for key, shown in groups.items()]
    if rows:
        connection.execute(insert(item_groups), rows)


def add_items(
    connection: Connection, study_id: int, role: str, start: int, new: Sequence[Item], *, k: int
) -> None:
    """With k slots each."""
    rows = [
        {name: getattr(item, name) for name in ("key", "shown", "hidden", "units", "gold")}
        | {"study_id": study_id, "role": role, "position": position}
        | {"group_key": item.group, "probability": item.probability, "text_hash": item.text_hash}
        for position, item in enumerate(new, start)
    ]
    connection.execute(insert(items), rows)
    added = select(literal(study_id), items.c.id, items.c.position).where(
        items.c.study_id == study_id, items.c.role == role, items.c.position >= start
    )
    if any(item.authors for item in new):
        ids = {row.position: row.id for row in connection.execute(added)}
        wrote = [
            {"item_id": ids[position], "person_id": person_id_of(author)}
            for position, item in enumerate(new, start)
            for author in item.authors
        ]
        connection.execute(insert(authors), wrote)
    for _ in range(k):
        connection.execute(insert(slots).from_select(["study_id", "item_id", "position"], added))


def item_from(row: Row[Any]) -> Item:
    return Item(
        key=row.key,
        shown=row.shown,
        hidden=row.hidden,
        units=row.units,
        gold=row.gold,
        group=row.group_key,
        probability=row.probability,
        text_hash=row.text_hash,
    )


def read_items(
    connection: Connection, study_id: int, role: str, prefix: str = ""
) -> dict[int, Item]:
    """Those whose key starts with `prefix`, by id, in the study's order."""
    query = select(items).filter_by(study_id=study_id, role=role).order_by(items.c.position)
    if prefix:
        query = query.where(items.c.key.startswith(prefix, autoescape=True))
    return {row.id: item_from(row) for row in connection.execute(query)}


def items_from(
    connection: Connection, study_id: int, role: str, start: int, limit: int
) -> dict[int, Item]:
    query = select(items).filter_by(study_id=study_id, role=role).where(items.c.position >= start)
    rows = connection.execute(query.order_by(items.c.position).limit(limit))
    return {row.id: item_from(row) for row in rows}


def read_item(connection: Connection, item_id: int) -> tuple[Item, dict[str, Any]]:
    """The item, and all that there is to show of it and of its group."""
    row = find_rows(connection, items, id=item_id).one()
    if row.group_key is None:
        return item_from(row), row.shown
    group = find_rows(connection, item_groups, study_id=row.study_id, key=row.group_key).one()
    return item_from(row), group.shown | row.shown


def read_groups(connection: Connection, study_id: int) -> dict[str, dict[str, Any]]:
    query = select(item_groups).filter_by(study_id=study_id).order_by(item_groups.c.key)
    return {row.key: row.shown for row in connection.execute(query)}


def enrolment(connection: Connection, study_id: int, person_id: int) -> Enrolment | None:
    rows = find_rows(connection, enrolments, study_id=study_id, person_id=person_id).mappings()
    return Enrolment(**row) if (row := rows.first()) else None


def enrol(connection: Connection, study: Study, person_id: int) -> None:
    if enrolment(connection, study.id, person_id) is None:
        row = {"study_id": study.id, "person_id": person_id, "status": ACTIVE, "message": ""}
        row |= {"qualified": not study.sizes[QUALIFICATION], "pardoned": False}
        connection.execute(insert(enrolments), row)


def change_enrolment(connection: Connection, study_id: int, person_id: int, **values: Any) -> None:
    query = update(enrolments).filter_by(study_id=study_id, person_id=person_id)
    connection.execute(query.values(values))
