"""The owner's and the co-authors' links expire, and a co-author's names what it opens."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_DAY = 24 * 3600


def upgrade() -> None:
    _limit_links()


def _limit_links() -> None:
    """Raters' links stay as they are.

    A co-author's link that was made on a study opens it for 30 more days. The owner's links, and
    the co-authors' that name no study, opened everything, so they end.
    """
    op.add_column("links", sa.Column("expires_at", sa.Double(), nullable=True))
    op.add_column("links", sa.Column("run_ids", sa.JSON(none_as_null=True), nullable=True))
    op.add_column(
        "links", sa.Column("is_browser", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    of_role = "person_id IN (SELECT id FROM people WHERE role = '{}')".format
    expire = f"UPDATE links SET expires_at = :at WHERE {of_role('co-author')}"
    op.execute(sa.text(expire).bindparams(at=time.time() + 30 * _DAY))
    unlimited = f"{of_role('owner')} OR ({of_role('co-author')} AND study_id IS NULL)"
    revoke = f"UPDATE links SET revoked_at = :at WHERE revoked_at IS NULL AND ({unlimited})"
    op.execute(sa.text(revoke).bindparams(at=time.time()))
