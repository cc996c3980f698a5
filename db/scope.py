"""What a co-author's link opens.

It rides on their connection, and the queries that find runs and studies keep to it. So no workflow
can forget it.
"""

from dataclasses import dataclass

from sqlalchemy import Connection


@dataclass(frozen=True, kw_only=True)
class Scope:
    study_id: int | None
    run_ids: tuple[int, ...]


def confine(connection: Connection, scope: Scope | None) -> None:
    connection.execution_options(disq_scope=scope)


def scope_of(connection: Connection) -> Scope | None:
    """None where everything may be found."""
    scope: Scope | None = connection.get_execution_options().get("disq_scope")
    return scope
