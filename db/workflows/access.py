"""Who is asking, and what they may do. Every workflow reaches the database through a `User`."""

import logging
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from db.store import people, properties
from db.store.backup import back_up
from db.store.database import Database, StorageError
from disq_core.errors import DisqError


class AccessError(DisqError):
    """The user may not do this, or no longer may."""


@contextmanager
def discreet() -> Iterator[None]:
    """For work on behalf of anyone but the owner: a fault's details go to the server's log."""
    try:
        yield
    except StorageError as error:
        logging.getLogger(__name__).error("%s", error)
        raise DisqError(
            f"The server cannot use its database: {error.cause}. Try again in a minute."
        ) from error


@dataclass(frozen=True, kw_only=True)
class User:
    """`link_id` is None at the command line, where access to the database is the authority.

    `write` is for the owner alone. A co-author may `read`, except what is `private`: raters' names,
    and whatever leads to a change. The link is checked in each transaction, so a revoked one stops
    working in a page that is already open.
    """

    database: Database
    id: int
    name: str
    is_owner: bool
    is_coauthor: bool = False
    platform: str = ""
    link_id: int | None = None

    def read(
        self, *, raters_too: bool = False, private: bool = False
    ) -> AbstractContextManager[Connection]:
        return self._checked(self.database.read(), raters_too or (self.is_coauthor and not private))

    def write(self, *, raters_too: bool = False) -> AbstractContextManager[Connection]:
        return self._checked(self.database.write(), raters_too and not self.is_coauthor)

    def must_own(self) -> None:
        """Before work that changes something outside a transaction, or loads a model."""
        if not self.is_owner:
            raise AccessError("Only the owner can do this.")

    @contextmanager
    def _checked(
        self, transaction: AbstractContextManager[Connection], allowed: bool
    ) -> Iterator[Connection]:
        if not allowed:
            self.must_own()
        with nullcontext() if self.is_owner else discreet(), transaction as connection:
            if self.link_id is not None and not people.link_stands(connection, self.link_id):
                raise AccessError("Your link is no longer valid. Ask for a new one.")
            yield connection


def local_owner(database: Database) -> User:
    with database.read() as connection:
        owner = people.find(connection, role=people.OWNER)
    assert owner is not None
    return User(database=database, id=owner.id, name=owner.name, is_owner=True)


def sign_in(database: Database, token: str | None) -> User | None:
    if not token:
        return None
    with discreet(), database.read() as connection:
        link = people.find_link(connection, token)
        person = link and link.person_id and people.find(connection, id=link.person_id)
    if not link or not person:
        return None
    is_owner = person.role == people.OWNER
    return User(
        database=database,
        id=person.id,
        name=person.name,
        is_owner=is_owner,
        is_coauthor=person.role == people.COAUTHOR,
        platform=person.platform * (person.role == people.RATER),
        link_id=link.id,
    )


def instance_name(database: Database) -> str:
    with discreet(), database.read() as connection:
        return str(properties.get(connection, properties.INSTANCE))


def owner_path(user: User, *, revoke_others: bool = False) -> str:
    """The path of a new sign-in link for the owner."""
    with user.write() as connection:
        if revoke_others:
            people.revoke_links(connection, person_id=user.id)
        return f"/enter/{people.issue_link(connection, person_id=user.id, study_id=None)}"


def coauthor_path(user: User, study_id: int | None = None) -> str:
    """The path of a new link for a co-author, who sees everything but lands on this study."""
    with user.write() as connection:
        person = people.coauthor(connection)
        return f"/enter/{people.issue_link(connection, person_id=person.id, study_id=study_id)}"


def revoke_coauthors(user: User) -> int:
    with user.write() as connection:
        return people.revoke_links(connection, person_id=people.coauthor(connection).id)


def remember_address(user: User, address: str) -> None:
    """Where the server was last reached, so that commands can print whole links."""
    with user.write() as connection:
        properties.put(connection, properties.ADDRESS, address)


def link_url(user: User, path: str, address: str | None = None) -> str:
    """Under `DISQ_URL` if that is set, else `address`, else where the server last ran."""
    with user.read() as connection:
        last = properties.get(connection, properties.ADDRESS)
    base = os.environ.get("DISQ_URL") or address or last or "http://127.0.0.1:8501"
    return base.rstrip("/") + path


def backup(user: User, target: Path) -> None:
    with user.read(private=True):
        back_up(user.database, target)
