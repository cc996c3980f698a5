"""A run names its kind of job and what its tallies hold, and its pairs can be starred.

The tallies begin empty: opening the database recomputes them from the answers.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("job", sa.Text(), nullable=False, server_default="probing"))
    op.add_column("runs", sa.Column("layout", sa.JSON(none_as_null=True), nullable=True))
    op.execute("UPDATE runs SET job = 'finding' WHERE probe = 'finder'")
    op.drop_table("tallies")
    counts = ("links", "symmetric", "contradiction", "hallucination")
    packed = ("ceilings", "outcome", "claims", "counts", "scores")
    op.create_table(
        "tallies",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("refused", sa.Boolean(), nullable=False),
        *(sa.Column(name, sa.Integer(), nullable=False) for name in counts),
        *(sa.Column(name, sa.LargeBinary(), nullable=False) for name in packed),
        sa.ForeignKeyConstraint(
            ["run_id", "position"],
            ["results.run_id", "results.position"],
            name="fk_tallies_run_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("run_id", "position", name="pk_tallies"),
    )
    op.create_table(
        "stars",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("link", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name="fk_stars_run_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "position", "link", name="pk_stars"),
    )
