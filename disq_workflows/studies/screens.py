"""What one rater sees next: the rules that lead from consent to a completion code."""

import random
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from db import studies
from db.rating import assignments, claims, slots
from db.rating.assignments import DONE, OPEN, Assignment, RaterCount
from db.studies import (
    ACTIVE,
    ATTENTION,
    MAIN,
    QUALIFICATION,
    REVIEW,
    SCREENED_OUT,
    Enrolment,
    Study,
)
from disq_core.studies.items import Item, Value
from disq_workflows.access import AccessError


@dataclass(frozen=True, kw_only=True)
class Ticket:
    """Names an assignment as the rater saw it, so that a late click cannot land on another."""

    assignment: int
    revision: int


@dataclass(frozen=True, kw_only=True)
class Screen:
    """`stage` is one of: consent, qualification, waiting, task, lock, review, held, finished,
    full, barred, screened out, excluded, closed. `ticket` and `shown` come with an item to judge.
    In the stage `held`, others hold all that is left for this rater, and may yet leave it."""

    stage: str
    kind: str
    consent: str = ""
    ticket: Ticket | None = None
    shown: Mapping[str, Any] = field(default_factory=dict)
    draft: Value | None = None
    undo: Ticket | None = None
    done: int = 0
    total: int = 0
    code: str = ""
    message: str = ""
    notice: str = ""


class RaterState:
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
        for assignment in assignments.find(self.connection, id=ticket.assignment):
            if (assignment.study_id, assignment.person_id) == self._who:
                return assignment
        raise AccessError("That item was not given to you.")

    def open_assignments(self) -> list[Assignment]:
        study_id, person_id = self._who
        return assignments.find(self.connection, study_id=study_id, person_id=person_id, state=OPEN)

    def presented(self, assignment: Assignment) -> tuple[Item, Mapping[str, Any]]:
        """The item, and what the rater may see of it. Only a review shows the gold."""
        item, whole = studies.read_item(self.connection, assignment.item_id)
        shown = self.study.contract.task.present(whole, assignment.condition)
        if assignment.role != REVIEW:
            return item, shown
        same = {"item_id": assignment.item_id, "person_id": assignment.person_id}
        (blind,) = assignments.find(self.connection, **same, role=MAIN)
        value = assignments.standing_value(self.connection, blind)
        return item, {**shown, "gold": item.gold, "given": value}

    def can_undo(self, assignment: Assignment) -> bool:
        """A qualification round that has been judged stays as it is."""
        settled = assignment.role == QUALIFICATION and self.enrolment.qualified
        if self.study.contract.task.in_order:
            last = assignments.last_done(self.connection, *self._who)
            undone = any(held.revision for held in self.open_assignments())
            settled = settled or undone or last is None or last.id != assignment.id
        return self.working and assignment.state == DONE and not (settled or assignment.locked)

    def screen(self) -> Screen:
        scores = defaultdict(RaterCount, assignments.scores(self.connection, *self._who))
        settings = self.study.settings
        # Nobody is put through a round, and paid for it, to find that there is no work.
        if not (self.enrolment.qualified or scores or self._has_work(0)):
            return self._ending(scores)
        if self.working and settings.consent and self.enrolment.consented_at is None:
            return Screen(
                stage="consent",
                kind=self.study.kind,
                consent=settings.consent,
                message=self.enrolment.message,
            )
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
        most = self.study.sizes[MAIN] + self.study.sizes[ATTENTION]
        stage, held = self._next_items(done)
        if not stage:
            return self._ending(scores)
        if self.enrolment.finished_at is not None:
            self.change(finished_at=None)
        if stage == "review":
            return self._show(stage, held, scores[REVIEW].done, scores[REVIEW].done + len(held))
        return self._show(stage, held, done, max(done + 1, min(most, settings.quota or most)))

    def revise_ending(self) -> None:
        """After the owner has changed their status, which decides their code."""
        if self.enrolment.code is None:
            return
        scores = defaultdict(RaterCount, assignments.scores(self.connection, *self._who))
        more = self.working and self._has_work(scores[MAIN].done + scores[ATTENTION].done)
        code = None if more else self._code(scores) or None
        self.change(code=code, finished_at=code and (self.enrolment.finished_at or time.time()))

    def _code(self, scores: Mapping[str, RaterCount]) -> str:
        """Anyone who has worked, if only on the qualification round, gets one to be paid by."""
        if self.enrolment.status != ACTIVE:
            return self.study.settings.screened_out_code
        worked = any(score.done for score in scores.values())
        return self.study.settings.completion_code if worked else ""

    def _has_work(self, done: int) -> bool:
        if self._reaches_quota(done):
            return False
        return claims.first_free(self.connection, self.study, self.enrolment.person_id) is not None

    def _reaches_quota(self, done: int) -> bool:
        return (quota := self.study.settings.quota) is not None and done >= quota

    def _judge(self, scores: Mapping[str, RaterCount]) -> None:
        settings, trial, attention = self.study.settings, scores[QUALIFICATION], scores[ATTENTION]
        allowed = settings.attention_misses
        failed = allowed is not None and attention.done - attention.passed > allowed
        complete = not self.enrolment.qualified and trial.done == self.study.sizes[QUALIFICATION]
        if complete and settings.pass_mark is not None:
            self.change(qualified=trial.reaches(settings.pass_mark))
            failed = not self.enrolment.qualified
        if failed and not self.enrolment.pardoned:
            self.change(status=SCREENED_OUT)
            slots.release(self.connection, *self._who, filled=True)

    def _next_items(self, done: int) -> tuple[str, list[Assignment]]:
        """The stage, empty if nothing is left, and the assignments that are open in it."""
        connection, study, person_id = self.connection, self.study, self.enrolment.person_id
        kind, held = study.contract, self._held()
        if reviews := [a for a in held if a.role == REVIEW]:
            slots.renew(connection, study, person_id)
            return "review", reviews
        # A quota never cuts short an article that has to be done whole.
        spent = self._reaches_quota(done) and not (kind.task.in_order and held)
        reviewed = kind.task.review and study.settings.review and study.design.gold
        unlocked = assignments.unlocked_groups(connection, *self._who) if reviewed else []
        if spent:
            slots.release(connection, *self._who, filled=False)
        elif held:
            slots.renew(connection, study, person_id)
            return "task", self._with_attention(held, done)
        elif claims.claim(connection, study, person_id, unlocked):
            return "task", self._with_attention(self._held(), done)
        return "lock" if unlocked else "", []

    def _held(self) -> list[Assignment]:
        return [a for a in self.open_assignments() if a.role != QUALIFICATION]

    def _with_attention(self, held: list[Assignment], done: int) -> list[Assignment]:
        settings = self.study.settings
        if not self.study.sizes[ATTENTION] or any(a.shown_at for a in held):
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
        assignment_id = assignments.give(self.connection, study_id, item_id, person_id, role)
        return assignments.find(self.connection, id=assignment_id)

    def _show(self, stage: str, held: list[Assignment], done: int, total: int) -> Screen:
        last = assignments.last_done(self.connection, *self._who)
        screen = Screen(
            stage=stage,
            kind=self.study.kind,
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
        _, shown = self.presented(current)
        return replace(screen, ticket=_ticket(current), shown=shown, draft=current.draft)

    def _ending(self, scores: Mapping[str, RaterCount]) -> Screen:
        done, code = scores[MAIN].done + scores[ATTENTION].done, self._code(scores)
        if code and (self.enrolment.finished_at is None or code != self.enrolment.code):
            self.change(finished_at=time.time(), code=code)
        return replace(self._show(self._last_stage(done), [], done, done), code=code)

    def _last_stage(self, done: int) -> str:
        if self.enrolment.status != ACTIVE:
            return self.enrolment.status
        if not self.working:
            return "closed"
        asker = (self.connection, self.study, self.enrolment.person_id)
        if not self._reaches_quota(done) and claims.longest_idle(*asker):
            return "held"
        if done:
            return "finished"
        return "barred" if claims.is_barred(*asker) else "full"


def locked_state(connection: Connection, study_id: int, person_id: int) -> RaterState:
    study = studies.lock(connection, study_id)
    enrolment = studies.enrolment(connection, study_id, person_id)
    if study is None or enrolment is None:
        raise AccessError("You are not a rater in this study.")
    return RaterState(connection, study, enrolment)


def _ticket(assignment: Assignment) -> Ticket:
    return Ticket(assignment=assignment.id, revision=assignment.revision)
