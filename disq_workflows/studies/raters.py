"""Letting raters in, following their work, and ending it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection

from db import people, studies
from db.rating import assignments, claims, collected, slots
from db.rating.collected import Rater
from db.studies import ACTIVE, EXCLUDED, MAIN, SCREENED_OUT, Study
from disq_core.errors import DisqError
from disq_core.files.cells import name_key
from disq_workflows.access import User
from disq_workflows.names import clean_name, named
from disq_workflows.studies.screens import locked_state

MAX_MESSAGE = 2000


@dataclass(frozen=True, kw_only=True)
class StudyProgress:
    """Counted in slots: `needed` is items times raters an item.

    `stamp` changes whenever the responses that count may have.
    """

    needed: int
    filled: int
    held: int
    raters: list[Rater]
    stamp: object


def invite(user: User, study: Study, name: str) -> tuple[str, str]:
    """Their pseudonym, and the path of a new link. One name, in any case, is one person."""
    name = clean_name(name, "rater")
    with user.write() as connection:
        studies.lock(connection, study.id)
        person = people.find_invited(connection, name) or people.add_rater(connection, name)
        if person.role == people.OWNER:
            raise DisqError(
                f"{name!r} is your own name here. You can rate in the app without a link."
            )
        studies.enrol(connection, study, person.id)
        token = people.issue_link(connection, person_id=person.id, study_id=study.id)
    return people.pseudonym(person.id), f"/enter/{token}"


def rate_as_owner(user: User, study: Study) -> None:
    with user.write() as connection:
        studies.lock(connection, study.id)
        studies.enrol(connection, study, user.id)


def study_progress(user: User, study: Study) -> StudyProgress:
    with user.read(private=True) as connection:
        filled, held = slots.count(connection, study.id)
        raters = _with_obstacles(connection, study, collected.read_raters(connection, study.id))
        revisions = collected.count_revisions(connection, study.id)
    stamp = (filled, revisions, [rater.enrolment.status for rater in raters])
    needed = study.sizes[MAIN] * study.settings.raters
    return StudyProgress(needed=needed, filled=filled, held=held, raters=raters, stamp=stamp)


def _with_obstacles(connection: Connection, study: Study, raters: list[Rater]) -> list[Rater]:
    locked_out = people.locked_out(connection)

    def obstacle(rater: Rater) -> str:
        person_id = rater.enrolment.person_id
        if person_id in locked_out:
            return "revoked"
        if not rater.main.done and claims.is_barred(connection, study, person_id):
            return "barred"
        return ""

    return [replace(rater, obstacle=obstacle(rater)) for rater in raters]


def model_raters(connection: Connection, study: Study) -> set[str]:
    """The pseudonyms of those who are marked as models."""
    raters = collected.read_raters(connection, study.id)
    return {rater.pseudonym for rater in raters if rater.is_model}


def find_rater(user: User, study: Study, name: str) -> Rater:
    """By name, worker id or pseudonym."""
    raters = study_progress(user, study).raters
    by_name = {rater.name: rater for rater in raters}
    by_pseudonym = {rater.pseudonym: rater for rater in raters}
    meant = [r for r in raters if name_key(name) in map(name_key, (r.name, r.pseudonym))]
    if len(meant) > 1:
        which = " or ".join(sorted(rater.pseudonym for rater in meant))
        raise DisqError(f"{name!r} could be the rater {which}. Act on them in the app.")
    return meant[0] if meant else named(by_name | by_pseudonym, name, f"rater in {study.name}")


def _change(connection: Connection, rater: Rater, **values: Any) -> tuple[int, int]:
    who = (rater.enrolment.study_id, rater.enrolment.person_id)
    studies.lock(connection, who[0])
    studies.change_enrolment(connection, *who, **values)
    return who


def exclude(user: User, rater: Rater, status: str = EXCLUDED) -> None:
    """Their rows stay but enter no figure, and their items open again."""
    with user.write() as connection:
        who = _change(connection, rater, status=status)
        slots.release(connection, *who, filled=True)
        locked_state(connection, *who).revise_ending()


screen_out = partial(exclude, status=SCREENED_OUT)


def admit(user: User, rater: Rater) -> None:
    """Passes a rater, or lets one back in. Their responses count again where there is room."""
    pardoned = rater.enrolment.pardoned or rater.enrolment.status == SCREENED_OUT
    with user.write() as connection:
        values = {"status": ACTIVE, "qualified": True, "pardoned": pardoned}
        study_id, person_id = _change(connection, rater, **values)
        theirs = {"study_id": study_id, "person_id": person_id, "role": MAIN}
        for assignment in assignments.find(connection, **theirs, state=assignments.DONE):
            slots.fill(connection, assignment, displace=False)
        locked_state(connection, study_id, person_id).revise_ending()


def leave_message(user: User, rater: Rater, message: str) -> None:
    """It stands above the rater's task until it is replaced or emptied."""
    if len(message) > MAX_MESSAGE:
        raise DisqError(f"A message has at most {MAX_MESSAGE:,} characters.")
    with user.write() as connection:
        _change(connection, rater, message=message.strip())


def revoke(user: User, rater: Rater) -> None:
    """All of their links, in every study. What they have done still counts."""
    _sign_out(user, rater, released=False)


def release(user: User, rater: Rater) -> None:
    """Lets the next browser that brings this worker id have it."""
    if not rater.platform:
        raise DisqError(f"{rater.name} has a personal link, not a worker id. Invite them again.")
    _sign_out(user, rater, released=True)


def _sign_out(user: User, rater: Rater, *, released: bool) -> None:
    person_id = _not_the_owner(user, rater)
    with user.write() as connection:
        people.revoke_links(connection, person_id=person_id)
        people.change(connection, person_id, released=released)
        for study in studies.visible(connection, person_id):
            studies.lock(connection, study.id)
            slots.release(connection, study.id, person_id, filled=False)


def erase(user: User, rater: Rater) -> None:
    """Deletes a person who withdraws, with all that they gave in every study."""
    person_id = _not_the_owner(user, rater)
    with user.write() as connection:
        for listed in studies.visible(connection, person_id):
            study = studies.lock(connection, listed.id) or listed
            studies.change_enrolment(connection, study.id, person_id, status=EXCLUDED)
            slots.release(connection, study.id, person_id, filled=True)
            studies.change(connection, study.id, erased=study.erased + 1)
        people.remove(connection, person_id)


def _not_the_owner(user: User, rater: Rater) -> int:
    if rater.enrolment.person_id == user.id:
        raise DisqError("This cannot be done to the owner. Exclude your own responses instead.")
    return rater.enrolment.person_id


def standing(rater: Rater, study: Study) -> str:
    """Where a rater is, in a word or two."""
    enrolment = rater.enrolment
    if enrolment.status != ACTIVE:
        return enrolment.status
    if enrolment.finished_at and enrolment.qualified:
        return "finished"
    if rater.obstacle:
        return rater.obstacle
    if not enrolment.qualified and rater.qualification.done:
        waiting = rater.qualification.done == study.sizes[studies.QUALIFICATION]
        return "waiting for you" if waiting else "qualifying"
    return "working" if rater.main.done else "not started"


def rater_record(rater: Rater, study: Study) -> dict[str, Any]:
    enrolment, is_scored = rater.enrolment, study.contract.responses.parse is not None
    return {
        "name": rater.name,
        "platform": rater.platform,
        "rater": rater.pseudonym,
        "status": standing(rater, study),
        "items": rater.main.done,
        "mean_seconds": rater.mean_seconds and round(rater.mean_seconds, 1),
        "qualification_items": rater.qualification.done,
        "qualification_right": rater.qualification.passed if is_scored else None,
        "attention_items": rater.attention.done,
        "attention_missed": rater.attention.done - rater.attention.passed,
        "finished_at": enrolment.finished_at and timestamp(enrolment.finished_at),
        "code": enrolment.code,
        "is_model": rater.is_model,
    }


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")
