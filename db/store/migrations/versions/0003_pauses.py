"""A job can pause short of its run's end."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("jobs", sa.Column("pause_at", sa.Integer(), nullable=True))
