"""What models made of articles' sentences. A run has the first `done` positions, with no gaps."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import Connection, insert, select

from db import runs
from db.schema import anchorings
from disq_core.texts.ties import Anchoring


def add(
    connection: Connection, run_id: int, start: int, found: Sequence[tuple[str, Anchoring]]
) -> None:
    """Each comes with its article's id."""
    rows = [
        {"run_id": run_id, "position": position, "article": article, "value": asdict(anchoring)}
        for position, (article, anchoring) in enumerate(found, start)
    ]
    connection.execute(insert(anchorings), rows)
    runs.change(connection, run_id, done=start + len(rows), questions=start + len(rows))


def read(connection: Connection, run_id: int, article: str | None) -> dict[str, list[Anchoring]]:
    """By article, for one or for all. One that the run has not reached has an empty list."""
    query = select(anchorings).filter_by(run_id=run_id).order_by(anchorings.c.position)
    by_article = defaultdict(list)
    for row in connection.execute(query if article is None else query.filter_by(article=article)):
        by_article[row.article].append(Anchoring(**row.value))
    return by_article


def begun(connection: Connection) -> list[tuple[int, str]]:
    """Each run with each article that it has reached, the newest runs first."""
    query = select(anchorings.c.run_id, anchorings.c.article).distinct()
    ordered = query.order_by(anchorings.c.run_id.desc(), anchorings.c.article)
    return [(row.run_id, row.article) for row in connection.execute(ordered)]
