"""The answer finder's table. Its runs and jobs are rows of `runs` and `jobs`."""

from sqlalchemy import JSON, Boolean, Column, Double, ForeignKey, Integer, Table, Text

from db.store.tables import metadata

# `key` names the question by its content, so that a study's copy of it finds the row too.
predictions = Table(
    "predictions",
    metadata,
    Column("run_id", Integer, ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("key", Text, nullable=False, index=True),
    Column("ranked", JSON(none_as_null=True), nullable=False),
    Column("confidence", Double),
    Column("reply", Text),
    Column("failed", Boolean, nullable=False),
    Column("shortened", Boolean, nullable=False),
)
