"""Study links, by which crowd workers sign themselves up."""

import time

from db import people, studies
from db.database import Database
from db.studies import OPEN, Study
from disq_workflows.access import AccessError, User, redacted_errors
from disq_workflows.names import clean_name

PROLIFIC_PARAMETER = "?PROLIFIC_PID={{%PROLIFIC_PID%}}"
SIGN_UPS_A_MINUTE = 600
REVOKED = "This link has been revoked, so nobody new can join with it."


class CrowdedError(AccessError):
    """The same request will work in a minute."""


def study_link(user: User, study: Study) -> str:
    """The path of a new link for a crowd platform."""
    with user.write() as connection:
        return f"/join/{people.issue_link(connection, study_id=study.id)}"


def revoke_study_links(user: User, study: Study) -> int:
    """Nobody new can join; those who have joined go on."""
    with user.write() as connection:
        return people.revoke_links(connection, person_id=None, study_id=study.id)


def linked_study(database: Database, token: str) -> tuple[Study | None, bool]:
    """The study that a personal link or a study link was made for, and whether the link stands."""
    with redacted_errors(), database.read() as connection:
        if (link := people.find_link(connection, token)) is None:
            return None, False
        return studies.find(connection, link.study_id), link.stands


def join(
    database: Database, token: str, platform: str, worker_id: str, known: User | None
) -> str | None:
    """Enrols a crowd worker. Returns a token for their browser, or None if it has one.

    This does not use their id up: a link scanner or a platform's frame gets this far too. The
    platform sends a worker back by the same link, so a revoked one still serves those who joined.
    """
    worker_id = clean_name(worker_id, "worker")
    with redacted_errors(), database.write() as connection:
        link = people.find_link(connection, token)
        study = link and link.person_id is None and studies.lock(connection, link.study_id or 0)
        if not link or not study:
            raise AccessError("This link is not valid.")
        person = people.find_worker(connection, worker_id)
        has_joined = person and studies.enrolment(connection, study.id, person.id)
        if not link.stands and not has_joined:
            raise AccessError(REVOKED)
        returning = known is not None and person is not None and known.id == person.id
        if person and not returning and not person.released:
            raise AccessError(
                "This worker id is in use in another browser. Go on there, or ask the researcher "
                "to release it."
                if people.standing_links(connection, person_id=person.id)
                else "The researcher has revoked this worker id's access. Ask them if that is a "
                "mistake."
            )
        other = known and not returning and people.find(connection, id=known.id)
        if other and other.platform and other.role == people.RATER:
            raise AccessError("This browser is already in use under another worker id.")
        if study.state != OPEN and not has_joined:
            raise AccessError("This study is closed.")
        recent = 0 if person else people.count_sign_ups(connection, study.id, time.time() - 60)
        if recent >= SIGN_UPS_A_MINUTE:
            raise CrowdedError(
                f"This study takes {SIGN_UPS_A_MINUTE} new raters a minute, and has had them. "
                "Open the link again in a minute."
            )
        person = person or people.add_rater(connection, worker_id, platform)
        studies.enrol(connection, study, person.id)
        if returning:
            return None
        return people.issue_link(connection, person_id=person.id, study_id=study.id)
