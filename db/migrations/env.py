"""Alembic's entry point. It runs inside the transaction that `db.upgrade` opened."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"],
    version_table="disq_format",
    transactional_ddl=True,
)
context.run_migrations()
