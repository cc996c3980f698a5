"""A run names its kind of job, and what its tallies hold."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_LAYOUTS = {
    "open": {
        "version": 1,
        "counts": [
            "links", "checked", "hallucination", "unsupported", "control", "symmetric",
            "contradiction", "symmetric_uncontradicted", "shuffled_symmetric",
            "shuffled_contradiction", "shuffled_symmetric_uncontradicted",
        ],
        "steps": [step / 20 for step in range(1, 20)],
        "scores": ["reason", "result", "after", "example"],
    },
    "true-false": {
        "version": 1,
        "counts": [
            "event_pairs", "targeted", "counterfactual", "consistent", "yes", "symmetric",
            "contradiction", "connective", "context", "explicit", "implicit",
        ],
        "steps": [0],
        "scores": ["logit", "mass"],
    },
}  # fmt: skip


def upgrade() -> None:
    op.add_column("runs", sa.Column("job", sa.Text(), nullable=False, server_default="probing"))
    op.add_column("runs", sa.Column("layout", sa.JSON(none_as_null=True), nullable=True))
    op.execute("UPDATE runs SET job = 'finding' WHERE probe = 'finder'")
    connection = op.get_bind()
    runs = sa.Table("runs", sa.MetaData(), autoload_with=connection)
    for run in connection.execute(sa.select(runs).where(runs.c.job == "probing")).all():
        # With paraphrases, format 0001 has the counts in another order. They are recomputed.
        if not run.settings.get("paraphrases"):
            connection.execute(
                runs.update().filter_by(id=run.id).values(layout=_LAYOUTS[run.probe])
            )
