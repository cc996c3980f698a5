"""A study's responses and its report, and what it says of the runs on a leaderboard."""

from collections import Counter, defaultdict
from dataclasses import replace
from statistics import median
from typing import Any

from sqlalchemy import Connection

from db import studies
from db.people import pseudonym
from db.rating import collected
from db.rating.collected import Rater, Response
from db.runs import Run
from db.studies import ACTIVE, EXCLUDED, MAIN, QUALIFICATION, REST, REVIEW, SCREENED_OUT, Study
from disq_core.results.leaderboard import StudyFigures
from disq_core.statistics.agreement import Agreement, Reliability, reliabilities
from disq_core.statistics.alt_test import check_epsilon
from disq_core.studies.contract import Kind
from disq_core.studies.items import Design, Fieldwork, Item, JudgedItem, Value
from disq_core.studies.registry import make_report
from disq_core.studies.report import Collected, Report
from disq_core.studies.report_files import bare, without_places
from disq_workflows.access import User
from disq_workflows.datasets import title_now
from disq_workflows.names import named
from disq_workflows.runs.listing import run_names
from disq_workflows.studies.picks import with_finders
from disq_workflows.studies.raters import model_raters, timestamp


def _read_work(
    connection: Connection, study: Study
) -> tuple[list[Response], dict[int, JudgedItem]]:
    """Every response to the study's own items, and the items with the responses that count."""
    responses = collected.read_responses(connection, study.id, role=MAIN)
    items = studies.read_items(connection, study.id, MAIN)
    counted: dict[int, dict[str, Value]] = defaultdict(dict)
    for response in responses:
        if response.counted:
            counted[response.item_id][pseudonym(response.person_id)] = response.value
    reviews = _reviews(connection, study, items, responses)
    decisions = collected.read_decisions(connection, study.id)
    by_models = collected.read_model_responses(connection, study.id)
    return responses, {
        item_id: JudgedItem(
            item=item,
            responses=counted.get(item_id, {}),
            decision=decisions.get(item_id),
            by_models=by_models.get(item_id, {}),
            reviews=reviews.get(item_id, {}),
            complete=len(counted.get(item_id, ())) >= study.settings.raters,
        )
        for item_id, item in items.items()
    }


def _reviews(
    connection: Connection, study: Study, items: dict[int, Item], responses: list[Response]
) -> dict[int, dict[str, Value | None]]:
    """By item and rater. Half an article's reviews would understate the noise in its gold, so
    responses that needed none are through the step only once their rater has done the rest."""
    by_item: dict[int, dict[str, Value | None]] = defaultdict(dict)
    if (review := study.contract.task.review) is None:
        return by_item
    verdicts = {
        (response.item_id, response.person_id): response.value
        for response in collected.read_responses(connection, study.id, role=REVIEW)
    }
    locked = [(r, items[r.item_id]) for r in responses if r.locked]
    pending = {
        (item.group, r.person_id)
        for r, item in locked
        if review.needed(item, r.value) and (r.item_id, r.person_id) not in verdicts
    }
    for r, item in locked:
        if (item.group, r.person_id) not in pending:
            by_item[r.item_id][pseudonym(r.person_id)] = verdicts.get((r.item_id, r.person_id))
    return by_item


def judged_now(user: User, study: Study) -> dict[int, JudgedItem]:
    with user.read() as connection:
        return _read_work(connection, study)[1]


def study_agreement(user: User, study: Study) -> Agreement:
    items = list(judged_now(user, study).values())
    return study.contract.reporting.agreement(items, study.settings.seed)


def rater_reliability(user: User, study: Study) -> dict[str, Reliability]:
    """By pseudonym; empty for free text."""
    with user.read() as connection:
        responses, judged = _read_work(connection, study)
    seconds = defaultdict(list)
    for response in responses:
        if response.counted and response.seconds is not None:
            seconds[pseudonym(response.person_id)].append(response.seconds)
    rated = study.contract.reporting.rated
    return (
        reliabilities(rated(list(judged.values())), study.settings.seed, seconds) if rated else {}
    )


def with_epsilon(connection: Connection, study: Study, epsilon: float) -> Design:
    """The study's design under this ε. One that is given up after a judge's labels have come in
    joins `earlier_epsilons`, as the new one may have been chosen to let the judge pass."""
    design = study.design
    judged = design.discarded or collected.model_names(connection, study.id)
    if judged and epsilon != design.epsilon:
        design = design.changed(earlier_epsilons=[*design.earlier_epsilons, design.epsilon])
    return design.changed(epsilon=check_epsilon(epsilon))


def study_report(user: User, study: Study, epsilon: float | None = None) -> Report:
    """`epsilon` stands in for the study's own, in this report alone."""
    with user.read() as connection:
        study = studies.find(connection, study.id) or study
        if epsilon is not None:
            study = replace(study, design=with_epsilon(connection, study, epsilon))
        responses, judged = _read_work(connection, study)
        items = list(judged.values())
        fieldwork = _fieldwork(study, items, responses, collected.read_raters(connection, study.id))
        of_judges = collected.read_model_responses(connection, study.id, REST)
        beyond = studies.read_items(connection, study.id, REST) if of_judges else {}
    if study.contract.responses.picks:
        items = with_finders(user, study, judged)
    design = study.design.changed(dataset=title_now(user, study.design.dataset))
    drawn_all = not study.design.runs and study.design.population == len(items)
    return make_report(
        Collected(
            name=study.name,
            kind=study.kind,
            settings=study.settings,
            examples=study.examples,
            design=Design(**without_places(design.record())),
            items=items,
            rest=[
                JudgedItem(item=i, responses={}, by_models=of_judges.get(n, {}))
                for n, i in beyond.items()
            ],
            whole=drawn_all or len(beyond) == study.sizes.get(REST),
            fieldwork=fieldwork,
        )
    )


def _fieldwork(
    study: Study, items: list[JudgedItem], responses: list[Response], raters: list[Rater]
) -> Fieldwork:
    status = {rater.enrolment.person_id: rater.enrolment.status for rater in raters}
    tally = Counter(status.values())
    apart = Counter(status[r.person_id] == ACTIVE for r in responses if not r.counted)
    seconds = [r.seconds for r in responses if r.counted and r.seconds is not None]
    counting = {response.person_id for response in responses if response.counted}
    return Fieldwork(
        excluded_raters=tally[EXCLUDED],
        excluded_responses=apart[False],
        screened_out=tally[SCREENED_OUT],
        erased_raters=study.erased,
        extra_responses=apart[True],
        qualification_items=study.sizes[QUALIFICATION],
        qualified=sum(_passed(rater, study) for rater in raters),
        pass_mark=study.settings.pass_mark,
        attention_misses=study.settings.attention_misses,
        overruled=sum(map(study.contract.responses.overruled, items)),
        readmitted=sum(r.enrolment.pardoned and r.enrolment.status == ACTIVE for r in raters),
        revised_responses=sum(r.counted and r.revision > 1 for r in responses),
        attention_responses=sum(rater.attention.done for rater in raters),
        attention_missed=sum(rater.attention.done - rater.attention.passed for rater in raters),
        consented=sum(rater.enrolment.consented_at is not None for rater in raters),
        model_raters=sum(r.is_model and r.enrolment.person_id in counting for r in raters),
        median_seconds=median(seconds) if seconds else None,
    )


def _passed(rater: Rater, study: Study) -> bool:
    """By their own work: someone whom the owner let in all the same did not."""
    trial, mark = rater.qualification, study.settings.pass_mark
    complete = 0 < trial.done == study.sizes[QUALIFICATION]
    return complete and (rater.enrolment.qualified if mark is None else trial.reaches(mark))


def response_records(user: User, study: Study) -> list[dict[str, Any]]:
    """A row for each response to the study's own items; `counted` ones enter the figures."""
    kind = study.contract
    with user.read() as connection:
        responses, items = _read_work(connection, study)
        raters = collected.read_raters(connection, study.id)
    active = {r.enrolment.person_id for r in raters if r.enrolment.status == ACTIVE}
    records = []
    for response in responses:
        judged = items[response.item_id]
        record: dict[str, Any] = {
            "item": judged.item.key,
            "rater": pseudonym(response.person_id),
            **(response.value if user.is_owner else bare(response.value)),
            "seconds": response.seconds,
            "submitted_at": timestamp(response.submitted_at),
            "revised": response.revision > 1,
            "counted": response.counted and not judged.item.is_foil,
            "extra": not response.counted and response.person_id in active,
            "excluded": response.person_id not in active,
            **_item_columns(kind, judged),
        }
        for name in kind.responses.other_outcomes:
            record[f"adjudicated_{name}"] = (judged.decision or {}).get(name)
        if kind.task.review:
            record |= judged.reviews.get(record["rater"]) or {"review": None}
        records.append(_completed(user, record, judged))
    return records


def _completed(user: User, record: dict[str, Any], judged: JudgedItem) -> dict[str, Any]:
    """For the owner, with the columns of the item's own file, and the adjudicator's note."""
    if not user.is_owner:
        return record
    for column, cell in judged.item.hidden.get("columns", {}).items():
        record[f"item_{column}" if column in record else column] = cell
    return record | {"adjudication_note": judged.decision and judged.decision.get("note")}


def item_records(user: User, study: Study) -> list[dict[str, Any]]:
    """A row for each item, judged or not, with the label or answer that it ended up with."""
    kind, records = study.contract, []
    for judged in judged_now(user, study).values():
        record = {
            "item": judged.item.key,
            "final": kind.responses.outcome(judged),
            "responses": [value[kind.responses.field] for value in judged.responses.values()],
            **_item_columns(kind, judged),
        }
        for name, outcome in kind.responses.other_outcomes.items():
            record[f"final_{name}"] = outcome(judged)
        if kind.judging:
            record["judges"] = judged.by_models
        records.append(_completed(user, record, judged))
    return records


def _item_columns(kind: Kind, judged: JudgedItem) -> dict[str, Any]:
    return {
        "adjudicated": judged.decision and judged.decision[kind.responses.field],
        "probability": judged.item.probability,
        **kind.reporting.columns(judged.item),
    }


def label_studies(user: User, runs: list[Run]) -> list[Study]:
    """Those that drew from any of these runs: the most of them first, then the newest."""
    wanted = {run.id for run in runs}
    with user.read() as connection:
        ranking = [
            study for study in studies.visible(connection) if study.contract.reporting.standings
        ]
    shared = {s.id: len(wanted & set(s.run_ids)) for s in ranking if not s.design.unjudged}
    return sorted((s for s in ranking if shared.get(s.id)), key=lambda s: (-shared[s.id], -s.id))


def human_labels(user: User, runs: list[Run], study: str | None = None) -> StudyFigures | None:
    """From the study of this name, else from the first of `label_studies` that has labels."""
    candidates = label_studies(user, runs)
    if study is not None:
        candidates = [named({s.name: s for s in candidates}, study, "label study of these runs")]
    names = dict(zip((run.id for run in runs), run_names(runs), strict=True))
    for candidate in candidates:
        items = list(judged_now(user, candidate).values())
        standings = candidate.contract.reporting.standings
        assert standings
        design, seed = candidate.design, candidate.settings.seed
        if figures := standings(candidate.name, items, design, names, seed):
            with user.read() as connection:
                marked = model_raters(connection, candidate)
            rated = {who for judged in items for who in judged.responses}
            return replace(figures, model_raters=len(marked & rated))
    return None
