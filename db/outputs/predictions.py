"""What answer finders predicted. A run's rows have no gaps: it has the first `done` positions."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from typing import Any

from sqlalchemy import Connection, Row, insert, select

from db import runs as run_store
from db.schema import predictions
from db.statements import in_chunks
from disq_core.dcqa.finder.task import Prediction


def add(
    connection: Connection, run_id: int, start: int, keyed: Sequence[tuple[str, Prediction]]
) -> None:
    rows: list[dict[str, Any]] = [
        asdict(prediction) | {"run_id": run_id, "position": position, "key": key}
        for position, (key, prediction) in enumerate(keyed, start)
    ]
    for row in rows:
        # A server's reply may hold what a database cannot.
        if row["reply"]:
            row["reply"] = row["reply"].encode(errors="replace").decode().replace("\0", "")
    connection.execute(insert(predictions), rows)
    done = start + len(rows)
    run_store.change(connection, run_id, done=done, questions=done)


def read(connection: Connection, run_id: int) -> list[Prediction]:
    query = select(predictions).filter_by(run_id=run_id).order_by(predictions.c.position)
    return list(map(_prediction, connection.execute(query)))


def on_questions(connection: Connection, keys: Collection[str]) -> dict[int, dict[str, Prediction]]:
    """By run, then by key."""
    by_run: dict[int, dict[str, Prediction]] = defaultdict(dict)
    for in_batch in in_chunks(predictions.c.key, sorted(keys)):
        for row in connection.execute(select(predictions).where(in_batch)):
            by_run[row.run_id][row.key] = _prediction(row)
    return dict(by_run)


def _prediction(row: Row[Any]) -> Prediction:
    stored = {field.name: row._mapping[field.name] for field in fields(Prediction)}
    stored["ranked"] = tuple(map(tuple, row.ranked))
    return Prediction(**stored)
