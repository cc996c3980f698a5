"""People, and the links that sign them in. Only a link's hash is stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, exists, func, insert, select, update

from db.schema import links, people
from db.statements import find_rows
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
    run_ids: list[int] | None
    is_browser: bool
    created_at: float
    expires_at: float | None
    revoked_at: float | None

    @property
    def stands(self) -> bool:
        expired = self.expires_at is not None and self.expires_at <= time.time()
        return self.revoked_at is None and not expired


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


def change(connection: Connection, person_id: int, **values: Any) -> None:
    connection.execute(update(people).filter_by(id=person_id).values(values))


def remove(connection: Connection, person_id: int) -> None:
    """With their links, enrolments, assignments and responses."""
    connection.execute(delete(people).where(people.c.id == person_id))


def issue_link(connection: Connection, *, seconds: float | None = None, **values: Any) -> str:
    """It expires after `seconds`, or never."""
    token, now = secrets.token_urlsafe(24), time.time()
    row = {"token_hash": _hash(token), "created_at": now, "expires_at": seconds and now + seconds}
    connection.execute(insert(links), row | values)
    return token


def count_sign_ups(connection: Connection, study_id: int, since: float) -> int:
    """The links that crowd workers have been given for a study."""
    query = select(func.count()).select_from(links.join(people)).where(people.c.platform != "")
    recent = (links.c.study_id == study_id, links.c.created_at > since)
    return connection.scalar(query.where(*recent)) or 0


def _links(connection: Connection, **wanted: Any) -> list[SignInLink]:
    rows = find_rows(connection, links, **wanted).mappings()
    return [SignInLink(**{k: v for k, v in row.items() if k != "token_hash"}) for row in rows]


def find_link(connection: Connection, token: str) -> SignInLink | None:
    """Whether or not it still stands."""
    return next(iter(_links(connection, token_hash=_hash(token))), None)


def standing_links(connection: Connection, **wanted: Any) -> list[SignInLink]:
    """Oldest first."""
    standing = (link for link in _links(connection, **wanted) if link.stands)
    return sorted(standing, key=lambda link: link.id)


def locked_out(connection: Connection) -> set[int]:
    """The raters whose links have all been revoked, and who cannot join again by themselves."""
    has_link = exists().where(links.c.person_id == people.c.id, links.c.revoked_at.is_(None))
    query = select(people.c.id).filter_by(role=RATER, released=False).where(~has_link)
    return set(connection.scalars(query))


def revoke_links(connection: Connection, *, keep: int | None = None, **whose: int | None) -> int:
    """All but the one with the id `keep`."""
    query = update(links).filter_by(**whose, revoked_at=None).where(links.c.id != keep)
    return connection.execute(query.values(revoked_at=time.time())).rowcount


def keep_only_link(connection: Connection, person_id: int, link_id: int) -> None:
    """If the person's id is released, it no longer is, and their other links are revoked."""
    query = update(people).filter_by(id=person_id, released=True).values(released=False)
    if connection.execute(query).rowcount:
        revoke_links(connection, person_id=person_id, keep=link_id)


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
