"""What a rater does. Each call is one transaction, and returns what they see next."""

import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from db.store import assignments, slots, studies
from db.store.assignments import DONE, OPEN, Assignment, Score
from db.store.studies import ACTIVE, ATTENTION, MAIN, QUALIFICATION, SCREENED_OUT, Enrolment, Study
from db.workflows.access import AccessError, User
from disq_core.errors import DisqError
from disq_core.studies.items import Value
from disq_core.studies.kinds import KINDS

MAX_DRAFT = 20_000


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """Names an assignment as the rater saw it, so that a late click cannot land on another."""

    assignment: int
    revision: int


@dataclass(frozen=True, kw_only=True)
class Invitation:
    """All that a rater may know of a study."""

    id: int
    name: str
    kind: str
    instructions: str
    examples: list[dict[str, Any]]
    consent: str
    finished: bool


@dataclass(frozen=True, kw_only=True)
class Screen:
    """`stage` is one of: consent, qualification, waiting, task, finished, full, screened out,
    excluded, closed. `ticket` and `shown` are set where there is an item to judge."""

    stage: str
    ticket: Ticket | None = None
    shown: Mapping[str, Any] = field(default_factory=dict)
    draft: Value | None = None
    undo: Ticket | None = None
    done: int = 0
    total: int = 0
    code: str = ""
    message: str = ""
    notice: str = ""


def my_studies(user: User) -> list[Invitation]:
    with user.read(raters_too=True) as connection:
        return [
            Invitation(
                id=study.id,
                name=study.name,
                kind=study.kind,
                instructions=study.settings.instructions,
                examples=study.examples,
                consent=study.settings.consent,
                finished=study.state != studies.OPEN or own.finished_at is not None,
            )
            for study in studies.visible(connection, user.id)
            if (own := studies.enrolment(connection, study.id, user.id))
        ]


def current_screen(user: User, study_id: int) -> Screen:
    with _sitting(user, study_id) as sitting:
        return sitting.screen()


def give_consent(user: User, study_id: int) -> Screen:
    with _sitting(user, study_id) as sitting:
        sitting.change(consented_at=sitting.enrolment.consented_at or time.time())
        return sitting.screen()


def respond(user: User, study_id: int, ticket: Ticket, value: Value) -> Screen:
    """Sending twice stores once. Work sent after its lease has expired is kept."""
    with _sitting(user, study_id) as sitting:
        connection, kind = sitting.connection, KINDS[sitting.study.kind]
        assignment = sitting.assignment(ticket)
        item, shown = studies.read_item(connection, assignment.item_id)
        value = kind.check(shown, value)
        if assignment.state == DONE or assignment.revision != ticket.revision:
            if assignments.standing_value(connection, assignment) == value:
                return sitting.screen()
            notice = (
                "You had already answered that item, perhaps in another tab; that answer stands."
            )
            return replace(sitting.screen(), notice=notice)
        if not sitting.working:
            return replace(sitting.screen(), notice="Your last answer came too late to be saved.")
        checked = assignment.role != MAIN and item.gold is not None
        passed = kind.passes(value, item.gold or {}) if checked else None
        assignments.add_revision(connection, assignment, value, passed=passed, draft=None)
        if assignment.role == MAIN:
            slots.fill(connection, assignment)
        return sitting.screen()


def undo(user: User, study_id: int, ticket: Ticket) -> Screen:
    """Withdraws a response with a new revision, and brings its item back."""
    with _sitting(user, study_id) as sitting:
        connection, assignment = sitting.connection, sitting.assignment(ticket)
        if assignment.revision == ticket.revision and sitting.can_undo(assignment):
            for other in sitting.open_assignments():
                assignments.change(connection, other.id, shown_at=None)
            before = assignments.standing_value(connection, assignment)
            assignments.add_revision(connection, assignment, None, passed=None, draft=before)
        return sitting.screen()


def save_draft(user: User, study_id: int, ticket: Ticket, draft: Value) -> Screen:
    if len(json.dumps(draft)) > MAX_DRAFT:
        raise DisqError("This draft is too long to keep. Shorten it.")
    with _sitting(user, study_id) as sitting:
        assignment = sitting.assignment(ticket)
        if assignment.state != DONE and assignment.revision == ticket.revision:
            assignments.change(sitting.connection, assignment.id, draft=draft)
        return sitting.screen()


def step_away(user: User, study_id: int) -> None:
    """Hands back what the user holds without waiting for the lease. Drafts stay."""
    with _sitting(user, study_id) as sitting:
        slots.release(sitting.connection, study_id, user.id, filled=False)


@contextmanager
def _sitting(user: User, study_id: int) -> Iterator["_Sitting"]:
    with user.write(raters_too=True) as connection:
        study = studies.lock(connection, study_id)
        enrolment = studies.enrolment(connection, study_id, user.id)
        if study is None or enrolment is None:
            raise AccessError("You are not a rater in this study.")
        yield _Sitting(connection, study, enrolment)


class _Sitting:
    """One rater in one locked study."""

    def __init__(self, connection: Connection, study: Study, enrolment: Enrolment) -> None:
        self.connection, self.study, self.enrolment = connection, study, enrolment
        self._who = (study.id, enrolment.person_id)

    @property
    def working(self) -> bool:
        return self.study.state == studies.OPEN and self.enrolment.status == ACTIVE

    def change(self, **values: Any) -> None:
        studies.change_enrolment(self.connection, *self._who, **values)
        self.enrolment = replace(self.enrolment, **values)

    def assignment(self, ticket: Ticket) -> Assignment:
        for found in assignments.find(self.connection, id=ticket.assignment):
            if (found.study_id, found.person_id) == self._who:
                return found
        raise AccessError("That item was not given to you.")

    def open_assignments(self) -> list[Assignment]:
        study_id, person_id = self._who
        return assignments.find(self.connection, study_id=study_id, person_id=person_id, state=OPEN)

    def can_undo(self, assignment: Assignment) -> bool:
        """A qualification round that has been judged stays as it is."""
        settled = assignment.role == QUALIFICATION and self.enrolment.qualified
        return self.working and assignment.state == DONE and not settled

    def screen(self) -> Screen:
        scores = defaultdict(Score, assignments.scores(self.connection, *self._who))
        settings = self.study.settings
        if self.working and settings.consent and self.enrolment.consented_at is None:
            return Screen(stage="consent", message=self.enrolment.message)
        if self.working:
            self._judge(scores)
        if not self.working:
            return self._ending(scores)
        if not self.enrolment.qualified:
            held = [a for a in self.open_assignments() if a.role == QUALIFICATION]
            held = held or self._give_check(QUALIFICATION)
            done, total = scores[QUALIFICATION].done, self.study.sizes[QUALIFICATION]
            return self._show("qualification" if held else "waiting", held, done, total)
        done = scores[MAIN].done + scores[ATTENTION].done
        held = self._next_items(done)
        if not held:
            return self._ending(scores)
        if self.enrolment.finished_at is not None:
            self.change(finished_at=None)
        most = self.study.sizes[MAIN] + self.study.sizes[ATTENTION]
        return self._show("task", held, done, min(most, settings.quota or most))

    def _judge(self, scores: Mapping[str, Score]) -> None:
        settings, trial, attention = self.study.settings, scores[QUALIFICATION], scores[ATTENTION]
        allowed = settings.attention_misses
        failed = allowed is not None and attention.done - attention.passed > allowed
        complete = not self.enrolment.qualified and trial.done == self.study.sizes[QUALIFICATION]
        if complete and settings.pass_mark is not None:
            self.change(qualified=trial.passed >= settings.pass_mark * trial.done - 1e-9)
            failed = not self.enrolment.qualified
        if failed and not self.enrolment.pardoned:
            self.change(status=SCREENED_OUT)
            slots.release(self.connection, *self._who, filled=True)

    def _next_items(self, done: int) -> list[Assignment]:
        settings = self.study.settings
        if settings.quota is not None and done >= settings.quota:
            slots.release(self.connection, *self._who, filled=False)
            return []
        held = [a for a in self.open_assignments() if a.role != QUALIFICATION]
        if held:
            slots.renew(self.connection, self.study, self.enrolment.person_id)
        elif slots.claim(self.connection, self.study, self.enrolment.person_id):
            held = [a for a in self.open_assignments() if a.role != QUALIFICATION]
        if not held or not self.study.sizes[ATTENTION] or any(a.shown_at for a in held):
            return held
        # One attention item in each stretch, at a place that differs from rater to rater.
        stretch, place = divmod(done, settings.attention_every)
        seed = f"{settings.seed} {self.enrolment.person_id} {stretch}"
        if place != random.Random(seed).randrange(settings.attention_every):
            return held
        return [a for a in held if a.role == ATTENTION] or self._give_check(ATTENTION) or held

    def _give_check(self, role: str) -> list[Assignment]:
        study_id, person_id = self._who
        item_id = assignments.untaken_item(self.connection, study_id, person_id, role)
        if item_id is None:
            return []
        given = assignments.give(self.connection, study_id, item_id, person_id, role)
        return assignments.find(self.connection, id=given)

    def _show(self, stage: str, held: list[Assignment], done: int, total: int) -> Screen:
        last = assignments.last_done(self.connection, *self._who)
        screen = Screen(
            stage=stage,
            done=done,
            total=total,
            undo=_ticket(last) if last and self.can_undo(last) else None,
            message=self.enrolment.message,
        )
        if not held:
            return screen
        current = max(held, key=lambda assignment: assignment.shown_at or 0)
        now = time.time()
        # The clock starts again for someone who comes back after a break.
        if (current.shown_at or 0) < now - 60 * self.study.settings.lease_minutes:
            assignments.change(self.connection, current.id, shown_at=now)
        _, shown = studies.read_item(self.connection, current.item_id)
        return replace(screen, ticket=_ticket(current), shown=shown, draft=current.draft)

    def _ending(self, scores: Mapping[str, Score]) -> Screen:
        """Anyone who has worked, if only on the qualification round, gets a code to be paid by."""
        settings, done = self.study.settings, scores[MAIN].done + scores[ATTENTION].done
        worked = done > 0 or scores[QUALIFICATION].done > 0
        if self.enrolment.status != ACTIVE:
            stage, code = self.enrolment.status, settings.screened_out_code
        else:
            stage = "closed" if not self.working else "finished" if done else "full"
            code = settings.completion_code if worked else ""
        if code and self.enrolment.finished_at is None:
            self.change(finished_at=time.time())
        return replace(self._show(stage, [], done, done), code=code)


def _ticket(assignment: Assignment) -> Ticket:
    return Ticket(assignment=assignment.id, revision=assignment.revision)
