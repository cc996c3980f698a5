"""Many raters at once on each database, and the report on 100,000 responses.

Each timing stands beside a baseline from the same run: bare commits, and reading the rows.
"""

import random
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from sqlalchemy import insert, select, update

from benchmarks.made_up.studies import fresh_owner, large_study, token_for
from db import properties
from db.rating import collected
from db.schema import assignments, responses, slots
from disq_core.studies.label.labels import LABELS
from disq_core.studies.report_files import report_zip
from disq_workflows.access import User, sign_in
from disq_workflows.opening import open_database
from disq_workflows.records import Study
from disq_workflows.studies import rating
from disq_workflows.studies.reports import response_records, study_report
from tests.postgresql import postgresql_server

RATERS, EACH, PROCESSES = 50, 100, 2


def label_all(location: str, study_id: int, tokens: list[str]) -> None:
    database = open_database(location)

    def work(token: str) -> None:
        user = sign_in(database, token)
        assert user is not None
        screen = rating.current_screen(user, study_id)
        while screen.ticket:
            screen = rating.respond(user, study_id, screen.ticket, {"label": random.choice(LABELS)})

    with ThreadPoolExecutor(len(tokens)) as pool:
        list(pool.map(work, tokens))


def crowd(location: str) -> str:
    owner = fresh_owner(location)
    study = large_study(owner, "crowd", RATERS * EACH // 2 + RATERS, quota=EACH)
    tokens = [token_for(owner, study, f"r{number}") for number in range(RATERS)]
    began = time.perf_counter()
    with ProcessPoolExecutor(PROCESSES, get_context("spawn")) as pool:
        parts = [
            pool.submit(label_all, location, study.id, tokens[n::PROCESSES])
            for n in range(PROCESSES)
        ]
        for part in parts:
            part.result()
    seconds, began = time.perf_counter() - began, time.perf_counter()
    for number in range(500):
        with owner.write() as connection:
            properties.put(connection, properties.ADDRESS, str(number))
    commit = (time.perf_counter() - began) / 500
    rows = response_records(owner, study)
    return (
        f"{len(rows):,} rows, at most {max(Counter(r['item'] for r in rows).values())} an item "
        f"(k = 2), {sum(r['extra'] for r in rows)} extra, no error; "
        f"{len(rows) / seconds:.0f} labels/s, {seconds / len(rows) / commit:.1f}× a bare commit"
    )


def fill_directly(owner: User, study: Study) -> None:
    """The rows that labelling would leave, without its commit for each."""
    dice = random.Random(0)
    crowd = [sign_in(owner.database, token_for(owner, study, f"r{n}")) for n in range(RATERS)]
    ids = [user.id for user in crowd if user]
    with owner.write() as connection:
        found = connection.execute(
            select(slots).filter_by(study_id=study.id).order_by(slots.c.item_id)
        )
        rows: list[dict[str, Any]] = [
            {"id": 10**6 + slot.id, "item_id": slot.item_id, "person_id": ids[number % RATERS]}
            | {
                "study_id": study.id,
                "role": "main",
                "state": "done",
                "revision": 1,
                "locked": False,
            }
            for number, slot in enumerate(found)
        ]
        connection.execute(insert(assignments), rows)
        given = [
            {"assignment_id": row["id"], "revision": 1, "seconds": 5.0, "submitted_at": 0.0}
            | {"value": {"label": LABELS[row["item_id"] % 3 if dice.random() < 0.8 else 0]}}
            for row in rows
        ]
        connection.execute(insert(responses), given)
        connection.execute(
            update(slots).filter_by(study_id=study.id).values(assignment_id=10**6 + slots.c.id)
        )


def report(location: str) -> str:
    owner = fresh_owner(location)
    study = large_study(owner, "report", 50_000)
    fill_directly(owner, study)
    began = time.perf_counter()
    with owner.read() as connection:
        collected.read_responses(connection, study.id)
    reading, began = time.perf_counter() - began, time.perf_counter()
    found = study_report(owner, study)
    report_zip(found)
    seconds = time.perf_counter() - began
    return (
        f"{found.responses:,} responses in {seconds:.1f} s, {seconds / reading:.1f}× reading them"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, postgresql_server() as new_database:
        for measure in (crowd, report):
            print(f"SQLite: {measure(str(Path(folder, measure.__name__)))}", flush=True)
            print(f"PostgreSQL: {measure(new_database())}", flush=True)
