"""A pair holds the gold that was set on it, by hand or from a study."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("pairs", sa.Column("marks", sa.JSON(none_as_null=True), nullable=True))
