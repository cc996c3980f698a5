"""Runs name their relations, pairs that a read-out saw are marked, and versions are counted."""

import hashlib
import json
import re
import time
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

_RELATIONS = (
    "reason result before after during contrast similar example general denial denied detail "
    "summary alternative replaced same-situation"
)
_TYPED = "Typed pairs"


def upgrade() -> None:
    op.add_column(
        "results", sa.Column("fitted", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "last_versions",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("name", name="pk_last_versions"),
    )
    connection, stored = op.get_bind(), sa.MetaData()
    stored.reflect(connection, only=["runs", "results", "datasets", "pairs"])
    runs = stored.tables["runs"]
    for run in connection.execute(sa.select(runs)).all():
        if run.probe == "open":
            _name_relations(connection, runs, run)
            _mark_fitted_pairs(connection, stored, run)
        elif run.job == "training":
            _pin_training(connection, runs, run)
    _gather_typed_pairs(connection, stored)
    op.execute(
        "INSERT INTO last_versions SELECT name, max(version) FROM datasets "
        "WHERE name IS NOT NULL GROUP BY name"
    )


def _name_relations(connection: sa.Connection, runs: sa.Table, run: Any) -> None:
    """A run that has not begun will ask them all."""
    begun = run.provenance and (run.provenance.get("relations") or list(run.settings["wording"]))
    relations = run.settings.get("relations") or begun or _RELATIONS.split()
    settings = run.settings | {"relations": relations}
    connection.execute(sa.update(runs).filter_by(id=run.id).values(settings=settings))


def _mark_fitted_pairs(connection: sa.Connection, stored: sa.MetaData, run: Any) -> None:
    """The run's warning gives way to the marks, unless its read-out's file is gone."""
    warnings = (run.provenance or {}).get("warnings", [])
    others = [warning for warning in warnings if not warning.startswith("The read-out of ")]
    if others == warnings:
        return
    if path := run.settings.get("readout_file"):
        try:
            seen = set(json.loads(Path(path).read_text(encoding="utf-8"))["seen"])
        except (OSError, ValueError, KeyError):
            return
    else:
        seen = set((Path(__file__).parents[1] / "gum_marks.txt").read_text().split())
    runs, results, pairs = (stored.tables[name] for name in ("runs", "results", "pairs"))
    for pair in connection.execute(sa.select(pairs).filter_by(dataset_id=run.dataset_id)).all():
        letters = "".join(filter(str.isalnum, pair.sentence1 + pair.sentence2)).casefold()
        if hashlib.sha256(letters.encode()).hexdigest()[:10] in seen:
            marking = sa.update(results).filter_by(run_id=run.id, position=pair.position)
            connection.execute(marking.values(fitted=True))
    provenance = run.provenance | {"warnings": others}
    connection.execute(sa.update(runs).filter_by(id=run.id).values(provenance=provenance))


def _pin_training(connection: sa.Connection, runs: sa.Table, run: Any) -> None:
    """A bare name meant a dataset's first version, and now means its newest."""

    def pinned(name: Any) -> Any:
        bare = isinstance(name, str) and not re.search(r"@\d+$", name)
        return f"{name}@1" if bare else name

    settings = run.settings | {"validation": pinned(run.settings["validation"])}
    for key in ("datasets", "tests"):
        settings[key] = list(map(pinned, settings[key]))
    connection.execute(sa.update(runs).filter_by(id=run.id).values(settings=settings))


def _gather_typed_pairs(connection: sa.Connection, stored: sa.MetaData) -> None:
    """Format 0001 went on adding typed pairs to their first version after a correction.

    One more version then gets the corrections, and the pairs that were typed since.
    """
    datasets, pairs = stored.tables["datasets"], stored.tables["pairs"]
    versions = sa.select(datasets).filter_by(name=_TYPED).order_by(datasets.c.version)
    if not (found := connection.execute(versions).all()):
        return
    newest, longest = found[-1], max(found, key=lambda version: version.size)
    if longest.size == newest.size:
        connection.execute(sa.update(datasets).filter_by(id=newest.id).values(kind="typed"))
        return
    row = {name: value for name, value in newest._asdict().items() if name != "id"}
    row |= {"version": newest.version + 1, "kind": "typed", "size": longest.size}
    adding = sa.insert(datasets).values(row | {"notes": [], "created_at": time.time()})
    new_id = connection.execute(adding.returning(datasets.c.id)).scalar_one()
    for source, start in ((newest, 0), (longest, newest.size)):
        query = sa.select(pairs).filter_by(dataset_id=source.id).where(pairs.c.position >= start)
        rows = [{**pair, "dataset_id": new_id} for pair in connection.execute(query).mappings()]
        connection.execute(sa.insert(pairs), rows)
