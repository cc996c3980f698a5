"""Who is asking, and what they may do. Every workflow reaches the database through a `User`."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from db import people, properties, studies
from db.backup import back_up
from db.database import Database, StorageError
from db.people import SignInLink
from db.scope import Scope, confine
from disq_core.errors import DisqError

OWNER_LINK_MINUTES = 15
SIGN_IN_DAYS = 30
"""How long the owner's browser stays signed in, and a co-author's link works."""
_SIGN_IN_SECONDS = SIGN_IN_DAYS * 24 * 3600


class AccessError(DisqError):
    """The user may not do this, or no longer may."""


@contextmanager
def redacted_errors() -> Iterator[None]:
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

    `write` is for the owner alone. A co-author may `read` what is in their `scope`, except what is
    `private`: raters' names, and whatever leads to a change. The link is checked in each
    transaction, so one that is revoked or expires stops working in a page that is already open.
    """

    database: Database
    id: int
    name: str
    is_owner: bool
    is_coauthor: bool = False
    platform: str = ""
    link_id: int | None = None
    scope: Scope | None = None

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
        with nullcontext() if self.is_owner else redacted_errors(), transaction as connection:
            if self.link_id is not None and not people.standing_links(connection, id=self.link_id):
                raise AccessError("Your link is no longer valid. Ask for a new one.")
            confine(connection, self.scope)
            yield connection


def local_owner(database: Database) -> User:
    with database.read() as connection:
        owner = people.find(connection, role=people.OWNER)
    assert owner is not None
    return User(database=database, id=owner.id, name=owner.name, is_owner=True)


def sign_in(database: Database, token: str | None) -> User | None:
    """By a browser's cookie, which the owner's link itself never is."""
    with redacted_errors(), database.read() as connection:
        link = people.find_link(connection, token) if token else None
        person = link and link.person_id and people.find(connection, id=link.person_id)
        if not link or not link.stands or not person:
            return None
        is_owner, is_coauthor = person.role == people.OWNER, person.role == people.COAUTHOR
        if is_owner and not link.is_browser:
            return None
        return User(
            database=database,
            id=person.id,
            name=person.name,
            is_owner=is_owner,
            is_coauthor=is_coauthor,
            platform=person.platform if person.role == people.RATER else "",
            link_id=link.id,
            scope=_scope(connection, link) if is_coauthor else None,
        )


def _scope(connection: Connection, link: SignInLink) -> Scope:
    drawn_from = study.run_ids if (study := studies.find(connection, link.study_id)) else ()
    return Scope(study_id=link.study_id, run_ids=(*drawn_from, *(link.run_ids or ())))


def exchange_owner_link(database: Database, token: str) -> str | None:
    """A sign-in for one browser. None unless the token is of an owner's link that stands."""
    with redacted_errors(), database.read() as connection:
        link = people.find_link(connection, token)
    if not link or not link.stands or link.is_browser or link.person_id != local_owner(database).id:
        return None
    with redacted_errors(), database.write() as connection:
        # Again, as it may have been revoked while this waited for its turn.
        if not people.standing_links(connection, id=link.id):
            return None
        return people.issue_link(
            connection, person_id=link.person_id, is_browser=True, seconds=_SIGN_IN_SECONDS
        )


def instance_name(database: Database) -> str:
    with redacted_errors(), database.read() as connection:
        return str(properties.get(connection, properties.INSTANCE))


def owner_path(user: User) -> str:
    """The path of a new sign-in link for the owner."""
    with user.write() as connection:
        token = people.issue_link(connection, person_id=user.id, seconds=60 * OWNER_LINK_MINUTES)
    return f"/enter/{token}"


def coauthor_path(user: User, study_id: int | None = None, run_ids: Sequence[int] = ()) -> str:
    """The path of a new link that opens a study with the runs that it drew from, and `run_ids`."""
    with user.write() as connection:
        if study_id is None and not run_ids:
            raise DisqError("Say what the co-author may read, with --study NAME or --run RUN.")
        token = people.issue_link(
            connection,
            person_id=people.coauthor(connection).id,
            study_id=study_id,
            run_ids=list(run_ids),
            seconds=_SIGN_IN_SECONDS,
        )
    return f"/enter/{token}"


def owner_browsers(user: User) -> list[SignInLink]:
    with user.read(private=True) as connection:
        return people.standing_links(connection, person_id=user.id, is_browser=True)


def coauthor_links(user: User) -> list[SignInLink]:
    with user.read(private=True) as connection:
        person = people.find(connection, role=people.COAUTHOR)
        return people.standing_links(connection, person_id=person.id) if person else []


def revoke_link(user: User, link_id: int) -> None:
    with user.write() as connection:
        people.revoke_links(connection, id=link_id)


def sign_out_others(user: User) -> None:
    """Ends the owner's links, and the sign-in of every browser but the one that asks."""
    with user.write() as connection:
        people.revoke_links(connection, person_id=user.id, keep=user.link_id)


def revoke_coauthors(user: User, **on: int) -> None:
    """All their links, or those made on a `study_id`."""
    with user.write() as connection:
        people.revoke_links(connection, person_id=people.coauthor(connection).id, **on)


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
