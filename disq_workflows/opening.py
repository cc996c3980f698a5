"""Opening a database, and bringing what it holds up to this release."""

import gc
import sys
from pathlib import Path

from db import results, runs
from db.database import Database
from db.runs import PROBING
from db.upgrade import create_or_upgrade
from disq_core.probes.registry import PROBES
from disq_core.report.plain import plain
from disq_workflows.jobs.probing import all_pairs

_BATCH_PAIRS = 500


def open_database(location: str | Path | None = None, *, create: bool = True) -> Database:
    # A large study is millions of small objects. At its usual pace, Python's garbage collector
    # would spend a quarter of a report's time looking them over.
    gc.set_threshold(100_000, 20, 100)
    database = Database(location, create=create)
    create_or_upgrade(database)
    refresh_tallies(database)
    return database


def refresh_tallies(database: Database) -> None:
    """Recomputes, from the stored answers, the tallies that are in an outdated layout."""
    with database.read() as connection:
        known = [run for run in runs.find(connection, job=PROBING) if run.probe in PROBES]
    for run in known:
        probe = PROBES[run.probe]
        layout = plain(probe.layout(run.spec))
        if run.layout == layout:
            continue
        print(f"Recomputing the figures of run {run.id} from its answers.", file=sys.stderr)
        with database.write() as connection:
            # With no layout, a recount that is interrupted starts again at the next opening.
            runs.change(connection, run.id, layout=None)
        with database.read() as connection:
            tally = probe.tallier(run.spec, all_pairs(connection, run.dataset_id))
            positions = results.finished(connection, run.id)
        for start in range(0, len(positions), _BATCH_PAIRS):
            batch = positions[start : start + _BATCH_PAIRS]
            # Counting is slow, so it is done outside the transaction that raters wait for.
            with database.read() as connection:
                tallies = [(pair, tally(pair)) for pair in results.read(connection, run, batch)]
            with database.write() as connection:
                by_position = dict(zip(batch, tallies, strict=True))
                results.replace_tallies(connection, run.id, by_position)
        with database.write() as connection:
            runs.change(connection, run.id, layout=layout)
