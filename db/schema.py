"""The tables. A change here needs a migration; times are seconds since 1970, UTC."""

from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

_JSON = JSON(none_as_null=True)


def _numbered(name: str, *parts: Any) -> Table:
    """A table whose ids are never used again, so that an old link cannot name a new row."""
    identity: Column[int] = Column("id", Integer, primary_key=True)
    return Table(name, metadata, identity, *parts, sqlite_autoincrement=True)


def _required(name: str, kind: Any, **options: Any) -> Column[Any]:
    return Column(name, kind, nullable=False, **options)


def _part_of(name: str, table: str, **options: Any) -> Column[int]:
    options.setdefault("nullable", False)
    return Column(name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), **options)


def _partial_index(rows: str, *columns: str) -> Index:
    return Index(None, *columns, sqlite_where=text(rows), postgresql_where=text(rows))


def _rows_of_dataset(name: str, *parts: Any) -> Table:
    return Table(
        name,
        metadata,
        _part_of("dataset_id", "datasets", primary_key=True),
        Column("position", Integer, primary_key=True),
        _required("key", Text),
        *parts,
    )


properties = Table(
    "properties", metadata, Column("name", Text, primary_key=True), _required("value", Text)
)

# A dataset has no name, and so is hidden, until its import is complete.
datasets = _numbered(
    "datasets",
    Column("name", Text),
    _required("version", Integer),
    _required("kind", Text),
    _required("format", Text),
    _required("size", Integer),
    _required("notes", _JSON),
    _required("skipped", Integer),
    _required("created_at", Double),
    UniqueConstraint("name", "version"),
)

# The highest version that each name has had, so that a deleted one's number is not given again.
last_versions = Table(
    "last_versions", metadata, Column("name", Text, primary_key=True), _required("version", Integer)
)

pairs = _rows_of_dataset(
    "pairs",
    _required("sentence1", Text),
    _required("sentence2", Text),
    Column("sense", Text),
    Column("doc", Text),
    _required("meta", _JSON),
    _required("events", _JSON),
    _required("salient", _JSON),
    Column("marks", _JSON),
    Index(None, "dataset_id", "key"),
    Index(None, "dataset_id", "sense"),
)

articles = _rows_of_dataset("articles", _required("sentences", _JSON))

questions = _rows_of_dataset(
    "questions",
    _required("article", Text),
    _required("text", Text),
    Column("anchor", BigInteger),
    _required("answers", _JSON),
    Column("fault", Text),
    _required("meta", _JSON),
)

# A run with a parent holds the whole matrix of one of that run's pairs. `job` is its kind of work.
# `layout` names what its tallies hold, and is null while they are to be recomputed.
runs = _numbered(
    "runs",
    _part_of("dataset_id", "datasets", index=True),
    _part_of("parent_id", "runs", nullable=True, index=True),
    _required("model", Text),
    _required("probe", Text),
    _required("start", Integer),
    _required("size", Integer),
    _required("done", Integer),
    _required("refused", Integer),
    _required("questions", Integer),
    _required("seconds", Double),
    _required("settings", _JSON),
    Column("provenance", _JSON),
    _required("created_at", Double),
    _required("job", Text, server_default="probing"),
    Column("layout", _JSON),
    *(
        _required(name, BigInteger, server_default="0")
        for name in ("reused", "prompt_tokens", "completion_tokens")
    ),
)

# What a model gave for an input. Each run has all that it used, so that it outlives the others.
replies = Table(
    "replies",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("key", LargeBinary, primary_key=True, index=True),
    _required("value", LargeBinary),
)

# Small rows that follow from `results`, so that lists and summaries never read the answers.
# `ceilings` says up to which threshold each flag is raised, `outcome` whether the pair was read
# rightly, and `claims` which links it has. `counts` and `scores` follow the run's `layout`.
tallies = Table(
    "tallies",
    metadata,
    Column("run_id", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("refused", Boolean),
    *(
        _required(name, Integer)
        for name in ("links", "symmetric", "contradiction", "hallucination")
    ),
    *(
        _required(name, LargeBinary)
        for name in ("ceilings", "outcome", "claims", "counts", "scores")
    ),
    ForeignKeyConstraint(
        ["run_id", "position"], ["results.run_id", "results.position"], ondelete="CASCADE"
    ),
)

# `fitted` marks a pair that the model's read-out was fitted on, whose reading is not scored.
results = Table(
    "results",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("events", _JSON),
    _required("answers", _JSON),
    _required("left_out", _JSON),
    Column("refusal", Text),
    _required("fitted", Boolean, server_default=false()),
)

# `link` names the starred link of the matrix, and is empty where the whole pair is starred.
stars = Table(
    "stars",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("link", Text, primary_key=True),
    _required("note", Text),
    _required("created_at", Double),
)

# With `pause_at`, a job stops as if cancelled once its run has done that many units.
jobs = Table(
    "jobs",
    metadata,
    _part_of("run_id", "runs", primary_key=True, autoincrement=False),
    _required("state", Text, index=True),
    _required("urgent", Boolean),
    Column("device", Text),
    Column("worker", Text),
    Column("lease_until", Double),
    _required("crashes", Integer),
    _required("message", Text),
    Column("fraction", Double),
    Column("pause_at", Integer),
)

# `platform` is empty for someone invited by name; else `name` is their worker id there.
# `released` means that no browser has claimed that id yet, which it does by loading a task.
people = _numbered(
    "people",
    _required("name", Text),
    _required("platform", Text),
    _required("role", Text),
    _required("released", Boolean),
    _required("is_model", Boolean, server_default=false()),
    UniqueConstraint("name", "platform"),
)

# Links for signing in. A personal link has a person, and leads to its study. A study link has only
# the study. The owner exchanges a link for a browser's own. A co-author's link opens its study and
# its `run_ids`.
links = _numbered(
    "links",
    _required("token_hash", Text, unique=True),
    _part_of("person_id", "people", nullable=True, index=True),
    _part_of("study_id", "studies", nullable=True),
    _required("created_at", Double),
    Column("revoked_at", Double),
    Column("expires_at", Double),
    Column("run_ids", _JSON),
    _required("is_browser", Boolean, server_default=false()),
)

# A study holds copies of all that it shows, and refers to no dataset and no run.
studies = _numbered(
    "studies",
    _required("name", Text, unique=True),
    _required("kind", Text),
    _required("state", Text),
    _required("settings", _JSON),
    _required("examples", _JSON),
    _required("design", _JSON),
    _required("sizes", _JSON),
    _required("erased", Integer),
    _required("created_at", Double),
)

item_groups = Table(
    "item_groups",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    Column("key", Text, primary_key=True),
    _required("shown", _JSON),
)

items = _numbered(
    "items",
    _part_of("study_id", "studies"),
    _required("role", Text),
    _required("position", Integer),
    _required("key", Text),
    Column("group_key", Text),
    _required("shown", _JSON),
    _required("hidden", _JSON),
    _required("units", _JSON),
    Column("gold", _JSON),
    _required("probability", Double),
    Column("text_hash", Text),
    UniqueConstraint("study_id", "role", "position"),
    Index(None, "study_id", "group_key"),
)

# Who wrote an item's question, and so may not judge it.
authors = Table(
    "authors",
    metadata,
    _part_of("item_id", "items", primary_key=True),
    _part_of("person_id", "people", primary_key=True),
)

enrolments = Table(
    "enrolments",
    metadata,
    _part_of("study_id", "studies", primary_key=True),
    _part_of("person_id", "people", primary_key=True),
    _required("status", Text),
    _required("qualified", Boolean),
    _required("pardoned", Boolean),
    _required("message", Text),
    Column("consented_at", Double),
    Column("finished_at", Double),
    Column("code", Text),
)

# One rater's dealings with one item. `revision` names the response that stands.
assignments = _numbered(
    "assignments",
    _part_of("study_id", "studies"),
    _part_of("item_id", "items"),
    _part_of("person_id", "people", index=True),
    _required("role", Text),
    _required("state", Text),
    _required("revision", Integer),
    Column("draft", _JSON),
    Column("condition", Text),
    _required("locked", Boolean),
    Column("passed", Boolean),
    Column("shown_at", Double),
    Column("done_at", Double),
    UniqueConstraint("item_id", "person_id", "role"),
    Index(None, "study_id", "person_id", "state", "done_at"),
)

# A row for each response that an item needs. A free slot has no assignment, a held one has an
# assignment and a lease, and a filled one has an assignment and no lease.
slots = _numbered(
    "slots",
    _part_of("study_id", "studies"),
    _part_of("item_id", "items", index=True),
    _required("position", Integer),
    Column("assignment_id", Integer, ForeignKey("assignments.id")),
    Column("lease_until", Double),
    _partial_index("assignment_id IS NULL", "study_id", "position"),
    _partial_index("assignment_id IS NOT NULL", "assignment_id"),
    Index(None, "study_id", "lease_until"),
)

# Append-only. An undo is a revision with no value.
responses = Table(
    "responses",
    metadata,
    _part_of("assignment_id", "assignments", primary_key=True),
    Column("revision", Integer, primary_key=True),
    Column("value", _JSON),
    Column("seconds", Double),
    _required("submitted_at", Double),
)

# Append-only. The last one of an item stands, and one with no value withdraws the decision.
decisions = _numbered(
    "decisions",
    _part_of("item_id", "items", index=True),
    Column("value", _JSON),
    _required("decided_at", Double),
)

model_responses = Table(
    "model_responses",
    metadata,
    _part_of("item_id", "items", primary_key=True),
    Column("model", Text, primary_key=True),
    _required("value", _JSON),
)


# `key` names the question by its content, so that a study's copy of it finds the row too.
predictions = Table(
    "predictions",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("key", Text, index=True),
    _required("ranked", _JSON),
    Column("confidence", Double),
    Column("reply", Text),
    _required("failed", Boolean),
    _required("shortened", Boolean),
)

# A row for each sentence that a run has mapped, or asked a question for.
anchorings = Table(
    "anchorings",
    metadata,
    _part_of("run_id", "runs", primary_key=True),
    Column("position", Integer, primary_key=True),
    _required("article", Text),
    _required("value", _JSON),
)
