"""Models' replies are kept by their input, runs count what they cost, and a job can pause.

A rater can be marked as a model.
"""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("pause_at", sa.Integer(), nullable=True))
    for name in ("reused", "prompt_tokens", "completion_tokens"):
        op.add_column("runs", sa.Column(name, sa.BigInteger(), nullable=False, server_default="0"))
    op.add_column(
        "people", sa.Column("is_model", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.create_table(
        "replies",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.LargeBinary(), nullable=False),
        sa.Column("value", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_replies_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "key", name="pk_replies"),
    )
    op.create_index("ix_replies_key", "replies", ["key"])
