"""People, and the links that sign them in. Only a link's hash is stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, func, insert, select, update

from db.store.schema import links, people
from db.store.statements import find_rows
from disq_core.files.cells import name_key

OWNER, RATER, COAUTHOR = "owner", "rater", "co-author"


@dataclass(frozen=True, kw_only=True)
class Person:
    id: int
    name: str
    platform: str
    role: str
    released: bool
    is_model: bool


@dataclass(frozen=True, kw_only=True)
class SignInLink:
    id: int
    person_id: int | None
    study_id: int | None


def pseudonym(person_id: int) -> str:
    """The same in every study of one database."""
    return f"R{person_id:03d}"


def person_id_of(name: str) -> int:
    """The reverse of `pseudonym`."""
    return int(name[1:])


def find(connection: Connection, **wanted: Any) -> Person | None:
    row = connection.execute(select(people).filter_by(**wanted)).mappings().first()
    return Person(**row) if row else None


def find_invited(connection: Connection, name: str) -> Person | None:
    """In any spelling of it, which SQLite can tell only for ASCII."""
    rows = connection.execute(select(people).filter_by(platform="")).mappings().all()
    return next((Person(**row) for row in rows if name_key(row["name"]) == name_key(name)), None)


def find_worker(connection: Connection, worker_id: str) -> Person | None:
    """On whichever platform and in any case, so that one id cannot sign up twice."""
    same = func.lower(people.c.name) == func.lower(worker_id)
    query = select(people).where(same, people.c.platform != "", people.c.role == RATER)
    query = query.order_by(people.c.name != worker_id)
    row = connection.execute(query).mappings().first()
    return Person(**row) if row else None


def add_rater(connection: Connection, name: str, platform: str = "") -> Person:
    row = {"name": name, "platform": platform, "role": RATER, "released": bool(platform)}
    return Person(**connection.execute(insert(people).returning(people), row).mappings().one())


def coauthor(connection: Connection) -> Person:
    """One person stands for all of them."""
    row = {"name": COAUTHOR, "platform": COAUTHOR, "role": COAUTHOR, "released": False}
    adding = insert(people).values(row).returning(people)
    return find(connection, role=COAUTHOR) or Person(**connection.execute(adding).mappings().one())


def mark_model(connection: Connection, person_id: int, is_model: bool) -> None:
    connection.execute(update(people).filter_by(id=person_id).values(is_model=is_model))


def set_released(connection: Connection, person_id: int, released: bool) -> None:
    connection.execute(update(people).where(people.c.id == person_id).values(released=released))


def remove(connection: Connection, person_id: int) -> None:
    """With their links, enrolments, assignments and responses."""
    connection.execute(delete(people).where(people.c.id == person_id))


def issue_link(connection: Connection, *, person_id: int | None, study_id: int | None) -> str:
    token = secrets.token_urlsafe(24)
    row = {"person_id": person_id, "study_id": study_id, "created_at": time.time()}
    connection.execute(insert(links), row | {"token_hash": _hash(token)})
    return token


def count_sign_ups(connection: Connection, study_id: int, since: float) -> int:
    """The links that crowd workers have been given for a study."""
    query = select(func.count()).select_from(links.join(people)).where(people.c.platform != "")
    recent = (links.c.study_id == study_id, links.c.created_at > since)
    return connection.scalar(query.where(*recent)) or 0


def find_link(connection: Connection, token: str) -> SignInLink | None:
    """None for a link that is unknown or revoked."""
    query = select(links.c.id, links.c.person_id, links.c.study_id).where(
        links.c.token_hash == _hash(token), links.c.revoked_at.is_(None)
    )
    row = connection.execute(query).mappings().first()
    return SignInLink(**row) if row else None


def link_stands(connection: Connection, link_id: int) -> bool:
    link = find_rows(connection, links, id=link_id).first()
    return link is not None and link.revoked_at is None


def revoke_links(connection: Connection, **whose: int | None) -> int:
    query = update(links).filter_by(**whose, revoked_at=None).values(revoked_at=time.time())
    return connection.execute(query).rowcount


def keep_only_link(connection: Connection, person_id: int, link_id: int) -> None:
    """If the person's id is released, it no longer is, and their other links are revoked."""
    query = update(people).filter_by(id=person_id, released=True).values(released=False)
    if connection.execute(query).rowcount:
        others = update(links).filter_by(person_id=person_id, revoked_at=None)
        connection.execute(others.where(links.c.id != link_id).values(revoked_at=time.time()))


def has_link(connection: Connection, person_id: int) -> bool:
    own = find_rows(connection, links, person_id=person_id).all()
    return any(link.revoked_at is None for link in own)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
