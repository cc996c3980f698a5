"""The records and states that the workflows hand to pages and commands."""

from db.database import Database
from db.datasets import PAIRS, QUESTIONS, TYPED, Dataset
from db.people import SignInLink
from db.rating.collected import Rater
from db.results import PairFilter
from db.runs import (
    ASKING,
    CANCELLED,
    DONE,
    FAILED,
    FINDER,
    JUDGING,
    MAPPING,
    PROBING,
    QUEUED,
    RUNNING,
    Run,
)
from db.studies import ACTIVE, ATTENTION, MAIN, OPEN, QUALIFICATION, Study

__all__ = [
    "ACTIVE", "ASKING", "ATTENTION", "CANCELLED", "DONE", "FAILED", "FINDER", "JUDGING",
    "MAIN", "MAPPING", "OPEN", "PAIRS",
    "PROBING", "QUALIFICATION", "QUESTIONS", "QUEUED", "RUNNING", "TYPED",
    "Database", "Dataset", "PairFilter", "Rater", "Run", "SignInLink", "Study",
]  # fmt: skip
